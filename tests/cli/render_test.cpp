#include <array>
#include <cstring>
#include <set>

#include "host/data/npy.h"
#include "shell.h"

namespace weft::cli {
namespace {

using Pixel = std::array<float, 4>;
using Pixels = std::vector<Pixel>;

class RenderTest : public ShellTest {
 protected:
  /// The last `count` pixels of a .npy file, top row first.
  Pixels pixels_in(const std::string& name, size_t count) const {
    const std::string file = read(name);
    Pixels pixels(count);
    std::memcpy(pixels.data(), &file.at(file.size() - count * sizeof(Pixel)), count * sizeof(Pixel));
    return pixels;
  }
  /// A picture of one column and two rows.
  Pixels render(const std::string& source, const std::string& flags = "") const {
    write("a.frag", source);
    output("weft render a.frag --size 1x2 -o a.npy " + flags);
    return pixels_in("a.npy", 2);
  }
  std::string refusal(const std::string& source, const std::string& flags = "") const {
    write("a.frag", source);
    return failure("weft render a.frag --size 8x8 " + flags);
  }
  static std::string shadertoy(const std::string& color) {
    return "void mainImage(out vec4 c, in vec2 p) { c = " + color + "; }";
  }
};

TEST_F(RenderTest, GivesMainImageShadertoysInputs) {
  EXPECT_EQ(render(shadertoy("vec4(p.y / iResolution.y, iTime, iMouse.y, 0)"), "--time 2.5 --mouse 3,4"),
            (Pixels{{0.75, 2.5, 4, 0}, {0.25, 2.5, 4, 0}}));
}

TEST_F(RenderTest, ShowsAChannelUprightInBothStyles) {
  const std::string channel = "--channel1 \"$SOURCE/tests/cli/png/red_over_blue.png\"";
  const Pixels upright{{1, 0, 0, 1}, {0, 0, 1, 1}};
  EXPECT_EQ(render(shadertoy("texture(iChannel1, p / iChannelResolution[1].xy)"), channel), upright);
  EXPECT_EQ(render("#version 330\nin vec2 uv; out vec4 c; void main() { c = texture(iChannel1, uv); }", channel),
            upright);
}

TEST_F(RenderTest, KeepsUnusedInputsApartFromUsedOnes) {
  const std::string png = " \"$SOURCE/tests/cli/png/red_over_blue.png\" ";
  EXPECT_EQ(render(shadertoy("texture(iChannel0, p / 2.)"), "--channel3 1x1 --channel0" + png),
            (Pixels{{1, 0, 0, 1}, {0, 0, 1, 1}}));
  EXPECT_EQ(render(shadertoy("vec4(iTime)"), "--time 2 --channel0" + png), (Pixels{{2, 2, 2, 2}, {2, 2, 2, 2}}));
}

TEST_F(RenderTest, TurnsOverEveryLayerOfAChannelButNoFaceOfACube) {
  std::string faces;
  for (int face = 0; face < 6; ++face) faces += "\1\1\2\2";
  write("faces.npy", host::npy_header("'|i1'", std::array<u64, 3>{6, 2, 2}) + faces);
  const auto top_rows = [&](const std::string& type, const std::string& first, const std::string& second) {
    const std::string color = "vec4(texture(iChannel0, " + first + ").r, texture(iChannel0, " + second + ").r, 0, 1)";
    return render("uniform " + type + " iChannel0;" + shadertoy(color), "--channel0 faces.npy,nearest")[0];
  };
  EXPECT_EQ(top_rows("sampler2DArray", "vec3(0.5, 0.75, 0)", "vec3(0.5, 0.75, 5)"), (Pixel{1, 1, 0, 1}));
  EXPECT_EQ(top_rows("samplerCube", "vec3(1, 0.5, 0)", "vec3(-1, 0.5, 0)"), (Pixel{1, 1, 0, 1}));
}

TEST_F(RenderTest, FillsAPlainShadersUniformsByName) {
  EXPECT_EQ(render(R"(#version 450
    layout(location = 0) out vec3 c;
    layout(push_constant) uniform Push { ivec2 resolution; };
    layout(binding = 3) uniform Block { float u_time; vec2 tint; };
    void main() { if (gl_FragCoord.y > 1) discard; c = vec3(resolution.y, u_time, tint.y); })",
                   "--time 3 --set tint=4,5"),
            (Pixels{{2, 3, 5, 1}, {0, 0, 0, 0}}));
  EXPECT_CONTAINS(shell("weft render a.frag --size 2x2").err, "the uniform `tint` is zero");
}

TEST_F(RenderTest, TakesSourcesAsPeopleSaveThem) {
  const Pixels expected{{7, 7, 7, 7}, {7, 7, 7, 7}};
  EXPECT_EQ(
      render("\xef\xbb\xbf// void main() é\r\n#version 300 es\r\nprecision highp float;\r\nuniform float iTime;\r\n" +
                 shadertoy("vec4(iTime)"),
             "--time 7"),
      expected);
  EXPECT_EQ(render("float twice(float iTime) { return 2. * iTime; }\n" + shadertoy("vec4(twice(iTime))") + " // end",
                   "--time 3.5"),
            expected);
}

TEST_F(RenderTest, KeepsAlphaInFloatsAndDropsItInAPicture) {
  EXPECT_EQ(render(shadertoy("vec4(1, 0, 1, 0.25)"))[0], (Pixel{1, 0, 1, 0.25}));
  output("weft render a.frag --size 1x1 -o a.png");
  EXPECT_EQ(render(shadertoy("texture(iChannel0, p)"), "--channel0 a.png")[0], (Pixel{1, 0, 1, 1}));
}

TEST_F(RenderTest, ReadsShadertoysDialect) {
  EXPECT_EQ(render(R"(
    #define iTime (iTime + 1.)
    const mat2 stretch = mat2(2, 0, 0, 4), shrink = inverse(stretch);
    const float quarter = shrink[1].y, count = 2.;
    float max3(float a, float b, float c) { return max(a, max(b, c)); }
    float fma(float buffer) { float shared[int(count)]; return buffer + shared[1]; }
    void mainImage(out vec4 c, vec2 p) {
    #if defined(GL_ES) && HW_PERFORMANCE == 1 && __VERSION__ == 300
      c = vec4(iTime, quarter, max3(1., 3., 2.), fma(5.));
    #endif
    })")[0],
            (Pixel{1, 0.25, 3, 5}));
  EXPECT_EQ(render("#define mainImage(c, p) c += p.y")[0], (Pixel{1.5, 1.5, 1.5, 1.5}));
}

TEST_F(RenderTest, ZeroesAVariableEachTimeItIsDeclared) {
  EXPECT_EQ(render(R"(
    #define F float
    struct Sum { F value; };
    void add(out F total) { total++; }
    void mainImage(out vec4 c, vec2 p) {
      for (F row; row < 3.; row++) {
        for (F first = 1., column; column < 4.; column++) c.x += first;
        Sum sum;
        F list[2], total;
        add(total);
        c.yzw += vec3(++sum.value, ++list[int(p.x)], total);
      }
    })")[0],
            (Pixel{12, 3, 3, 3}));
}

TEST_F(RenderTest, ReadsASketchForWebGl1) {
  EXPECT_EQ(render(R"(
    #extension GL_OES_standard_derivatives : require
    #ifdef GL_ES
    precision mediump float;
    #endif
    uniform vec2 u_mouse, u_resolution, u_tex1Resolution;
    uniform sampler2D u_tex1, texture;
    varying vec2 v_texcoord;
    float round(float x) { return 7.; }
    void main() {
      gl_FragColor = vec4(gl_FragCoord.y / u_resolution.y, texture2D(u_tex1, v_texcoord).r, u_tex1Resolution.y,
                          round(texture2D(texture, v_texcoord).r));
    })",
                   "--channel0 1x1 --channel1 \"$SOURCE/tests/cli/png/red_over_blue.png\""),
            (Pixels{{0.75, 1, 2, 7}, {0.25, 0, 2, 7}}));
}

TEST_F(RenderTest, ReadsOpenGlsDialect) {
  const std::string source = R"(#version 330 compatibility
    layout(pixel_center_integer) in vec4 gl_FragCoord;
    struct Layer { sampler2D paint; };
    struct Surface { Layer top; float gloss; };
    struct Light { float paint; };
    uniform Surface walls[2];
    uniform Light light;
    uniform float gain = 0.5, bias, weights[2] = float[](3, 4);
    out vec4 c;
    float red(Layer layer) { return texture(layer.paint, vec2(0.5, 0.25)).r; }
    float shade(Surface s) { return red(s.top) + s.gloss + light.paint; }
    void main() { c = vec4(gl_FragCoord.y, gain + bias, weights[1], shade(walls[1])); })";
  const std::string channels = "--channel0 1x1 --channel1 \"$SOURCE/tests/cli/png/red_over_blue.png\" ";
  EXPECT_EQ(render(source, channels), (Pixels{{0, 0.5, 4, 1}, {1, 0.5, 4, 1}}));
  EXPECT_EQ(render(source, channels + "--set gain=2 --set 'walls[1].gloss=8' --set light=16")[0], (Pixel{0, 2, 4, 25}));
  EXPECT_CONTAINS(refusal(source, channels + "--set 'weights[0]=1'"), "set all of it, or none");
  EXPECT_CONTAINS(refusal("uniform float a; uniform float a;" + shadertoy("vec4(a)")), "`a` is declared twice");
}

TEST_F(RenderTest, FeedsBuffersForwardAndBack) {
  write("common.glsl", "#define AT(channel) texelFetch(channel, ivec2(p), 0)\n");
  write("count.frag", shadertoy("vec4(AT(iChannel0).x + p.y, AT(iChannel1).x, 0, 0)"));
  write("twice.frag", shadertoy("2. * AT(iChannel3)"));
  // B sees this frame's A, and A the last frame's B.
  EXPECT_EQ(render(shadertoy("vec4(AT(iChannel0).xy, AT(iChannel1).x, iFrame)"),
                   "--common common.glsl --buffer-a count.frag --buffer-b twice.frag --channel b:3=buffer-a --skip 3"),
            (Pixels{{6, 9, 12, 3}, {2, 3, 4, 3}}));
  EXPECT_EQ(render(shadertoy("textureLod(iChannel2, p, 1.)"),
                   "--common common.glsl --buffer-a count.frag --channel a:1=1x1 --channel2 buffer-a,mipmap")[0][0],
            1);
  EXPECT_CONTAINS(refusal(shadertoy("vec4(0)"), "--channel0 buffer-c"), "--buffer-c FILE");
  write("common.glsl", "\nfloat f() { return nothing; }");
  EXPECT_CONTAINS(refusal(shadertoy("vec4(0)"), "--common common.glsl"), "common.glsl:2:");
}

TEST_F(RenderTest, ReadsShadertoysExport) {
  write("toy.json", R"json({"ver": "0.1", "renderpass": [
    {"name": "Image", "type": "image", "outputs": [{"id": "4dfGRr", "channel": 0}],
     "inputs": [{"id": "XsXGR8", "type": "buffer", "channel": 2, "sampler": {"filter": "nearest", "wrap": "clamp"}},
                {"id": 17, "ctype": "texture", "src": "/media/a/flag.jpg", "channel": 0,
                 "sampler": {"filter": "linear", "wrap": "repeat", "vflip": "false", "srgb": "false"}}],
     "code": "void mainImage(out vec4 c, vec2 p) {\n c = vec4(AT(iChannel2).x, AT(iChannel0).r, 0, 1); }"},
    {"name": "Common", "type": "common", "code": "#define AT(channel) texture(channel, p / iResolution.xy)"},
    {"name": "Buffer B", "type": "buffer", "outputs": [{"id": "XsXGR8", "channel": 0}],
     "inputs": [{"id": "XsXGR8", "type": "buffer", "channel": 0}, {"id": 33, "type": "keyboard", "channel": 1}],
     "code": "void mainImage(out vec4 c, vec2 p) { c = AT(iChannel0) + AT(iChannel1) + 1.; }"}]})json");
  EXPECT_CONTAINS(failure("weft render toy.json"), "there is no flag.png");
  output("cp \"$SOURCE/tests/cli/png/red_over_blue.png\" flag.png; weft render toy.json --size 1x2 --skip 4 -o a.npy");
  EXPECT_EQ(pixels_in("a.npy", 2), (Pixels{{5, 0, 0, 1}, {5, 1, 0, 1}}));
  EXPECT_CONTAINS(failure("sed s/0,.1/nothing/ toy.json > bad.json; weft render bad.json"), "bad.json (Image):2:");
  EXPECT_CONTAINS(failure("head -c 99 toy.json > cut.json; weft render cut.json"), "not a shader as Shadertoy exports");
}

TEST_F(RenderTest, ChecksEachPixelButNoHelper) {
  // The picture's last quads hang over its edge.
  const auto check = [&](const std::string& head, const std::string& body) {
    write("a.frag", head + " { vec2 p = gl_FragCoord.xy; float t[3] = float[](1., 2., p.y), x;\n" + body + "}");
    return shell("weft render a.frag --size 3x1 --check");
  };
  const std::string plain = "#version 450\nout vec4 c; void main()", toy = "\nvoid mainImage(out vec4 c, vec2)";
  const auto expect_fault = [](const Outcome& outcome, const char* kind, const char* place) {
    EXPECT_EQ(outcome.code, 1);
    EXPECT_CONTAINS(outcome.err, kind);
    EXPECT_CONTAINS(outcome.err, place);
  };
  expect_fault(check(plain, "c = vec4(t[int(p.x) + 1]);"), "out-of-bounds: `t[3]`", "a.frag:3: read by pixel (2, 0)");
  expect_fault(check(plain, "if (p.x < 1) x = 1; c = vec4(x);"), "uninitialised", "a.frag:3: read by pixel (1, 0)");
  expect_fault(check(toy, "c = vec4(6 / (2 - int(p.x)));"), "undefined result", "by pixel (2, 0)");
  for (const Outcome& twin :
       {check(plain, "c = vec4(t[int(p.x)]);"), check(toy, "c = vec4(x + float(6 / (3 - int(p.x))));"),
        check(plain, "if (p.x > 2) discard; c = vec4(t[int(p.x) + 1]);")})
    EXPECT_EQ(twin.code, 0) << twin.err;
}

TEST_F(RenderTest, Prints) {
  write("a.frag", R"(#extension GL_EXT_debug_printf : require
    void mainImage(out vec4 c, vec2 p) { if (p.x == 2.5) debugPrintfEXT("at %.1v2f", p); })");
  EXPECT_CONTAINS(output("weft render a.frag --size 3x1"), "at 2.5, 0.5\nout.png");
}

TEST_F(RenderTest, NumbersItsFrames) {
  write("a.frag", shadertoy("vec4(iFrame, iTime, iTimeDelta, 1)"));
  const Outcome outcome = shell("weft render a.frag --size 1x1 --frames 3 --fps 4 --time 1 -o f.npy");
  EXPECT_CONTAINS(outcome.out, "f-0000.npy to f-0002.npy");
  EXPECT_CONTAINS(outcome.err, "3/3 frames");
  EXPECT_EQ(pixels_in("f-0002.npy", 1), (Pixels{{2, 1.5, 0.25, 1}}));
}

TEST_F(RenderTest, DrawsAPreviewWhenAsked) {
  write("a.frag", shadertoy("vec4(p.y > 1., 0, p.y < 1., 1)"));
  EXPECT_CONTAINS(output("weft render a.frag --size 1x2 --preview always"),
                  "\x1b[38;2;255;0;0;48;2;0;0;255m▀\x1b[0m\n");
  EXPECT_EQ(output("weft render a.frag --size 1x2").find('\x1b'), std::string::npos);
}

TEST_F(RenderTest, NamesWhatIsWrong) {
  EXPECT_CONTAINS(refusal("\n\n" + shadertoy("nothing")), "a.frag:3:");
  EXPECT_CONTAINS(refusal("\n#version 450\nvoid main() { nothing; }"), "a.frag:3:");
  EXPECT_CONTAINS(refusal("float f;"), "neither `main` nor `mainImage`");
  EXPECT_CONTAINS(refusal("void main() {}"), "no output at location 0");
  EXPECT_CONTAINS(refusal(shadertoy("texture(iChannel2, p)")), "--channel2 FILE");
  EXPECT_CONTAINS(refusal(shadertoy("p.xyxy"), "--set speed=1"), "no uniform `speed`");
  EXPECT_CONTAINS(failure("weft render a.frag --size 64"), "expected WIDTHxHEIGHT");
  EXPECT_CONTAINS(failure("weft render a.frag --size 20000x1"), "past the limit");
  EXPECT_CONTAINS(refusal("void mainImage(out vec4 c, vec2 p) {\n  while (p.x > 0.) c.r += 1.;\n}", "--timeout 0.05"),
                  "a.frag:2: while");
}

TEST_F(RenderTest, ExamplesHaveTheInterpretersPixels) {
  for (const std::string name : {"dunes", "heptagons"}) {
    const std::string line = "weft render \"$SOURCE/examples/render/" + name + ".frag\" --size 45x27 --time 1.5 ";
    output(line + "-o jit.npy");
    output(line + "-o interpreter.npy --interpret");
    const Pixels pixels = pixels_in("jit.npy", 45 * 27);
    EXPECT_TRUE(pixels == pixels_in("interpreter.npy", 45 * 27)) << name;
    EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 400U) << name;
  }
}

}  // namespace
}  // namespace weft::cli

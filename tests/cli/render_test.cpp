#include <array>
#include <cstring>
#include <set>

#include "cli/npy.h"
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
            (Pixels{{0.75, 2.5, 4, 1}, {0.25, 2.5, 4, 1}}));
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
  EXPECT_EQ(render(shadertoy("vec4(iTime)"), "--time 2 --channel0" + png), (Pixels{{2, 2, 2, 1}, {2, 2, 2, 1}}));
}

TEST_F(RenderTest, TurnsOverEveryLayerOfAChannelButNoFaceOfACube) {
  std::string faces;
  for (int face = 0; face < 6; ++face) faces += "\1\1\2\2";
  write("faces.npy", npy_header("'|i1'", std::array<u64, 3>{6, 2, 2}) + faces);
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
  const Pixels expected{{7, 7, 7, 1}, {7, 7, 7, 1}};
  EXPECT_EQ(
      render("\xef\xbb\xbf// void main() é\r\n#version 300 es\r\nprecision highp float;\r\nuniform float iTime;\r\n" +
                 shadertoy("vec4(iTime)"),
             "--time 7"),
      expected);
  EXPECT_EQ(render("float twice(float iTime) { return 2. * iTime; }\n" + shadertoy("vec4(twice(iTime))") + " // end",
                   "--time 3.5"),
            expected);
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

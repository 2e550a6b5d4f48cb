// `weft run` on images. The files in png/ are one or two pixels each.
#include "host/data/npy.h"
#include "shell.h"

namespace weft::cli {
namespace {

class ImageRunTest : public ShellTest {
 protected:
  /// Writes a.comp, which may set the four words of `result`.
  void shader(const std::string& declarations, const std::string& body, const std::string& type = "vec4") const {
    write("a.comp",
          "#version 460\n#extension GL_EXT_samplerless_texture_functions : require\nlayout(binding = 7) buffer Out { " +
              type + " result; };\n" + declarations + "\nvoid main() { ivec3 p = ivec3(gl_GlobalInvocationID); " +
              body + " }\n");
  }
  std::string run(const std::string& flags) const { return output("weft run a.comp -b result=zeros " + flags); }
  std::string refusal(const std::string& flags) const { return failure("weft run a.comp -b result=zeros " + flags); }
  static std::string png(const std::string& name) { return "\"$SOURCE/tests/cli/png/" + name + ".png\""; }
};

TEST_F(ImageRunTest, ReadsEachKindOfPng) {
  shader("layout(binding = 0) uniform utexture2D t;",
         "result = uvec4[](texelFetch(t, ivec2(0), 0), texelFetch(t, ivec2(1, 0), 0));", "uvec4[2]");
  const std::pair<const char*, const char*> files[] = {
      {"grey1", "(0, 0, 0, 255),\n  (255, 255, 255, 255)"},
      {"grey2", "(85, 85, 85, 255),\n  (255, 255, 255, 255)"},
      {"grey16", "(258, 258, 258, 65535),\n  (65534, 65534, 65534, 65535)"},
      {"grey_alpha", "(10, 10, 10, 20),\n  (30, 30, 30, 40)"},
      {"palette", "(4, 5, 6, 255),\n  (1, 2, 3, 7)"},
      {"rgb_interlaced", "(1, 2, 3, 255),\n  (4, 5, 6, 255)"}};
  for (const auto& [name, texels] : files) EXPECT_CONTAINS(run("-i t=" + png(name)), texels);
}

TEST_F(ImageRunTest, TakesBytesAsColoursAndBooleansAsZeroOrOne) {
  shader("layout(binding = 0) uniform texture1D t;", "result = texelFetch(t, 1, 0);");
  const std::array<u64, 1> shape{2};
  write("bytes.npy", host::npy_header("'|u1'", shape) + "\1\x33");
  write("mask.npy", host::npy_header("'|b1'", shape) + "\1\1");
  EXPECT_EQ(run("-i t=bytes.npy"), "result = (0.2, 0, 0, 1)\n");
  EXPECT_EQ(run("-i t=mask.npy"), "result = (1, 0, 0, 1)\n");
}

TEST_F(ImageRunTest, TakesSamplerOptions) {
  const std::string image = "-i t=" + png("red_over_blue");
  shader("layout(binding = 0) uniform sampler2D t;",
         "result = vec4(texture(t, vec2(0.5, 0.375)).r, texture(t, vec2(0.5, 1.25)).rg, textureLod(t, vec2(0.5, 0), "
         "1).r);");
  EXPECT_EQ(run(image), "result = (0.75, 0, 0, 1)\n");
  EXPECT_EQ(run(image + ",nearest,repeat"), "result = (1, 1, 0, 1)\n");
  EXPECT_EQ(run(image + ",rgba32f,mipmap"), "result = (0.75, 0, 0, 0.5)\n");
  EXPECT_EQ(run(image + ",border-white"), "result = (0.75, 1, 1, 1)\n");
  EXPECT_CONTAINS(refusal(image + ",bilinear"), "`bilinear` is not an option");

  shader("layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;",
         "result = texture(sampler2D(t, s), vec2(0.5, 0.375));");
  EXPECT_EQ(run(image), "result = (0.75, 0, 0.25, 1)\n");
  EXPECT_EQ(run(image + " -i s=nearest"), "result = (1, 0, 0, 1)\n");
  EXPECT_CONTAINS(run("-i s=nearest -i t=" + png("grey2") + ",srgb"), "result = (1, 1, 1, 1)");
  shader("layout(binding = 0) uniform texture2D t;", "result = texelFetch(t, ivec2(0), 0);");
  EXPECT_CONTAINS(run("-i t=" + png("grey2") + ",srgb"), "result = (0.09084");
}

TEST_F(ImageRunTest, WritesWhatItReadsBack) {
  shader("layout(binding = 0) writeonly uniform image2DArray t;", "imageStore(t, p, vec4(p, 5) / 5);");
  for (const char* flags :
       {",rgba8 -o t=a.png", ",rgba16 -o t=b.PNG", " -o t=c.npy", ",rgba8 -o t=d.npy", ",rgba16f -o 't=e, f.png'"})
    EXPECT_EQ(run(std::string("-i t=3x3x2") + flags), "");
  EXPECT_CONTAINS(read("c.npy"), "'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 3, 4)");
  EXPECT_CONTAINS(read("d.npy"), "u1'");
  shader("layout(binding = 0) uniform texture2DArray t;", "result = texelFetch(t, ivec3(2, 1, 1), 0);");
  for (const char* file : {"a.png", "b.PNG", "c.npy", "d.npy", "e, f.png"})
    EXPECT_EQ(run(std::string("-i 't=") + file + "'"), "result = (0.4, 0.2, 0.2, 1)\n") << file;
}

TEST_F(ImageRunTest, KeepsIntegersInTexelBuffers) {
  shader("layout(binding = 0, r32i) uniform iimageBuffer t;", "result.x = imageAtomicAdd(t, 19999, -7);");
  EXPECT_EQ(run("-i t=20000 -g 1 -o t=t.npy"), "");
  EXPECT_EQ(run("-i t=t.npy"), "result = (-7, 0, 0, 0)\n");
}

TEST_F(ImageRunTest, NamesWhatIsWrong) {
  shader("layout(binding = 0, rgba8) uniform image2D t;", "result = imageLoad(t, p.xy);");
  EXPECT_CONTAINS(refusal(""), "t (set 0, binding 0)");
  EXPECT_CONTAINS(refusal("-o t=out.png"), "--image t=640x480");
  EXPECT_CONTAINS(refusal("-i t=4x4,r32f"), "--image t: the shader declares the format rgba8");
  EXPECT_CONTAINS(refusal("-i t=4x4x4"), "3 axes");
  EXPECT_CONTAINS(refusal("-i t=0x4"), "at least one texel");
  EXPECT_CONTAINS(refusal("-i t=4x4 -o t=out.jpg"), "*.png or *.npy");
  EXPECT_CONTAINS(refusal("-i t=" + png("too_wide")), "past the limit of 16384");
  EXPECT_CONTAINS(refusal("-i t=a.comp"), "must be PNG or .npy");
  output("head -c 50 " + png("grey16") + " > cut.png");
  EXPECT_CONTAINS(refusal("-i t=cut.png"), "cut.png: not a valid PNG file");
  shader("layout(binding = 0) uniform samplerCube t;", "result = texture(t, vec3(1));");
  EXPECT_CONTAINS(refusal("-i t=" + png("red_over_blue")), "six square faces");
}

}  // namespace
}  // namespace weft::cli

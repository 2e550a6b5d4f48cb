// A pixel's history, prints from draws, and line coverage.
#include <gmock/gmock.h>

#include <fstream>

#include "canvas.h"
#include "support/environment.h"
#include "support/temporary_folder.h"

namespace weft::test {
namespace {

using testing::HasSubstr;

std::string history_of(const char* pixel, const std::function<void(Painter&)>& paint) {
  const ScopedSetting setting("WEFT_PIXEL", pixel);
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  testing::internal::CaptureStderr();
  paint(painter);
  return testing::internal::GetCapturedStderr();
}

TEST(PixelHistory, TellsEachFragmentsFate) {
  Pen pen{.fragment = R"(
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { if (digit == 0) discard; color = ink(digit); })",
          .targets = {{true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, {}, VK_BLEND_FACTOR_ONE, {}, {}, 0xf}},
          .dynamic = {VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_STENCIL_REFERENCE},
          .has_depth_stencil = true};
  pen.raster.cullMode = VK_CULL_MODE_BACK_BIT;
  pen.raster.frontFace = VK_FRONT_FACE_CLOCKWISE;
  pen.tests = {
      STYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), nullptr, 0, true, true, VK_COMPARE_OP_LESS, false, true};
  pen.tests.front = {.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 0xff};
  const std::string history = history_of("3,2", [&](Painter& painter) {
    const std::string picture = painter.drawn_by(pen, [&](VkCommandBuffer commands) {
      const VkRect2D left{{0, 0}, {2, 4}};
      vkCmdSetScissor(commands, 0, 1, &kWholeCanvas);
      vkCmdSetStencilReference(commands, VK_STENCIL_FRONT_AND_BACK, 0);
      painter.draw(commands, rect(0, 0, 4, 4, 51, 0.25F) + rect(0, 0, 4, 4, 1, 0.375F));
      painter.draw(commands, rect(0, 0, 1, 1, 0));
      painter.draw(commands, rect(0, 0, 4, 4, 0));
      painter.draw(commands, rect(4, 0, 0, 4));
      painter.draw(commands, rect(0, 0, 4, 4, 102, 0.125F));
      vkCmdSetStencilReference(commands, VK_STENCIL_FRONT_AND_BACK, 7);
      painter.draw(commands, rect(0, 0, 4, 4));
      vkCmdSetScissor(commands, 0, 1, &left);
      painter.draw(commands, rect(0, 0, 4, 4));
    });
    EXPECT_EQ(picture, rows_of("(153)(153)(153)(153)"));
  });
  EXPECT_EQ(history, R"(weft: pixel (3, 2) in pass 1 of frame 1 (4 x 4 r8g8b8a8_unorm d32_sfloat s8_uint)
  colour 0 is cleared to (0, 0, 0, 0)
  depth is cleared to 0.5
  stencil is cleared to 0
  draw 1, primitive 1: passed
    colour 0: (0, 0, 0, 0) -> (0.2, 0.2, 0.2, 0.2), blended with the shader's (0.2, 0.2, 0.2, 0.2)
    depth: 0.5 -> 0.25
  draw 1, primitive 3: failed the depth test: 0.375 is not less than the stored 0.25
  draw 3, primitive 1: discarded by the shader
  draw 4, primitive 0: culled, as it faces back
  draw 5, primitive 1: passed
    colour 0: (0.2, 0.2, 0.2, 0.2) -> (0.6, 0.6, 0.6, 0.4), blended with the shader's (0.4, 0.4, 0.4, 0.4)
    depth: 0.25 -> 0.125
  draw 6, primitive 1: failed the stencil test: 7 is not equal to the stored 0
  draw 7, primitive 1: outside the scissor
  colour 0 ends as (0.6, 0.6, 0.6, 0.4)
  depth ends as 0.125
  stencil ends as 0
)");
}

TEST(PixelHistory, TellsSamplesApart) {
  Pen pen;
  pen.samples.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  const std::string history =
      history_of("0,0", [&](Painter& painter) { painter.drawn(pen, rect(0, 0, 0.5F, 64, 204)); });
  EXPECT_THAT(history, HasSubstr("draw 1, primitive 0, samples 0 2: passed\n"));
  EXPECT_THAT(history, HasSubstr("colour 0 is resolved to (0.4, 0.4, 0.4, 0.4)\n"));
}

TEST(PixelHistory, SaysNothingOfAPassThatLacksThePixel) {
  EXPECT_EQ(history_of("4,0", [](Painter& painter) { painter.drawn({}, rect(0, 0, 8, 8)); }), "");
}

/// One patch becomes two triangles, of which the geometry shader keeps one that covers pixels (0, 0) to (1, 0).
std::string printed_by_each_stage(const char* name, const char* value) {
  const ScopedSetting setting(name, value);
  Pen pen{.vertex = R"(void main() { debugPrintfEXT("vertex %d", gl_VertexIndex); })",
          .control = R"(
    layout(vertices = 1) out;
    void main() {
      gl_TessLevelOuter = float[](gl_PrimitiveID, 1, 1, 1);
      debugPrintfEXT("control %d", gl_PrimitiveID);
    })",
          .evaluation = R"(
    layout(triangles) in;
    void main() { if (gl_TessCoord.x == 1) debugPrintfEXT("evaluation %d", gl_PrimitiveID); })",
          .geometry = R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 4) out;
    void main() {
      debugPrintfEXT("geometry");
      for (int i = 0; i < 4; ++i) { gl_Position = place(vec2(i % 2 * 2, i / 2)); EmitVertex(); }
    })",
          .fragment = R"(void main() { debugPrintfEXT("fragment %.1v2f", gl_FragCoord.xy); })",
          .targets = {{}}};
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  const Gpu gpu({.validates = false});
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Painter(gpu).drawn(pen, Corners(2));
  testing::internal::GetCapturedStderr();
  return testing::internal::GetCapturedStdout();
}

TEST(DrawPrints, ComeByStageAndThenByInvocation) {
  for (const char* is_checked : {"0", "1"})
    EXPECT_EQ(
        printed_by_each_stage("WEFT_CHECK", is_checked),
        "vertex 0\nvertex 1\ncontrol 0\ncontrol 1\nevaluation 1\ngeometry\nfragment 0.5, 0.5\nfragment 1.5, 0.5\n");
}

TEST(DrawPrints, AreFilteredToAVertexAPrimitiveOrAPixel) {
  EXPECT_EQ(printed_by_each_stage("WEFT_PRINT_ONLY", "vertex:1"), "vertex 1\n");
  EXPECT_THAT(printed_by_each_stage("WEFT_PRINT_ONLY", "primitive:1"),
              testing::StartsWith("control 1\nevaluation 1\n"));
  EXPECT_EQ(printed_by_each_stage("WEFT_PRINT_ONLY", "pixel:1,0"), "fragment 1.5, 0.5\n");
  EXPECT_EQ(printed_by_each_stage("WEFT_PIXEL", "0,0"), "fragment 0.5, 0.5\n");
}

TEST(DrawCoverage, CountsNoHelperAndAddsUpOverDevices) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/lines.info";
  const ScopedSetting setting("WEFT_COVERAGE", path);
  const Pen pen{.vertex = R"(layout(location = 0) in vec4 corner; void main() {
#line 100
      gl_Position = place(corner.xy); })",
                .fragment = R"(layout(location = 0) out vec4 color; void main() {
#line 200
      color = ink(1);
      if (gl_FragCoord.x > 2)
        color = ink(2);
      if (gl_FragCoord.x > 3)
        color = ink(3); })",
                .has_lines = true};
  for (u32 run = 0; run < 2; ++run) {
    const Gpu gpu({.validates = false});
    EXPECT_EQ(Painter(gpu).drawn(pen, rect(0, 0, 3, 3)), "1120 1120 1120 0000");
  }
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  EXPECT_THAT(text, HasSubstr("DA:100,12\n"));
  EXPECT_THAT(text, HasSubstr("DA:200,18\nDA:201,18\nDA:202,6\nDA:203,18\nDA:204,0\n"));
}

}  // namespace
}  // namespace weft::test

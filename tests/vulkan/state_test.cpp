// Each piece of fixed-function state, fixed in a pipeline and then set by its command.
#include "canvas.h"

namespace weft::test {
namespace {

#define DYNAMIC(name) VK_DYNAMIC_STATE_##name
#define SET(name, ...) DEVICE_FUNCTION(device, vkCmdSet##name)(__VA_ARGS__)

class State : public Canvas {
 protected:
  State() { pen.has_depth_stencil = true; }

  /// `pen` must draw something else. With `fix`, or with `set` and those states dynamic, it must draw `expected`.
  void expect(const Corners& corners, const std::string& expected, const std::function<void(Pen&)>& fix,
              const std::vector<VkDynamicState>& states, const Record& set) {
    SCOPED_TRACE(testing::Message() << "dynamic state " << states[0]);
    EXPECT_NE(drawn(pen, corners), expected);
    Pen fixed = pen, open = pen;
    fix(fixed);
    EXPECT_EQ(drawn(fixed, corners), expected);
    open.dynamic = states;
    if (states[0] == DYNAMIC(VIEWPORT_WITH_COUNT)) open.viewports.clear(), open.scissors.clear();
    EXPECT_EQ(drawn_by(open, [&](VkCommandBuffer commands) { set(commands), draw(commands, corners); }), expected);
  }

  Pen pen;
  const Corners all = rect(0, 0, 4, 4);
  const Corners overlapping = rect(0, 0, 3, 4, 1, 0.25F) + rect(2, 0, 4, 4, 3, 0.375F);
};

TEST_F(State, ViewportsAndScissors) {
  const VkViewport right{2, 0, 2, 4, 0, 1}, flipped{0, 4, 4, -4, 0, 1};
  const VkRect2D middle{{1, 1}, {2, 2}};
  expect(
      all, rows_of("0011"), [&](Pen& p) { p.viewports = {right}; }, {DYNAMIC(VIEWPORT)},
      [&](auto c) { vkCmdSetViewport(c, 0, 1, &right); });
  expect(
      all, "0000 0110 0110 0000", [&](Pen& p) { p.scissors = {middle}; }, {DYNAMIC(SCISSOR)},
      [&](auto c) { vkCmdSetScissor(c, 0, 1, &middle); });
  expect(
      rect(0, 0, 4, 2), "0000 0000 0110 0000", [&](Pen& p) { p.viewports = {flipped}, p.scissors = {middle}; },
      {DYNAMIC(VIEWPORT_WITH_COUNT), DYNAMIC(SCISSOR_WITH_COUNT)},
      [&](auto c) { vkCmdSetViewportWithCount(c, 1, &flipped), vkCmdSetScissorWithCount(c, 1, &middle); });
}

TEST_F(State, Assembly) {
  constexpr auto kStrip = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  expect(
      {{0, 0}, {4, 0}, {0, 4}, {4, 4}}, rows_of("1111"), [](Pen& p) { p.assembly.topology = kStrip; },
      {DYNAMIC(PRIMITIVE_TOPOLOGY)}, [](auto c) { vkCmdSetPrimitiveTopology(c, kStrip); });
  const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last{
      STYPE(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT), nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
  expect(
      {{0, 0, 1}, {9, 0, 2}, {0, 9, 3}}, rows_of("3333"), [&](Pen& p) { p.raster.pNext = &last; },
      {DYNAMIC(PROVOKING_VERTEX_MODE_EXT)}, [&](auto c) { SET(ProvokingVertexModeEXT, c, last.provokingVertexMode); });
}

TEST_F(State, Polygons) {
  const Corners back_and_front = rect(0, 0, 2, 4, 1) + rect(4, 0, 2, 4, 2);
  expect(
      all, rows_of("0000"), [](Pen& p) { p.raster.rasterizerDiscardEnable = true; },
      {DYNAMIC(RASTERIZER_DISCARD_ENABLE)}, [](auto c) { vkCmdSetRasterizerDiscardEnable(c, true); });
  expect(
      {{0.5F, 0.5F}, {3.5F, 0.5F}, {0.5F, 3.5F}}, "1001 0000 0000 1000",
      [](Pen& p) { p.raster.polygonMode = VK_POLYGON_MODE_POINT; }, {DYNAMIC(POLYGON_MODE_EXT)},
      [&](auto c) { SET(PolygonModeEXT, c, VK_POLYGON_MODE_POINT); });
  expect(
      rect(-9, 0.5F, 99, 99), "1111 0000 0000 0000", [](Pen& p) { p.raster.polygonMode = VK_POLYGON_MODE_LINE; },
      {DYNAMIC(POLYGON_MODE_EXT)}, [&](auto c) { SET(PolygonModeEXT, c, VK_POLYGON_MODE_LINE); });
  expect(
      back_and_front, rows_of("0022"), [](Pen& p) { p.raster.cullMode = VK_CULL_MODE_BACK_BIT; }, {DYNAMIC(CULL_MODE)},
      [](auto c) { vkCmdSetCullMode(c, VK_CULL_MODE_BACK_BIT); });
  pen.raster.cullMode = VK_CULL_MODE_BACK_BIT;
  expect(
      back_and_front, rows_of("1100"), [](Pen& p) { p.raster.frontFace = VK_FRONT_FACE_CLOCKWISE; },
      {DYNAMIC(FRONT_FACE)}, [](auto c) { vkCmdSetFrontFace(c, VK_FRONT_FACE_CLOCKWISE); });
}

TEST_F(State, Lines) {
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  const Corners across{{0, 1.5F}, {4, 1.5F}};
  expect(
      across, "1111 1111 1111 0000", [](Pen& p) { p.raster.lineWidth = 3; }, {DYNAMIC(LINE_WIDTH)},
      [](auto c) { vkCmdSetLineWidth(c, 3); });

  VkPipelineRasterizationLineStateCreateInfoEXT line{STYPE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT), nullptr,
                                                     VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
  // As a rectangle, this line would also cover pixels above and below these.
  expect(
      {{-1, -0.6F}, {5, 5.4F}}, "1000 0100 0010 0001", [&](Pen& p) { p.raster.pNext = &line; },
      {DYNAMIC(LINE_RASTERIZATION_MODE_EXT)},
      [&](auto c) { SET(LineRasterizationModeEXT, c, line.lineRasterizationMode); });
  pen.raster.pNext = &line;
  for (const auto mode : {VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT}) {
    line.lineRasterizationMode = mode;
    const VkPipelineRasterizationLineStateCreateInfoEXT dashed{line.sType, nullptr, mode, true, 2, 0b10};
    expect(
        {{0.25F, 1.5F}, {4.25F, 1.5F}}, "0000 0011 0000 0000", [&](Pen& p) { p.raster.pNext = &dashed; },
        {DYNAMIC(LINE_STIPPLE_ENABLE_EXT), DYNAMIC(LINE_STIPPLE_EXT)},
        [&](auto c) { SET(LineStippleEnableEXT, c, true), SET(LineStippleEXT, c, 2, 0b10); });
  }
}

TEST_F(State, DepthClipping) {
  const Corners near_and_far = rect(0, 0, 2, 4, 1, -0.5F) + rect(2, 0, 4, 4, 2, 1.5F);
  const VkPipelineViewportDepthClipControlCreateInfoEXT as_in_gl{
      STYPE(PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT), nullptr, true};
  const VkPipelineRasterizationDepthClipStateCreateInfoEXT unclipped{
      STYPE(PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT)};
  expect(
      near_and_far, rows_of("1122"), [](Pen& p) { p.raster.depthClampEnable = true; },
      {DYNAMIC(DEPTH_CLAMP_ENABLE_EXT)}, [&](auto c) { SET(DepthClampEnableEXT, c, true); });
  expect(
      near_and_far, rows_of("1122"), [&](Pen& p) { p.raster.pNext = &unclipped; }, {DYNAMIC(DEPTH_CLIP_ENABLE_EXT)},
      [&](auto c) { SET(DepthClipEnableEXT, c, false); });
  expect(
      near_and_far, rows_of("1100"), [&](Pen& p) { p.viewport.pNext = &as_in_gl; },
      {DYNAMIC(DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT)}, [&](auto c) { SET(DepthClipNegativeOneToOneEXT, c, true); });
}

TEST_F(State, Depth) {
  const Corners near_and_far = rect(0, 0, 2, 4, 1, 0.375F) + rect(2, 0, 4, 4, 2, 0.75F);
  expect(
      all, rows_of("0000"),
      [](Pen& p) { p.tests.depthBoundsTestEnable = true, p.tests.minDepthBounds = 0.6F, p.tests.maxDepthBounds = 1; },
      {DYNAMIC(DEPTH_BOUNDS_TEST_ENABLE), DYNAMIC(DEPTH_BOUNDS)},
      [](auto c) { vkCmdSetDepthBoundsTestEnable(c, true), vkCmdSetDepthBounds(c, 0.6F, 1); });
  expect(
      near_and_far, rows_of("0022"),
      [](Pen& p) { p.tests.depthTestEnable = true, p.tests.depthCompareOp = VK_COMPARE_OP_GREATER; },
      {DYNAMIC(DEPTH_TEST_ENABLE), DYNAMIC(DEPTH_COMPARE_OP)},
      [](auto c) { vkCmdSetDepthTestEnable(c, true), vkCmdSetDepthCompareOp(c, VK_COMPARE_OP_GREATER); });
  pen.tests.depthTestEnable = true;
  pen.tests.depthCompareOp = VK_COMPARE_OP_LESS;
  expect(
      overlapping, rows_of("1113"), [](Pen& p) { p.tests.depthWriteEnable = true; }, {DYNAMIC(DEPTH_WRITE_ENABLE)},
      [](auto c) { vkCmdSetDepthWriteEnable(c, true); });
  // Unclamped, the bias would bring both in front.
  expect(
      rect(0, 0, 2, 4, 1, 0.55F) + rect(2, 0, 4, 4, 2, 0.75F), rows_of("1100"),
      [](Pen& p) {
        p.raster.depthBiasEnable = true, p.raster.depthBiasConstantFactor = -1e7F, p.raster.depthBiasClamp = -0.1F;
      },
      {DYNAMIC(DEPTH_BIAS_ENABLE), DYNAMIC(DEPTH_BIAS)},
      [](auto c) { vkCmdSetDepthBiasEnable(c, true), vkCmdSetDepthBias(c, -1e7F, -0.1F, 0); });
}

TEST_F(State, Stencil) {
  // The first rectangle writes 6 & 3, which fails the second where they overlap: (6 & 2) is no greater than (2 & 2).
  const VkStencilOpState back{
      VK_STENCIL_OP_KEEP, VK_STENCIL_OP_REPLACE, VK_STENCIL_OP_KEEP, VK_COMPARE_OP_GREATER, 2, 3, 6};
  expect(
      overlapping, rows_of("1113"), [&](Pen& p) { p.tests.stencilTestEnable = true, p.tests.back = back; },
      {DYNAMIC(STENCIL_TEST_ENABLE), DYNAMIC(STENCIL_OP), DYNAMIC(STENCIL_COMPARE_MASK), DYNAMIC(STENCIL_WRITE_MASK),
       DYNAMIC(STENCIL_REFERENCE)},
      [&](auto c) {
        vkCmdSetStencilTestEnable(c, true);
        for (const auto& [face, given] : {std::pair(VK_STENCIL_FACE_BACK_BIT, back), {VK_STENCIL_FACE_FRONT_BIT, {}}}) {
          vkCmdSetStencilOp(c, face, given.failOp, given.passOp, given.depthFailOp, given.compareOp);
          vkCmdSetStencilCompareMask(c, face, given.compareMask);
          vkCmdSetStencilWriteMask(c, face, given.writeMask);
          vkCmdSetStencilReference(c, face, given.reference);
        }
      });
}

TEST_F(State, Samples) {
  pen.samples.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  const VkSampleMask three = 0b1011;
  expect(
      rect(0, 0, 4, 4, 8), rows_of("6666"), [&](Pen& p) { p.samples.pSampleMask = &three; },
      {DYNAMIC(SAMPLE_MASK_EXT), DYNAMIC(RASTERIZATION_SAMPLES_EXT)},
      [&](auto c) {
        SET(RasterizationSamplesEXT, c, VK_SAMPLE_COUNT_4_BIT);
        SET(SampleMaskEXT, c, VK_SAMPLE_COUNT_4_BIT, &three);
      });
  pen.fragment = "layout(location = 0) out vec4 color; void main() { color = vec4(ink(8).rgb, 0.5); }";
  expect(
      all, rows_of("4444"), [](Pen& p) { p.samples.alphaToCoverageEnable = true; },
      {DYNAMIC(ALPHA_TO_COVERAGE_ENABLE_EXT)}, [&](auto c) { SET(AlphaToCoverageEnableEXT, c, true); });
  pen.targets[0] = {.blendEnable = true, .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA, .colorWriteMask = 0xf};
  expect(
      all, rows_of("8888"), [](Pen& p) { p.samples.alphaToOneEnable = true; }, {DYNAMIC(ALPHA_TO_ONE_ENABLE_EXT)},
      [&](auto c) { SET(AlphaToOneEnableEXT, c, true); });
}

TEST_F(State, Blending) {
  const VkBool32 off = false, on = true;
  const VkColorComponentFlags not_red = 0xe;
  const VkPipelineColorWriteCreateInfoEXT unwritten{STYPE(PIPELINE_COLOR_WRITE_CREATE_INFO_EXT), nullptr, 1, &off};
  expect(
      all, rows_of("0000"), [&](Pen& p) { p.targets[0].colorWriteMask = not_red; }, {DYNAMIC(COLOR_WRITE_MASK_EXT)},
      [&](auto c) { SET(ColorWriteMaskEXT, c, 0, 1, &not_red); });
  expect(
      all, rows_of("0000"), [&](Pen& p) { p.blend.pNext = &unwritten; }, {DYNAMIC(COLOR_WRITE_ENABLE_EXT)},
      [&](auto c) { SET(ColorWriteEnableEXT, c, 1, &off); });
  expect(
      overlapping, rows_of("1123"), [](Pen& p) { p.blend.logicOpEnable = true, p.blend.logicOp = VK_LOGIC_OP_XOR; },
      {DYNAMIC(LOGIC_OP_ENABLE_EXT), DYNAMIC(LOGIC_OP_EXT)},
      [&](auto c) { SET(LogicOpEnableEXT, c, true), SET(LogicOpEXT, c, VK_LOGIC_OP_XOR); });

  const VkColorBlendEquationEXT half_added{VK_BLEND_FACTOR_CONSTANT_COLOR, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD};
  const float half[4] = {0.5F};
  expect(
      rect(0, 0, 3, 4, 2) + rect(2, 0, 4, 4, 8), rows_of("1154"),
      [&](Pen& p) {
        p.targets[0] = {true, half_added.srcColorBlendFactor, half_added.dstColorBlendFactor, {}, {}, {}, {}, 0xf};
        p.blend.blendConstants[0] = half[0];
      },
      {DYNAMIC(COLOR_BLEND_ENABLE_EXT), DYNAMIC(COLOR_BLEND_EQUATION_EXT), DYNAMIC(BLEND_CONSTANTS)},
      [&](auto c) {
        SET(ColorBlendEnableEXT, c, 0, 1, &on);
        SET(ColorBlendEquationEXT, c, 0, 1, &half_added);
        vkCmdSetBlendConstants(c, half);
      });
}

TEST_F(State, EachDrawHasWhatWasSetBeforeItAndWhatItsPipelineFixes) {
  Pen open = pen;
  open.dynamic = {DYNAMIC(SCISSOR)};
  pen.scissors = {{{2, 0}, {1, 4}}};
  const auto column = [&](VkCommandBuffer commands, i32 x) {
    const VkRect2D scissor{{x, 0}, {1, 4}};
    vkCmdSetScissor(commands, 0, 1, &scissor);
  };
  EXPECT_EQ(drawn_by(open,
                     [&](VkCommandBuffer commands) {
                       column(commands, 0), draw(commands, rect(0, 0, 4, 4, 1));
                       column(commands, 1), draw(commands, rect(0, 0, 4, 4, 2));
                       vkCmdBindPipeline(commands, kDraws, pipeline(pen));
                       draw(commands, rect(0, 0, 4, 4, 3));
                       vkCmdBindPipeline(commands, kDraws, pipeline(open));
                       column(commands, 3), draw(commands, rect(0, 0, 4, 4, 4));
                     }),
            rows_of("1234"));
}

#undef SET
#undef DYNAMIC

}  // namespace
}  // namespace weft::test

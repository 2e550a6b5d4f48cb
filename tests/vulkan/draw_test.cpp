// Every kind of draw, and the buffers and descriptors that draws read.
#include <algorithm>
#include <array>
#include <bit>

#include "canvas.h"

namespace weft::test {
namespace {

using Draws = Canvas;

class RobustDraws : public Canvas {
 protected:
  RobustDraws() : Canvas({.is_robust = true}) {}
};

/// Six corners for each column, whose digits are 1 to 4.
Corners four_columns() { return rect(0, 0, 1, 4, 1) + rect(1, 0, 2, 4, 2) + rect(2, 0, 3, 4, 3) + rect(3, 0, 4, 4, 4); }

Pen pen_with_digit(const std::string& declarations, const std::string& digit, const std::string& shift = "0") {
  return {.vertex = declarations + R"(
    layout(location = 0) in vec4 corner;
    layout(location = 0) flat out float digit;
    void main() { gl_Position = place(corner.xy + vec2()" +
                    shift + ", 0)); digit = " + digit + "; }"};
}

constexpr VkDescriptorSetLayoutBinding kUniforms{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL};

TEST_F(Draws, IndicesOfEachSizeRestartStrips) {
  Pen pen{.dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE}};
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  const Corners corners{{0, 0}, {0, 4}, {1, 0}, {1, 4}, {3, 0, 2}, {3, 4, 2}, {4, 0, 2}, {4, 4, 2}};
  const std::pair<VkIndexType, std::vector<u32>> kinds[] = {
      {VK_INDEX_TYPE_UINT8_EXT, {9, 0x05040302, 0x080706ff, 9}},
      {VK_INDEX_TYPE_UINT16, {9, 0x30002, 0x50004, 0x6ffff, 0x80007, 9}},
      {VK_INDEX_TYPE_UINT32, {9, 2, 3, 4, 5, ~0U, 6, 7, 8, 9}}};
  for (const auto& kind : kinds) {
    const auto body = [&](VkCommandBuffer commands) {
      vkCmdSetPrimitiveRestartEnable(commands, true);
      bind_corners(commands, corners);
      vkCmdBindIndexBuffer(commands, buffer(kind.second).handle, 4, kind.first);
      vkCmdDrawIndexed(commands, 9, 1, 0, -2, 0);
    };
    EXPECT_EQ(drawn_by(pen, body), rows_of("1002")) << kind.first;
  }
}

TEST_F(Draws, AWideBresenhamLineEndsAsItsFirstRowDoes) {
  const VkPipelineRasterizationLineStateCreateInfoEXT line{STYPE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT),
                                                           nullptr, VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
  Pen pen;
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  pen.raster.pNext = &line;
  pen.raster.lineWidth = 2;
  // Half a pixel aside, each end lies in a diamond, past its centre.
  EXPECT_EQ(drawn(pen, {{0.75F, 2}, {2.75F, 2}}), "0000 1100 1100 0000");
  EXPECT_EQ(drawn(pen, {{2, 0.75F}, {2, 2.75F}}), "0110 0110 0000 0000");
}

TEST_F(Draws, AStippleRunsOnThroughAStripButNotAList) {
  const VkPipelineRasterizationLineStateCreateInfoEXT dotted{STYPE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT),
                                                             nullptr,
                                                             VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT,
                                                             true,
                                                             1,
                                                             0x5555};
  Pen pen;
  pen.raster.pNext = &dotted;
  const Corner start{0.25F, 0.5F}, middle{1.25F, 0.5F}, end{4.25F, 0.5F};
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
  EXPECT_EQ(drawn(pen, {start, middle, end}), "1010 0000 0000 0000");
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  EXPECT_EQ(drawn(pen, {start, middle, middle, end}), "1101 0000 0000 0000");
}

TEST_F(Draws, DepthBoundsIncludeBothEnds) {
  Pen pen{.has_depth_stencil = true};
  pen.tests.depthBoundsTestEnable = true;
  pen.tests.minDepthBounds = pen.tests.maxDepthBounds = 0.5F;
  EXPECT_EQ(drawn(pen, rect(0, 0, 4, 4)), rows_of("1111"));
}

TEST_F(Draws, ALateTestSeesWhatItsOwnDrawWrote) {
  Pen pen{.fragment = R"(
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { if (digit == 9) discard; color = ink(digit); })",
          .has_depth_stencil = true};
  pen.tests.depthTestEnable = pen.tests.depthWriteEnable = true;
  pen.tests.depthCompareOp = VK_COMPARE_OP_NOT_EQUAL;
  EXPECT_EQ(drawn(pen, rect(0, 0, 2, 4, 1, 0.25F) + rect(0, 0, 4, 4, 2, 0.5F)), rows_of("2200"));
}

TEST_F(Draws, HideNothingInAnAttachmentThatTheyDoNotWrite) {
  const Pen first_only{.targets = {{.colorWriteMask = 0xf}, {.colorWriteMask = 0xf}}};
  Pen both = first_only;
  both.fragment = "layout(location = 0) out vec4 colors[2]; void main() { colors = vec4[](ink(1), ink(2)); }";
  const GpuImage first = image(), second = image();
  render(Rendering({first, second}), [&](VkCommandBuffer commands) {
    for (const Pen& pen : {both, first_only}) {
      vkCmdBindPipeline(commands, kDraws, pipeline(pen));
      draw(commands, rect(0, 0, 4, 4, 3));
    }
  });
  EXPECT_EQ(picture(first), rows_of("3333"));
  EXPECT_EQ(picture(second), rows_of("2222"));
}

TEST_F(Draws, AListRestartsToo) {
  Pen pen;
  pen.assembly.primitiveRestartEnable = true;
  EXPECT_EQ(
      drawn_by(
          pen,
          [&](VkCommandBuffer commands) {
            bind_corners(commands, four_columns());
            vkCmdBindIndexBuffer(commands, buffer({0, 1, ~0U, 6, 7, 8, 9, 10, 11}).handle, 0, VK_INDEX_TYPE_UINT32);
            vkCmdDrawIndexed(commands, 9, 1, 0, 0, 0);
          }),
      rows_of("0200"));
}

TEST_F(Draws, IndirectAndMultipleDrawsKnowTheirParameters) {
  const Pen pen = pen_with_digit("", "1 + gl_DrawID + gl_BaseInstance + gl_BaseVertex / 18");
  const GpuBuffer plain = buffer({9, 6, 1, 0, 2, 9, 6, 1, 18, 4, 9}), one = buffer({9, 1});
  const GpuBuffer indexed = buffer({6, 1, 0, 0, 2, 6, 1, 0, 18, 4});
  const auto drawn_with = [&](const Record& body) {
    return drawn_by(pen, [&](VkCommandBuffer commands) {
      bind_corners(commands, four_columns());
      vkCmdBindIndexBuffer(commands, buffer({0, 1, 2, 3, 4, 5}).handle, 0, VK_INDEX_TYPE_UINT32);
      body(commands);
    });
  };
  EXPECT_EQ(drawn_with([&](auto c) { vkCmdDrawIndirect(c, plain.handle, 4, 2, 20); }), rows_of("3007"));
  EXPECT_EQ(drawn_with([&](auto c) { vkCmdDrawIndexedIndirect(c, indexed.handle, 0, 2, 20); }), rows_of("3007"));
  EXPECT_EQ(drawn_with([&](auto c) { vkCmdDrawIndirectCount(c, plain.handle, 4, one.handle, 4, 2, 20); }),
            rows_of("3000"));
  EXPECT_EQ(drawn_with([&](auto c) { vkCmdDrawIndexedIndirectCount(c, indexed.handle, 0, one.handle, 0, 2, 20); }),
            rows_of("3007"));

  const VkMultiDrawInfoEXT ranges[] = {{6, 6}, {18, 6}};
  const VkMultiDrawIndexedInfoEXT indexed_ranges[] = {{0, 6, 0}, {0, 6, 12}};
  const i32 offset = 6;
  const auto multi = DEVICE_FUNCTION(device, vkCmdDrawMultiEXT);
  const auto multi_indexed = DEVICE_FUNCTION(device, vkCmdDrawMultiIndexedEXT);
  EXPECT_EQ(drawn_with([&](auto c) { multi(c, 2, ranges, 1, 3, 8); }), rows_of("0406"));
  EXPECT_EQ(drawn_with([&](auto c) { multi_indexed(c, 2, indexed_ranges, 1, 0, 12, nullptr); }), rows_of("1020"));
  EXPECT_EQ(drawn_with([&](auto c) { multi_indexed(c, 2, indexed_ranges, 1, 0, 12, &offset); }), rows_of("0200"));
}

TEST_F(Draws, IndirectParametersAreReadWhenTheDrawRuns) {
  const GpuBuffer range = zeros(4);
  EXPECT_EQ(drawn_by({},
                     [&](VkCommandBuffer commands) {
                       bind_corners(commands, four_columns());
                       vkCmdDrawIndirect(commands, range.handle, 0, 1, 0);
                       range.words[0] = 12, range.words[1] = 1;
                     }),
            rows_of("1200"));
}

TEST_F(Draws, ThreeOrFourDoublesTakeTwoLocations) {
  const GpuBuffer doubles = zeros(10);
  std::ranges::copy(std::bit_cast<std::array<u32, 10>>(std::array{9.0, 1.0, 2.0, 1.0, 4.0}), doubles.words.begin());
  const std::tuple<VkFormat, const char*, const char*> kinds[] = {{VK_FORMAT_R64_SFLOAT, "double", "1111"},
                                                                  {VK_FORMAT_R64G64_SFLOAT, "dvec2", "3333"},
                                                                  {VK_FORMAT_R64G64B64_SFLOAT, "dvec3", "4444"},
                                                                  {VK_FORMAT_R64G64B64A64_SFLOAT, "dvec4", "8888"}};
  for (const auto& [format, type, row] : kinds) {
    Pen pen = pen_with_digit(std::string("layout(location = 1) in ") + type + " own;",
                             std::string("float(dot(own, ") + type + "(1)))");
    pen.bindings.push_back({1, 0});
    pen.attributes.push_back({1, 1, format, 8});
    const auto body = [&](VkCommandBuffer commands) {
      const VkDeviceSize offset = 0;
      vkCmdBindVertexBuffers(commands, 1, 1, &doubles.handle, &offset);
      draw(commands, rect(0, 0, 4, 4));
    };
    EXPECT_EQ(drawn_by(pen, body), rows_of(row)) << type;
  }
}

TEST_F(Draws, InstancesShareElementsByTheirDivisor) {
  for (const auto& [divisor, row] : {std::pair(1U, "6789"), {2U, "6677"}, {0U, "6666"}}) {
    Pen fixed = pen_with_digit("layout(location = 1) in uint own;", "own", "gl_InstanceIndex - 1"), open = fixed;
    const VkVertexInputBindingDivisorDescriptionEXT given{1, divisor};
    const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
        STYPE(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT), nullptr, 1, &given};
    fixed.bindings.push_back({1, 2, VK_VERTEX_INPUT_RATE_INSTANCE});
    fixed.attributes.push_back({1, 1, VK_FORMAT_R8_UINT, 1});
    fixed.input.pNext = &divisors;
    const auto body = [&](VkCommandBuffer commands) {
      const GpuBuffer digits = buffer({0x06000500, 0x08000700, 0x0900});
      const VkDeviceSize offset = 0;
      bind_corners(commands, rect(0, 0, 1, 4));
      vkCmdBindVertexBuffers(commands, 1, 1, &digits.handle, &offset);
      vkCmdDraw(commands, 6, 4, 0, 1);
    };
    EXPECT_EQ(drawn_by(fixed, body), rows_of(row));

    open.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
    constexpr auto kBinding = STYPE(VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT);
    constexpr auto kAttribute = STYPE(VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT);
    const VkVertexInputBindingDescription2EXT bindings[] = {
        {kBinding, nullptr, 0, sizeof(Corner), {}, 1},
        {kBinding, nullptr, 1, 2, VK_VERTEX_INPUT_RATE_INSTANCE, divisor}};
    const VkVertexInputAttributeDescription2EXT attributes[] = {{kAttribute, nullptr, 0, 0, VK_FORMAT_R32G32_SFLOAT},
                                                                {kAttribute, nullptr, 1, 1, VK_FORMAT_R8_UINT, 1}};
    const auto set_input = DEVICE_FUNCTION(device, vkCmdSetVertexInputEXT);
    EXPECT_EQ(drawn_by(open, [&](auto c) { set_input(c, 2, bindings, 2, attributes), body(c); }), rows_of(row));
  }
}

TEST_F(RobustDraws, VerticesPastTheirRangeOrInNoBufferAreZeros) {
  Pen pen = pen_with_digit("layout(location = 1) in uint own;", "own + 1");
  pen.bindings.push_back({1, 4});
  pen.attributes.push_back({1, 1, VK_FORMAT_R32_UINT});
  pen.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
  std::vector<u32> every_other(48);
  for (u32 i = 0; i < 48; i += 2) every_other[i] = 4;
  const auto drawn_from = [&](VkBuffer digits, VkDeviceSize size) {
    return drawn_by(pen, [&](VkCommandBuffer commands) {
      const VkBuffer buffers[] = {vertices(four_columns()).handle, digits};
      const VkDeviceSize offsets[2] = {}, sizes[] = {24 * sizeof(Corner), size}, strides[] = {sizeof(Corner), 8};
      vkCmdBindVertexBuffers2(commands, 0, 2, buffers, offsets, sizes, strides);
      vkCmdDraw(commands, 24, 1, 0, 0);
    });
  };
  EXPECT_EQ(drawn_from(buffer(every_other).handle, 12 * 8), rows_of("5511"));
  EXPECT_EQ(drawn_from(VK_NULL_HANDLE, 0), rows_of("1111"));
}

TEST_F(Draws, EachHasTheDescriptorsAndConstantsOfItsTimeAndItsBindPoint) {
  VkDescriptorSetLayout moving = set_layout({{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, VK_SHADER_STAGE_ALL}});
  VkDescriptorSetLayout pushing = set_layout({kUniforms}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
  Pen pen = pen_with_digit("layout(binding = 0) uniform A { uint a; };", "a + pushed");
  pen.fragment = R"(
    layout(set = 1, binding = 0) uniform B { uint b; };
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { color = ink(digit + b); })";
  pen.layout = graphics_layout({moving, pushing});
  VkDescriptorSet own = set(moving);
  write(own, 0, {{buffer({1, 0, 0, 0, 2, 0, 0, 0, 9}).handle, 0, 4}}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
  const auto body = [&](VkCommandBuffer commands) {
    const auto bind = [&](u32 offset, VkPipelineBindPoint point = kDraws) {
      vkCmdBindDescriptorSets(commands, point, pen.layout, 0, 1, &own, 1, &offset);
    };
    const auto push_buffer = [&](u32 word) {
      const VkDescriptorBufferInfo info = buffer({word}).whole();
      const VkWriteDescriptorSet pushed{STYPE(WRITE_DESCRIPTOR_SET), nullptr, {},   0, 0, 1,
                                        kUniforms.descriptorType,    nullptr, &info};
      DEVICE_FUNCTION(device, vkCmdPushDescriptorSetKHR)(commands, kDraws, pen.layout, 1, 1, &pushed);
    };
    const auto push = [&](float value) {
      vkCmdPushConstants(commands, pen.layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, 4, &value);
    };
    bind_corners(commands, four_columns());
    bind(0), push_buffer(0), push(0), vkCmdDraw(commands, 6, 1, 0, 0);
    bind(16), bind(32, VK_PIPELINE_BIND_POINT_COMPUTE), vkCmdDraw(commands, 6, 1, 6, 0);
    push_buffer(2), vkCmdDraw(commands, 6, 1, 12, 0);
    push(3), vkCmdDraw(commands, 6, 1, 18, 0);
  };
  EXPECT_EQ(drawn_by(pen, body), rows_of("1247"));
}

TEST_F(Draws, ABufferMayBeGivenAfterTheDrawIsRecorded) {
  VkDescriptorSetLayout late = set_layout({kUniforms}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                          {VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT});
  Pen pen = pen_with_digit("layout(binding = 0) uniform A { uint a; };", "a");
  pen.layout = graphics_layout({late});
  VkDescriptorSet own = set(late);
  EXPECT_EQ(drawn_by(pen,
                     [&](VkCommandBuffer commands) {
                       vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &own, 0, nullptr);
                       draw(commands, rect(0, 0, 4, 4));
                       write(own, 0, {buffer({6}).whole()}, kUniforms.descriptorType);
                     }),
            rows_of("6666"));
}

TEST(FaultyDraws, AMissingBufferIsNamedOnce) {
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  Pen pen = pen_with_digit("layout(binding = 0) uniform A { uint a; };", "min(a, 5) + 1");
  pen.layout = painter.graphics_layout({painter.set_layout({kUniforms})});
  testing::internal::CaptureStderr();
  EXPECT_EQ(
      painter.drawn_by(pen, [&](auto c) { painter.draw(c, rect(0, 0, 1, 4)), painter.draw(c, rect(3, 0, 4, 4)); }),
      rows_of("1001"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "weft: a draw has no buffer at set 0, binding 0, so what its shader reads there is undefined\n");
}

TEST_F(Draws, AConditionSkipsDrawsClearsAndDispatches) {
  const GpuBuffer conditions = buffer({0, 7}), count = zeros(1);
  const auto only_if = [&](VkCommandBuffer commands, u64 index, VkFlags flags, const std::function<void()>& body) {
    const VkConditionalRenderingBeginInfoEXT info{STYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT), nullptr,
                                                  conditions.handle, 4 * index, flags};
    DEVICE_FUNCTION(device, vkCmdBeginConditionalRenderingEXT)(commands, &info);
    body();
    DEVICE_FUNCTION(device, vkCmdEndConditionalRenderingEXT)(commands);
  };
  constexpr VkFlags kInverted = VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
  const VkClearAttachment white{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{1}}}};
  const VkClearRect everywhere{kWholeCanvas, 0, 1};
  EXPECT_EQ(drawn_by({},
                     [&](VkCommandBuffer c) {
                       bind_corners(c, four_columns());
                       for (u32 i = 0; i < 4; ++i)
                         only_if(c, i % 2, i < 2 ? 0 : kInverted, [&] { vkCmdDraw(c, 6, 1, 6 * i, 0); });
                       only_if(c, 0, 0, [&] { vkCmdClearAttachments(c, 1, &white, 1, &everywhere); });
                     }),
            rows_of("0230"));

  const Program add = program(
      "layout(local_size_x = 1) in; layout(binding = 0) buffer B { uint n; }; void main() { ++n; }", {count.whole()});
  run([&](VkCommandBuffer c) {
    for (const u64 index : {1, 0}) only_if(c, index, 0, [&] { add.dispatch(c); });
    add.dispatch(c);
  });
  EXPECT_EQ(count.words[0], 2U);
}

TEST_F(Draws, ALongRecordingCanBeMadeAgainInTheSameBuffer) {
  const GpuImage target = image();
  Pen pen = pen_with_digit("", "pushed");
  pen.layout = graphics_layout();
  VkPipeline own = pipeline(pen);
  VkCommandBuffer commands = record([](VkCommandBuffer) {});
  for (const u32 draws : {300, 5, 400}) {
    const VkCommandBufferBeginInfo begin{STYPE(COMMAND_BUFFER_BEGIN_INFO)};
    EXPECT_VK(vkBeginCommandBuffer(commands, &begin));
    Rendering({target}).begin(commands);
    vkCmdBindPipeline(commands, kDraws, own);
    bind_corners(commands, four_columns());
    for (u32 i = 0; i < draws; ++i) {
      const auto digit = static_cast<float>(i % 7);
      vkCmdPushConstants(commands, pen.layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, 4, &digit);
      vkCmdDraw(commands, 6, 1, i % 4 * 6, 0);
    }
    vkCmdEndRendering(commands);
    EXPECT_VK(vkEndCommandBuffer(commands));
    submit(commands);
    EXPECT_EQ(picture(target), rows_of(draws == 300 ? "2345" : draws == 5 ? "4123" : "4560"));
  }
}

TEST_F(Draws, PipelinesOfOneCallKeepTheirOrderAndTheirOwnResults) {
  std::vector<VkGraphicsPipelineCreateInfo> infos;
  for (const char* digit : {"1", "2", "3", "4"}) infos.push_back(pipeline_info(pen_with_digit("", digit)));
  infos[2].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  std::vector<VkPipeline> made(4);
  EXPECT_EQ(vkCreateGraphicsPipelines(device, {}, 4, infos.data(), nullptr, made.data()), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(drawn_by({},
                     [&](VkCommandBuffer commands) {
                       bind_corners(commands, four_columns());
                       for (u32 i = 0; i < 4; ++i)
                         if (made[i])
                           vkCmdBindPipeline(commands, kDraws, own(made[i])), vkCmdDraw(commands, 6, 1, 6 * i, 0);
                     }),
            rows_of("1204"));
}

}  // namespace
}  // namespace weft::test

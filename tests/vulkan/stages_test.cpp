// What the shaders of each graphics stage may ask for. The validation layer checks that they may.
#include "canvas.h"

namespace weft::test {
namespace {

constexpr const char* kUndividedPatch = R"(
  layout(vertices = 1) out;
  layout(location = 0) in float given[];
  layout(location = 0) patch out float count;
  void main() {
    gl_TessLevelOuter = float[](1, 1, 1, 1);
    gl_TessLevelInner = float[](1, 1);
    count = gl_PatchVerticesIn * given[0];
  })";

class Stages : public Canvas {
 protected:
  /// With `words` as the storage buffer of every stage.
  std::string drawn_with(Pen pen, const GpuBuffer& words, const Corners& corners) {
    VkDescriptorSetLayout layout = set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}});
    VkDescriptorSet own = set(layout);
    write(own, 0, {words.whole()});
    pen.layout = graphics_layout({layout});
    return drawn_by(pen, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &own, 0, nullptr);
      draw(commands, corners);
    });
  }

  static Pen shading(const std::string& body) {
    return {.fragment = "layout(location = 0) out vec4 color; void main() { " + body + " }"};
  }

  const Corners all = rect(0, 0, 4, 4);
};

TEST_F(Stages, AVertexChoosesItsLayerAndViewport) {
  const GpuImage target = image(kColorFormat, 2);
  Pen pen{.vertex = R"(
    layout(location = 0) in vec4 corner;
    layout(location = 0) flat out float digit;
    void main() {
      gl_Position = place(corner.xy);
      digit = corner.z;
      gl_Layer = int(digit) % 2;
      gl_ViewportIndex = 5 * int(digit);
    })"};
  pen.viewports.resize(16, pen.viewports[0]);
  pen.scissors.resize(16, kWholeCanvas);
  pen.viewports[5].width = 1;
  pen.scissors[15] = {{2, 0}, {2, 4}};
  render(Rendering({target}), [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    draw(commands, rect(0, 0, 4, 4, 1) + rect(0, 0, 3, 4, 2) + rect(0, 0, 4, 4, 3));
  });
  EXPECT_EQ(picture(target), rows_of("2220") + " / " + rows_of("1033"));
}

TEST_F(Stages, DistancesClipAndCull) {
  const Pen pen{.vertex = R"(
    layout(location = 0) in vec4 corner;
    layout(location = 0) flat out float digit;
    out float gl_ClipDistance[2], gl_CullDistance[1];
    void main() {
      gl_Position = place(corner.xy);
      digit = corner.z;
      gl_ClipDistance = float[](corner.x - 1, 3 - corner.y);
      gl_CullDistance[0] = 1.5 - digit;
    })"};
  EXPECT_EQ(drawn(pen, all + rect(0, 0, 4, 4, 2)), "0111 0111 0111 0000");
}

TEST_F(Stages, APointHasASize) {
  Pen pen{.vertex = "void main() { gl_Position = place(vec2(2.5, 1.5)); gl_PointSize = 3; }"};
  pen.fragment = shading("color = ink(1 + floor(3 * gl_PointCoord.x));").fragment;
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  EXPECT_EQ(drawn(pen, Corners(1)), "0123 0123 0123 0000");
}

TEST_F(Stages, ADemotedPixelStillHelpsItsQuad) {
  EXPECT_EQ(drawn(shading(R"(
    if (gl_FragCoord.x < 1) demote;
    color = ink(dFdxFine(gl_FragCoord.x * gl_FragCoord.x));
    if (gl_FragCoord.y > 3) terminateInvocation;)"),
                  all),
            "0266 0266 0266 0000");
}

TEST_F(Stages, ATerminatedPixelLeavesItsSubgroup) {
  EXPECT_EQ(drawn(shading(R"(
    if (gl_FragCoord.x < 1) terminateInvocation;
    color = ink(1 + subgroupMax(gl_FragCoord.x < 1 ? 5 : 0));)"),
                  all),
            rows_of("0111"));
}

TEST_F(Stages, ATerminatedPixelFollowsNoPointer) {
  const GpuBuffer seven = buffer({7});
  const VkBufferDeviceAddressInfo whose{STYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, seven.handle};
  const u64 address = vkGetBufferDeviceAddress(device, &whose);
  const Pen pen{.fragment = R"(
    layout(buffer_reference) buffer Digit { uint value; };
    layout(binding = 0) readonly buffer B { uvec2 addresses[2]; };
    layout(location = 0) out vec4 color;
    void main() {
      uvec2 address = addresses[uint(gl_FragCoord.x) % 2];
      if (address == uvec2(0)) terminateInvocation;
      color = ink(Digit(address).value);
    })"};
  EXPECT_EQ(drawn_with(pen, buffer({0, 0, static_cast<u32>(address), static_cast<u32>(address >> 32)}), all),
            rows_of("0707"));
}

TEST_F(Stages, HelpersTakePartInQuadOperations) {
  EXPECT_EQ(drawn(shading("color = ink(subgroupQuadSwapDiagonal(floor(gl_FragCoord.x) + floor(gl_FragCoord.y)));"),
                  rect(1, 1, 3, 3)),
            "0000 0030 0360 0000");
}

TEST_F(Stages, ASecondSourceBlends) {
  const Pen pen{
      .fragment = R"(
    layout(location = 0, index = 0) out vec4 color;
    layout(location = 0, index = 1) out vec4 weight;
    void main() { color = ink(8); weight = vec4(floor(gl_FragCoord.x) / 4); })",
      .targets = {{.blendEnable = true, .srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR, .colorWriteMask = 0xf}}};
  EXPECT_EQ(drawn(pen, all), rows_of("0246"));
}

TEST_F(Stages, ASignedFormatsBlendFactorReachesTwo) {
  Pen pen = shading("color = vec4(3.0 / 127, 0, 0, -1);");
  pen.targets[0] = {
      .blendEnable = true, .srcColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, .colorWriteMask = 0xf};
  pen.color_format = VK_FORMAT_R8G8B8A8_SNORM;
  EXPECT_EQ(drawn(pen, all), rows_of("6666"));
}

TEST_F(Stages, ThePipelineMayAskForEachSampleToBeShaded) {
  Pen pen{.fragment = R"(
    layout(binding = 0) buffer B { uint shaded; };
    void main() { atomicAdd(shaded, 1); })",
          .targets = {{}}};
  pen.samples = {pen.samples.sType, nullptr, 0, VK_SAMPLE_COUNT_4_BIT, true};
  for (const auto& [fraction, count] : {std::pair(0.0F, 16U), {1.0F, 64U}}) {
    const GpuBuffer shaded = zeros(1);
    pen.samples.minSampleShading = fraction;
    drawn_with(pen, shaded, {{0, 0}, {20, 0}, {0, 20}});
    EXPECT_EQ(shaded.words[0], count);
  }
}

TEST_F(Stages, AShaderThatOnlyNamesItsSampleRunsForEach) {
  for (const std::string name : {"gl_SampleID", "gl_SamplePosition"}) {
    Pen pen{.fragment = "layout(binding = 0) buffer B { uint n; }; void main() { " + name + "; atomicAdd(n, 1); }",
            .targets = {{}}};
    pen.samples.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
    const GpuBuffer shaded = zeros(1);
    drawn_with(pen, shaded, all);
    EXPECT_EQ(shaded.words[0], 64U) << name;
  }
}

TEST_F(Stages, SamplesLieAtTheStandardPlaces) {
  Pen pen{.fragment = R"(
    layout(binding = 0) buffer B { uvec2 sixteenths[]; };
    void main() { sixteenths[gl_SampleID] = uvec2(16 * gl_SamplePosition); })",
          .targets = {{}}};
  for (const std::vector<u32>& places : std::vector<std::vector<u32>>{
           {12, 12, 4, 4}, {6, 2, 14, 6, 2, 10, 10, 14}, {9, 5, 7, 11, 13, 9, 5, 3, 3, 13, 1, 7, 11, 15, 15, 1}}) {
    pen.samples.rasterizationSamples = static_cast<VkSampleCountFlagBits>(places.size() / 2);
    const GpuBuffer sixteenths = zeros(places.size());
    drawn_with(pen, sixteenths, rect(0, 0, 1, 1));
    EXPECT_EQ(sixteenths.read(), places);
  }
}

TEST_F(Stages, EveryStageHasStoresSubgroupsAndViews) {
  const auto noting = [](u32 index, const std::string& declarations, const std::string& body) {
    return declarations + "layout(binding = 0) buffer B { uint sizes[]; }; void main() { " + body +
           "if (subgroupAdd(1) > 0 && subgroupElect()) atomicMax(sizes[" + std::to_string(index) +
           "], gl_SubgroupSize + gl_ViewIndex); }";
  };
  Pen pen{.vertex = noting(0, "", "gl_Position = vec4(0);"),
          .control = noting(1, "layout(vertices = 1) out;",
                            "gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner[0] = 1;"),
          .evaluation = noting(2, "layout(triangles) in;", "gl_Position = place(20 * gl_TessCoord.xy);"),
          .geometry = noting(3, "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;",
                             "for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; EmitVertex(); }"),
          .fragment = noting(4, "", ""),
          .targets = {},
          .view_mask = 0b101};
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  const GpuBuffer sizes = zeros(5);
  VkDescriptorSetLayout layout = set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}});
  VkDescriptorSet own = set(layout);
  write(own, 0, {sizes.whole()});
  pen.layout = graphics_layout({layout});
  Rendering no_attachments(std::vector<GpuImage>{});
  no_attachments.view_mask = pen.view_mask;
  render(no_attachments, [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &own, 0, nullptr);
    draw(commands, Corners(1));
  });
  VkPhysicalDeviceSubgroupProperties subgroup{STYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
  VkPhysicalDeviceProperties2 properties{STYPE(PHYSICAL_DEVICE_PROPERTIES_2), &subgroup};
  vkGetPhysicalDeviceProperties2(physical, &properties);
  EXPECT_EQ(sizes.read(), std::vector<u32>(5, subgroup.subgroupSize + 2));
}

TEST_F(Stages, APatchsSizeAndOriginAreFixedOrDynamic) {
  Pen fixed{.control = kUndividedPatch,
            .evaluation = R"(
    layout(quads, ccw) in;
    layout(location = 0) patch in float count;
    layout(location = 0) flat out float digit;
    void main() { gl_Position = place(4 * gl_TessCoord.xy); digit = count; })",
            .fragment = R"(
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { color = ink(digit + int(gl_FrontFacing)); })"};
  fixed.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  Pen open = fixed;
  fixed.tessellation.patchControlPoints = 3;
  const Corners patch(3, {0, 0, 2});
  EXPECT_EQ(drawn(fixed, patch), rows_of("7777"));
  const VkPipelineTessellationDomainOriginStateCreateInfo as_in_gl{
      STYPE(PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO), nullptr, VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
  fixed.tessellation.pNext = &as_in_gl;
  EXPECT_EQ(drawn(fixed, patch), rows_of("6666"));

  open.dynamic = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT};
  EXPECT_EQ(drawn_by(open,
                     [&](VkCommandBuffer commands) {
                       DEVICE_FUNCTION(device, vkCmdSetPatchControlPointsEXT)(commands, 3);
                       DEVICE_FUNCTION(device, vkCmdSetTessellationDomainOriginEXT)(commands, as_in_gl.domainOrigin);
                       draw(commands, patch);
                     }),
            rows_of("6666"));
}

TEST_F(Stages, AnyOfAGeometryShadersStreamsIsRasterised) {
  Pen pen = shading("color = ink(1);");
  pen.geometry = R"(
    layout(points, invocations = 2) in;
    layout(points, max_vertices = 1) out;
    layout(stream = 2) out gl_PerVertex { vec4 gl_Position; float gl_PointSize; };
    void main() {
      gl_Position = place(vec2(1 + 2 * gl_InvocationID));
      gl_PointSize = 2;
      EmitStreamVertex(2);
    })";
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  EXPECT_EQ(drawn(pen, Corners(1)), rows_of("0000"));
  Pen open = pen;
  const VkPipelineRasterizationStateStreamCreateInfoEXT third{
      STYPE(PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT), nullptr, 0, 2};
  pen.raster.pNext = &third;
  EXPECT_EQ(drawn(pen, Corners(1)), "1100 1100 0011 0011");
  open.dynamic = {VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT};
  const auto set_stream = DEVICE_FUNCTION(device, vkCmdSetRasterizationStreamEXT);
  EXPECT_EQ(drawn_by(open, [&](auto c) { set_stream(c, 2), draw(c, Corners(1)); }), "1100 1100 0011 0011");
}

TEST_F(Stages, TransformFeedbackPausesResumesAndIsDrawnAgain) {
  Pen pen{.vertex = R"(
    layout(location = 0) in vec4 corner;
    layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out vec4 captured;
    void main() { captured = corner + vec4(0, 0, 4, 0); })",
          .fragment = ""};
  pen.raster.rasterizerDiscardEnable = true;
  const GpuBuffer captured = zeros(4 * 14), counter = buffer({99, 99});
  const VkDeviceSize offset = sizeof(Corner), counter_offset = 4;
  VkQueryPool pool = make(vkCreateQueryPool, vkDestroyQueryPool,
                          {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1});
  vkResetQueryPool(device, pool, 0, 1);
  drawn_by(pen, [&](VkCommandBuffer commands) {
    const auto begin = DEVICE_FUNCTION(device, vkCmdBeginTransformFeedbackEXT);
    const auto end = DEVICE_FUNCTION(device, vkCmdEndTransformFeedbackEXT);
    DEVICE_FUNCTION(device, vkCmdBindTransformFeedbackBuffersEXT)(commands, 1, 1, &captured.handle, &offset, nullptr);
    DEVICE_FUNCTION(device, vkCmdBeginQueryIndexedEXT)(commands, pool, 0, 0, 0);
    begin(commands, 0, 0, nullptr, nullptr);
    draw(commands, rect(0, 0, 1, 4, 1));
    end(commands, 1, 1, &counter.handle, &counter_offset);
    draw(commands, rect(1, 0, 2, 4, 2));
    begin(commands, 1, 1, &counter.handle, &counter_offset);
    draw(commands, rect(2, 0, 3, 4, 3) + rect(3, 0, 4, 4, 4));  // The second does not fit.
    end(commands, 1, 1, &counter.handle, &counter_offset);
    DEVICE_FUNCTION(device, vkCmdEndQueryIndexedEXT)(commands, pool, 0, 0);
  });
  EXPECT_EQ(counter.read(), (std::vector<u32>{99, 12 * sizeof(Corner)}));
  std::vector<u32> primitives(2);
  EXPECT_VK(vkGetQueryPoolResults(device, pool, 0, 1, 8, primitives.data(), 8, 0));
  EXPECT_EQ(primitives, (std::vector<u32>{4, 6}));

  const auto draw_captured = [&](u32 skipped_bytes) {
    return drawn_by({}, [&](VkCommandBuffer commands) {
      vkCmdBindVertexBuffers(commands, 0, 1, &captured.handle, &offset);
      DEVICE_FUNCTION(device, vkCmdDrawIndirectByteCountEXT)
      (commands, 1, 0, counter.handle, 4, skipped_bytes, sizeof(Corner));
    });
  };
  EXPECT_EQ(draw_captured(0), rows_of("5070"));
  EXPECT_EQ(draw_captured(6 * sizeof(Corner)), rows_of("5000"));
}

}  // namespace
}  // namespace weft::test

// A pointer that Vulkan says is ignored may hold anything, so each is followed only where it counts.
#include "vulkan/pipelines/pipeline_state.h"

#include <algorithm>

#include "base/fail.h"
#include "vulkan/drawing/dynamic_state.h"
#include "vulkan/drawing/render_pass.h"
#include "vulkan/structures.h"

#define WEFT_CHAINED(info, Name, TYPE) find_in_chain<VkPipeline##Name>((info).pNext, VK_STRUCTURE_TYPE_PIPELINE_##TYPE)

namespace weft::vulkan {
namespace {

std::span<const VkDynamicState> dynamic_states(const VkGraphicsPipelineCreateInfo& info) {
  if (!info.pDynamicState) return {};
  return {info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount};
}

bool tessellates(const VkGraphicsPipelineCreateInfo& info) {
  return std::any_of(info.pStages, info.pStages + info.stageCount, [](const VkPipelineShaderStageCreateInfo& stage) {
    return stage.stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
  });
}

struct Targets {
  bool has_colors = false;
  bool has_depth_or_stencil = false;
};

Targets targets_of(const VkGraphicsPipelineCreateInfo& info) {
  if (info.renderPass) {
    const Subpass& subpass = from(info.renderPass)->subpasses.at(info.subpass);
    return {std::ranges::any_of(subpass.colors, &AttachmentUse::is_used), subpass.depth_stencil.is_used()};
  }
  const auto* formats = WEFT_CHAINED(info, RenderingCreateInfo, RENDERING_CREATE_INFO);
  if (!formats) return {};
  const auto is_given = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
  return {std::ranges::any_of(std::span(formats->pColorAttachmentFormats, formats->colorAttachmentCount), is_given),
          is_given(formats->depthAttachmentFormat) || is_given(formats->stencilAttachmentFormat)};
}

graphics::StencilFace stencil_face(const VkStencilOpState& given) {
  graphics::StencilFace face{
      .compare_mask = given.compareMask, .write_mask = given.writeMask, .reference = given.reference};
  set_stencil_ops(face, given);
  return face;
}

}  // namespace

bool always_discards(const VkGraphicsPipelineCreateInfo& info) {
  return info.pRasterizationState && info.pRasterizationState->rasterizerDiscardEnable &&
         std::ranges::count(dynamic_states(info), VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) == 0;
}

PipelineState::PipelineState(const VkGraphicsPipelineCreateInfo& info) {
  std::ranges::copy(dynamic_states(info), std::back_inserter(dynamic_));
  has_dynamic_viewport_count_ = is_dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
  has_dynamic_write_enables_ = is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
  has_dynamic_viewports = is_dynamic(VK_DYNAMIC_STATE_VIEWPORT) || has_dynamic_viewport_count_;
  has_dynamic_scissors = is_dynamic(VK_DYNAMIC_STATE_SCISSOR) || is_dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
  has_dynamic_vertex_input = is_dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  has_dynamic_strides = is_dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE) || has_dynamic_vertex_input;
  has_dynamic_state = has_dynamic_write_enables_ || std::ranges::any_of(dynamic_, is_part_of_state);
  clips_unless_it_clamps_ = !is_dynamic(VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT);

  if (!has_dynamic_vertex_input && info.pVertexInputState) read_vertex_input(*info.pVertexInputState);
  if (const auto* assembly = info.pInputAssemblyState) {
    assign(fixed.state.assembly.topology, assembly->topology);
    fixed.state.assembly.restarts = assembly->primitiveRestartEnable;
  }
  if (tessellates(info) && info.pTessellationState) read_tessellation(*info.pTessellationState);
  if (info.pRasterizationState) read_rasterization(*info.pRasterizationState);
  if (!always_discards(info)) {
    const Targets targets = targets_of(info);
    if (info.pViewportState) read_viewports(*info.pViewportState);
    if (info.pMultisampleState) read_multisampling(*info.pMultisampleState);
    if (targets.has_depth_or_stencil && info.pDepthStencilState) read_depth_stencil(*info.pDepthStencilState);
    if (targets.has_colors && info.pColorBlendState) read_blending(*info.pColorBlendState);
  }
  derive(fixed.state, has_dynamic_write_enables_ ? ~0U : fixed.write_enables);
}

bool PipelineState::is_dynamic(VkDynamicState which) const { return std::ranges::count(dynamic_, which) > 0; }

bool PipelineState::decides_code() const { return std::ranges::none_of(dynamic_, is_compiled_in); }

graphics::State PipelineState::state(const FixedFunction& set) const {
  graphics::State joined = fixed.state;
  for (const VkDynamicState which : dynamic_) copy_state(which, set.state, joined);
  derive(joined, has_dynamic_write_enables_ ? set.write_enables : fixed.write_enables);
  return joined;
}

std::span<const graphics::Viewport> PipelineState::viewports(const FixedFunction& set) const {
  return std::span((has_dynamic_viewports ? set : fixed).viewports.viewports)
      .first((has_dynamic_viewport_count_ ? set : fixed).viewports.count);
}

void PipelineState::derive(graphics::State& state, u32 write_enables) const {
  if (clips_unless_it_clamps_) state.rasterization.clips_depth = !state.rasterization.clamps_depth;
  state.multisampling.shades_each_sample = least_shaded_fraction_ * static_cast<float>(state.multisampling.samples) > 1;
  for (u32 i = 0; i < graphics::kMaxColorTargets; ++i)
    if (!(write_enables >> i & 1)) state.blending.targets[i].write_mask = 0;
}

void PipelineState::read_vertex_input(const VkPipelineVertexInputStateCreateInfo& info) {
  for (const auto& binding : std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount))
    fixed.set_binding(binding, 1);
  for (const auto& attribute : std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount))
    fixed.set_attribute(attribute.location, attribute.binding, attribute.format, attribute.offset);
  if (const auto* more =
          WEFT_CHAINED(info, VertexInputDivisorStateCreateInfoEXT, VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT))
    for (const auto& given : std::span(more->pVertexBindingDivisors, more->vertexBindingDivisorCount))
      fixed.vertex_input.rates.at(given.binding).divisor = given.divisor;
}

void PipelineState::read_tessellation(const VkPipelineTessellationStateCreateInfo& info) {
  graphics::Assembly& own = fixed.state.assembly;
  own.patch_size = info.patchControlPoints;
  if (const auto* domain =
          WEFT_CHAINED(info, TessellationDomainOriginStateCreateInfo, TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO))
    own.domain_origin_is_lower_left = domain->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
}

void PipelineState::read_rasterization(const VkPipelineRasterizationStateCreateInfo& info) {
  graphics::Rasterization& own = fixed.state.rasterization;
  own.discards = info.rasterizerDiscardEnable;
  own.clamps_depth = info.depthClampEnable;
  assign(own.cull, info.cullMode);
  assign(own.front_face, info.frontFace);
  assign(own.polygon_mode, info.polygonMode);
  own.line_width = info.lineWidth;
  own.bias = {info.depthBiasEnable != 0, info.depthBiasConstantFactor, info.depthBiasClamp, info.depthBiasSlopeFactor};
  if (const auto* clip = WEFT_CHAINED(info, RasterizationDepthClipStateCreateInfoEXT,
                                      RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT)) {
    own.clips_depth = clip->depthClipEnable;
    clips_unless_it_clamps_ = false;
  }
  if (const auto* line =
          WEFT_CHAINED(info, RasterizationLineStateCreateInfoEXT, RASTERIZATION_LINE_STATE_CREATE_INFO_EXT)) {
    own.line_mode = line_mode_of(line->lineRasterizationMode);
    own.stipple = {line->stippledLineEnable != 0, line->lineStipplePattern, std::max(line->lineStippleFactor, 1U)};
  }
  if (const auto* stream =
          WEFT_CHAINED(info, RasterizationStateStreamCreateInfoEXT, RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT))
    own.stream = stream->rasterizationStream;
  if (const auto* provoking = WEFT_CHAINED(info, RasterizationProvokingVertexStateCreateInfoEXT,
                                           RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT))
    fixed.state.assembly.last_vertex_provokes =
        provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
}

void PipelineState::read_viewports(const VkPipelineViewportStateCreateInfo& info) {
  if (!has_dynamic_viewport_count_) fixed.viewports.count = std::clamp(info.viewportCount, 1U, graphics::kMaxViewports);
  if (!has_dynamic_viewports) fixed.set_viewports(0, {info.pViewports, info.viewportCount});
  if (!has_dynamic_scissors) fixed.set_scissors(0, {info.pScissors, info.scissorCount});
  if (const auto* range =
          WEFT_CHAINED(info, ViewportDepthClipControlCreateInfoEXT, VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT))
    fixed.state.rasterization.near_is_minus_one = range->negativeOneToOne;
}

void PipelineState::read_multisampling(const VkPipelineMultisampleStateCreateInfo& info) {
  graphics::Multisampling& own = fixed.state.multisampling;
  if (!is_dynamic(VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)) own.samples = checked_samples(info.rasterizationSamples);
  if (!is_dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT) && info.pSampleMask) own.sample_mask = *info.pSampleMask;
  own.alpha_to_coverage = info.alphaToCoverageEnable;
  own.alpha_to_one = info.alphaToOneEnable;
  if (info.sampleShadingEnable) least_shaded_fraction_ = info.minSampleShading;
}

void PipelineState::read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo& info) {
  graphics::DepthStencil& own = fixed.state.depth_stencil;
  own.tests_depth = info.depthTestEnable;
  own.writes_depth = info.depthWriteEnable;
  own.tests_bounds = info.depthBoundsTestEnable;
  own.tests_stencil = info.stencilTestEnable;
  assign(own.compare, info.depthCompareOp);
  own.min_bound = info.minDepthBounds;
  own.max_bound = info.maxDepthBounds;
  own.front = stencil_face(info.front);
  own.back = stencil_face(info.back);
}

void PipelineState::read_blending(const VkPipelineColorBlendStateCreateInfo& info) {
  graphics::Blending& own = fixed.state.blending;
  own.uses_logic_op = info.logicOpEnable;
  assign(own.logic_op, info.logicOp);
  std::ranges::copy(info.blendConstants, own.constants.begin());
  if (const auto* writes = WEFT_CHAINED(info, ColorWriteCreateInfoEXT, COLOR_WRITE_CREATE_INFO_EXT);
      writes && !has_dynamic_write_enables_)
    fixed.set_write_enables({writes->pColorWriteEnables, writes->attachmentCount});
  if (is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) && is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
      is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
    return;
  check_color_count(info.attachmentCount);
  for (u32 i = 0; i < info.attachmentCount; ++i) {
    own.targets[i].is_enabled = info.pAttachments[i].blendEnable;
    assign(own.targets[i].write_mask, info.pAttachments[i].colorWriteMask & 0xf);
    set_equations(own.targets[i], info.pAttachments[i]);
  }
}

}  // namespace weft::vulkan

#undef WEFT_CHAINED

// The commands that set dynamic state. They record nothing: the next draw takes what its pipeline leaves dynamic.
#include <algorithm>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

FixedFunction& change(VkCommandBuffer buffer, DrawState::Part part) { return from(buffer)->state.drawing.change(part); }
graphics::State& state_of(VkCommandBuffer buffer) { return change(buffer, DrawState::kState).state; }
graphics::Assembly& assembly(VkCommandBuffer buffer) { return state_of(buffer).assembly; }
graphics::Rasterization& rasterization(VkCommandBuffer buffer) { return state_of(buffer).rasterization; }
graphics::Multisampling& multisampling(VkCommandBuffer buffer) { return state_of(buffer).multisampling; }
graphics::DepthStencil& depth_stencil(VkCommandBuffer buffer) { return state_of(buffer).depth_stencil; }
graphics::Blending& blending(VkCommandBuffer buffer) { return state_of(buffer).blending; }

template <class Set>
void set_faces(VkCommandBuffer buffer, VkStencilFaceFlags faces, const Set& set) {
  if (faces & VK_STENCIL_FACE_FRONT_BIT) set(depth_stencil(buffer).front);
  if (faces & VK_STENCIL_FACE_BACK_BIT) set(depth_stencil(buffer).back);
}

std::span<graphics::TargetBlend> blend_targets(VkCommandBuffer buffer, u32 first, u32 count) {
  check_color_count(u64{first} + count);
  return std::span(blending(buffer).targets).subspan(first, count);
}

}  // namespace

// Vertex input and assembly.

void CmdSetVertexInputEXT(VkCommandBuffer buffer, u32 binding_count,
                          const VkVertexInputBindingDescription2EXT* bindings, u32 attribute_count,
                          const VkVertexInputAttributeDescription2EXT* attributes) {
  change(buffer, DrawState::kVertexBuffers);  // For the strides.
  FixedFunction& set = change(buffer, DrawState::kVertexInput);
  set.vertex_input = {};
  for (const auto& binding : std::span(bindings, binding_count))
    set.set_binding(binding, binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE ? binding.divisor : 1);
  for (const auto& attribute : std::span(attributes, attribute_count))
    set.set_attribute(attribute.location, attribute.binding, attribute.format, attribute.offset);
}

void CmdSetPrimitiveTopology(VkCommandBuffer buffer, VkPrimitiveTopology to) { assign(assembly(buffer).topology, to); }
void CmdSetPrimitiveRestartEnable(VkCommandBuffer buffer, VkBool32 on) { assembly(buffer).restarts = on; }
void CmdSetPatchControlPointsEXT(VkCommandBuffer buffer, u32 count) { assembly(buffer).patch_size = count; }

void CmdSetProvokingVertexModeEXT(VkCommandBuffer buffer, VkProvokingVertexModeEXT mode) {
  assembly(buffer).last_vertex_provokes = mode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
}

void CmdSetTessellationDomainOriginEXT(VkCommandBuffer buffer, VkTessellationDomainOrigin origin) {
  assembly(buffer).domain_origin_is_lower_left = origin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
}

// Viewports.

void CmdSetViewport(VkCommandBuffer buffer, u32 first, u32 count, const VkViewport* viewports) {
  change(buffer, DrawState::kViewports).set_viewports(first, {viewports, count});
}

void CmdSetScissor(VkCommandBuffer buffer, u32 first, u32 count, const VkRect2D* scissors) {
  change(buffer, DrawState::kViewports).set_scissors(first, {scissors, count});
}

void CmdSetViewportWithCount(VkCommandBuffer buffer, u32 count, const VkViewport* viewports) {
  CmdSetViewport(buffer, 0, count, viewports);
  change(buffer, DrawState::kViewports).viewports.count = std::max(count, 1U);
}

void CmdSetScissorWithCount(VkCommandBuffer buffer, u32 count, const VkRect2D* scissors) {
  CmdSetScissor(buffer, 0, count, scissors);
}

// Rasterisation.

void CmdSetRasterizerDiscardEnable(VkCommandBuffer buffer, VkBool32 on) { rasterization(buffer).discards = on; }
void CmdSetDepthClampEnableEXT(VkCommandBuffer buffer, VkBool32 on) { rasterization(buffer).clamps_depth = on; }
void CmdSetDepthClipEnableEXT(VkCommandBuffer buffer, VkBool32 on) { rasterization(buffer).clips_depth = on; }
void CmdSetCullMode(VkCommandBuffer buffer, VkCullModeFlags mode) { assign(rasterization(buffer).cull, mode); }
void CmdSetFrontFace(VkCommandBuffer buffer, VkFrontFace face) { assign(rasterization(buffer).front_face, face); }
void CmdSetPolygonModeEXT(VkCommandBuffer buffer, VkPolygonMode to) { assign(rasterization(buffer).polygon_mode, to); }
void CmdSetRasterizationStreamEXT(VkCommandBuffer buffer, u32 stream) { rasterization(buffer).stream = stream; }
void CmdSetLineWidth(VkCommandBuffer buffer, float width) { rasterization(buffer).line_width = width; }
void CmdSetLineStippleEnableEXT(VkCommandBuffer buffer, VkBool32 on) { rasterization(buffer).stipple.is_enabled = on; }
void CmdSetDepthBiasEnable(VkCommandBuffer buffer, VkBool32 on) { rasterization(buffer).bias.is_enabled = on; }

void CmdSetDepthClipNegativeOneToOneEXT(VkCommandBuffer buffer, VkBool32 on) {
  rasterization(buffer).near_is_minus_one = on;
}

void CmdSetLineRasterizationModeEXT(VkCommandBuffer buffer, VkLineRasterizationModeEXT mode) {
  rasterization(buffer).line_mode = line_mode_of(mode);
}

void CmdSetLineStippleEXT(VkCommandBuffer buffer, u32 factor, u16 pattern) {
  graphics::Stipple& stipple = rasterization(buffer).stipple;
  stipple = {stipple.is_enabled, pattern, std::max(factor, 1U)};
}

void CmdSetDepthBias(VkCommandBuffer buffer, float constant, float clamp, float slope) {
  graphics::DepthBias& bias = rasterization(buffer).bias;
  bias = {bias.is_enabled, constant, clamp, slope};
}

// Multisampling.

void CmdSetAlphaToCoverageEnableEXT(VkCommandBuffer buffer, VkBool32 on) {
  multisampling(buffer).alpha_to_coverage = on;
}
void CmdSetAlphaToOneEnableEXT(VkCommandBuffer buffer, VkBool32 on) { multisampling(buffer).alpha_to_one = on; }

void CmdSetRasterizationSamplesEXT(VkCommandBuffer buffer, VkSampleCountFlagBits samples) {
  multisampling(buffer).samples = checked_samples(samples);
}

void CmdSetSampleMaskEXT(VkCommandBuffer buffer, VkSampleCountFlagBits, const VkSampleMask* mask) {
  multisampling(buffer).sample_mask = mask ? *mask : ~0U;
}

// Depth and stencil.

void CmdSetDepthTestEnable(VkCommandBuffer buffer, VkBool32 on) { depth_stencil(buffer).tests_depth = on; }
void CmdSetDepthWriteEnable(VkCommandBuffer buffer, VkBool32 on) { depth_stencil(buffer).writes_depth = on; }
void CmdSetDepthCompareOp(VkCommandBuffer buffer, VkCompareOp op) { assign(depth_stencil(buffer).compare, op); }
void CmdSetDepthBoundsTestEnable(VkCommandBuffer buffer, VkBool32 on) { depth_stencil(buffer).tests_bounds = on; }
void CmdSetStencilTestEnable(VkCommandBuffer buffer, VkBool32 on) { depth_stencil(buffer).tests_stencil = on; }

void CmdSetDepthBounds(VkCommandBuffer buffer, float least, float most) {
  depth_stencil(buffer).min_bound = least;
  depth_stencil(buffer).max_bound = most;
}

void CmdSetStencilOp(VkCommandBuffer buffer, VkStencilFaceFlags faces, VkStencilOp on_fail, VkStencilOp on_pass,
                     VkStencilOp on_depth_fail, VkCompareOp compare) {
  set_faces(buffer, faces, [&](auto& face) { set_stencil_ops(face, {on_fail, on_pass, on_depth_fail, compare}); });
}

void CmdSetStencilCompareMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, u32 mask) {
  set_faces(buffer, faces, [&](auto& face) { face.compare_mask = mask; });
}

void CmdSetStencilWriteMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, u32 mask) {
  set_faces(buffer, faces, [&](auto& face) { face.write_mask = mask; });
}

void CmdSetStencilReference(VkCommandBuffer buffer, VkStencilFaceFlags faces, u32 reference) {
  set_faces(buffer, faces, [&](auto& face) { face.reference = reference; });
}

// Blending.

void CmdSetLogicOpEnableEXT(VkCommandBuffer buffer, VkBool32 on) { blending(buffer).uses_logic_op = on; }
void CmdSetLogicOpEXT(VkCommandBuffer buffer, VkLogicOp op) { assign(blending(buffer).logic_op, op); }

void CmdSetBlendConstants(VkCommandBuffer buffer, const float constants[4]) {
  std::copy_n(constants, 4, blending(buffer).constants.begin());
}

void CmdSetColorBlendEnableEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkBool32* enables) {
  for (graphics::TargetBlend& target : blend_targets(buffer, first, count)) target.is_enabled = *enables++;
}

void CmdSetColorBlendEquationEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkColorBlendEquationEXT* given) {
  for (graphics::TargetBlend& target : blend_targets(buffer, first, count)) set_equations(target, *given++);
}

void CmdSetColorWriteMaskEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkColorComponentFlags* masks) {
  for (graphics::TargetBlend& target : blend_targets(buffer, first, count)) assign(target.write_mask, *masks++ & 0xf);
}

void CmdSetColorWriteEnableEXT(VkCommandBuffer buffer, u32 count, const VkBool32* enables) {
  change(buffer, DrawState::kState).set_write_enables({enables, count});
}

}  // namespace weft::vulkan

#include "vulkan/drawing/fixed_function.h"

#include "base/fail.h"
#include "vulkan/images/image.h"

namespace weft::vulkan {
namespace {

void check_viewport_range(u32 first, size_t count) {
  if (first + count > graphics::kMaxViewports)
    fail_limit("viewport {} is past the limit of {} viewports", first + count - 1, graphics::kMaxViewports);
}

VkFormat words_format(u32 wide_components) {
  return wide_components == 1 ? VK_FORMAT_R32G32_UINT : VK_FORMAT_R32G32B32A32_UINT;
}

}  // namespace

void FixedFunction::set_viewports(u32 first, std::span<const VkViewport> given) {
  check_viewport_range(first, given.size());
  for (const VkViewport& one : given)
    viewports.viewports[first++] = {one.x, one.y, one.width, one.height, one.minDepth, one.maxDepth};
}

void FixedFunction::set_scissors(u32 first, std::span<const VkRect2D> given) {
  check_viewport_range(first, given.size());
  for (const VkRect2D& one : given) viewports.scissors[first++] = rect_of(one);
}

void FixedFunction::set_write_enables(std::span<const VkBool32> given) {
  write_enables = ~0U;
  for (u32 i = 0; i < given.size() && i < graphics::kMaxColorTargets; ++i)
    if (!given[i]) write_enables &= ~(1U << i);
}

void FixedFunction::set_attribute(u32 location, u32 binding, VkFormat format, u32 offset) {
  if (location >= stages::kMaxVertexAttributes || binding >= stages::kMaxVertexBuffers)
    fail_limit("location {} in binding {} is past the limit of {} vertex attributes in {} bindings", location, binding,
               stages::kMaxVertexAttributes, stages::kMaxVertexBuffers);
  // Nothing converts 64-bit components, so they are fetched as words, four to a location.
  if (const u32 count = wide_component_count(format); count != 0) {
    if (count > 2) set_attribute(location + 1, binding, words_format(count - 2), offset + 2 * sizeof(u64));
    format = words_format(count);
  }
  const image::Format& own = format_of(format);
  if (!own.is_for_vertices()) fail_unsupported("vertex attribute {} cannot have the format {}", location, own.name);
  vertex_input.attributes[location] = {&own, binding, offset};
  vertex_buffer_count = std::max(vertex_buffer_count, binding + 1);
}

u32 checked_samples(VkSampleCountFlagBits samples) {
  if (!stages::is_sample_count(samples))
    fail_unsupported("Weft draws with 1, 2, 4 or 8 samples, not {}", static_cast<u32>(samples));
  return samples;
}

void check_color_count(u64 count) {
  if (count > graphics::kMaxColorTargets)
    fail_limit("{} colour attachments are past the limit of {}", count, graphics::kMaxColorTargets);
}

graphics::Rect rect_of(const VkRect2D& rect) {
  return {rect.offset.x, rect.offset.y, rect.extent.width, rect.extent.height};
}

graphics::LineMode line_mode_of(VkLineRasterizationModeEXT mode) {
  return mode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT ? graphics::LineMode::Rectangular
                                                                   : static_cast<graphics::LineMode>(mode);
}

void set_stencil_ops(graphics::StencilFace& face, const VkStencilOpState& given) {
  assign(face.on_fail, given.failOp);
  assign(face.on_pass, given.passOp);
  assign(face.on_depth_fail, given.depthFailOp);
  assign(face.compare, given.compareOp);
}

}  // namespace weft::vulkan

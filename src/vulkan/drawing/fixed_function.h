// The state that a pipeline may either fix or leave to commands, and the translations that both ways share.
#pragma once

#include <span>

#include "graphics/state.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct FixedFunction {
  void set_viewports(u32 first, std::span<const VkViewport> given);
  void set_scissors(u32 first, std::span<const VkRect2D> given);
  void set_write_enables(std::span<const VkBool32> given);
  /// Of either version of Vulkan's structure.
  template <class Binding>
  void set_binding(const Binding& given, u32 divisor) {
    vertex_input.rates.at(given.binding) = {given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE, divisor};
    strides.at(given.binding) = given.stride;
  }
  void set_attribute(u32 location, u32 binding, VkFormat format, u32 offset);

  graphics::State state;
  graphics::Viewports viewports;
  graphics::VertexInput vertex_input;
  std::array<u32, stages::kMaxVertexBuffers> strides{};
  u32 vertex_buffer_count = 0;  ///< No attribute has named a later one.
  u32 write_enables = ~0U;      ///< A bit for each colour target.
};

/// For the enumerations of graphics/state.h, which have Vulkan's numbers.
template <class Own, class Given>
void assign(Own& own, Given given) {
  own = static_cast<Own>(given);
}

// Each refuses what is past the device's limits.
u32 checked_samples(VkSampleCountFlagBits samples);
void check_color_count(u64 count);

graphics::Rect rect_of(const VkRect2D& rect);
graphics::LineMode line_mode_of(VkLineRasterizationModeEXT mode);
void set_stencil_ops(graphics::StencilFace& face, const VkStencilOpState& given);

/// From a VkPipelineColorBlendAttachmentState or a VkColorBlendEquationEXT.
template <class Equations>
void set_equations(graphics::TargetBlend& target, const Equations& given) {
  assign(target.color.source, given.srcColorBlendFactor);
  assign(target.color.destination, given.dstColorBlendFactor);
  assign(target.color.op, given.colorBlendOp);
  assign(target.alpha.source, given.srcAlphaBlendFactor);
  assign(target.alpha.destination, given.dstAlphaBlendFactor);
  assign(target.alpha.op, given.alphaBlendOp);
}

}  // namespace weft::vulkan

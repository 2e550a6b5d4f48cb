// A graphics pipeline's fixed-function state, and how it joins what commands have set.
#pragma once

#include <vector>

#include "vulkan/drawing/fixed_function.h"

namespace weft::vulkan {

class PipelineState {
 public:
  explicit PipelineState(const VkGraphicsPipelineCreateInfo& info);

  /// Whether it fixes all that is compiled into its shaders.
  bool decides_code() const;

  // What a draw has, given what commands have set.
  graphics::State state(const FixedFunction& set) const;
  std::span<const graphics::Viewport> viewports(const FixedFunction& set) const;

  FixedFunction fixed;  ///< Where nothing of a part is dynamic, draws point at that part.
  bool has_dynamic_state = false;
  bool has_dynamic_viewports = false;
  bool has_dynamic_scissors = false;
  bool has_dynamic_vertex_input = false;
  bool has_dynamic_strides = false;

 private:
  bool is_dynamic(VkDynamicState which) const;
  void read_vertex_input(const VkPipelineVertexInputStateCreateInfo& info);
  void read_tessellation(const VkPipelineTessellationStateCreateInfo& info);
  void read_rasterization(const VkPipelineRasterizationStateCreateInfo& info);
  void read_viewports(const VkPipelineViewportStateCreateInfo& info);
  void read_multisampling(const VkPipelineMultisampleStateCreateInfo& info);
  void read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo& info);
  void read_blending(const VkPipelineColorBlendStateCreateInfo& info);
  /// Fills in what follows from the rest.
  void derive(graphics::State& state, u32 write_enables) const;

  std::vector<VkDynamicState> dynamic_;
  bool has_dynamic_viewport_count_ = false;
  bool has_dynamic_write_enables_ = false;
  bool clips_unless_it_clamps_ = true;
  float least_shaded_fraction_ = 0;  ///< Of a pixel's samples.
};

/// Whether nothing that the pipeline draws can be rasterised.
bool always_discards(const VkGraphicsPipelineCreateInfo& info);

}  // namespace weft::vulkan

#pragma once

#include <array>
#include <optional>

#include "graphics/pipeline.h"
#include "vulkan/descriptors/bindings.h"
#include "vulkan/pipelines/pipeline_state.h"
#include "vulkan/pipelines/shader.h"

namespace weft::vulkan {

class GraphicsPipeline {
 public:
  static std::vector<Shader> shaders_of(const Device& device, const VkGraphicsPipelineCreateInfo& info);
  GraphicsPipeline(const Device& device, const VkGraphicsPipelineCreateInfo& info, std::span<const Shader> shaders);

  const PipelineState state;
  const graphics::Pipeline linked;
  std::array<std::optional<Slots>, ir::kStageCount> slots;  ///< Of the stages that it has.
};

}  // namespace weft::vulkan

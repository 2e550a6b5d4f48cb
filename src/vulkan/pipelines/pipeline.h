#pragma once

#include <memory>

#include "vulkan/pipelines/compute_pipeline.h"
#include "vulkan/pipelines/graphics_pipeline.h"

namespace weft::vulkan {

/// One or the other.
struct Pipeline {
  explicit Pipeline(std::unique_ptr<const ComputePipeline> compiled) : for_dispatches(std::move(compiled)) {}
  explicit Pipeline(std::unique_ptr<const GraphicsPipeline> compiled) : for_draws(std::move(compiled)) {}

  /// What the program's name for it is kept under, since that is all that a dispatch or a draw has.
  const void* named_part() const {
    return for_draws ? static_cast<const void*>(&for_draws->linked) : for_dispatches.get();
  }
  const std::string& shader_names() const {
    return for_draws ? for_draws->linked.shader_names : for_dispatches->shader_name;
  }

  std::unique_ptr<const ComputePipeline> for_dispatches;
  std::unique_ptr<const GraphicsPipeline> for_draws;
};

}  // namespace weft::vulkan

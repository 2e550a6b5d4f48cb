// All that decides what a pipeline computes, gathered from its create info.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "opt/options.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct ShaderModule {
  std::vector<u32> words;
};

/// Lives no longer than the call that makes the pipeline.
struct Shader {
  Shader(const Device& device, const VkComputePipelineCreateInfo& info);

  ir::Module read() const;
  /// For logs and dumps, and the same in every run: a hash of the module, then one of all the rest.
  std::string name() const;

  std::span<const u32> words;
  std::string entry_point;
  bool is_checked;
  opt::Options options;
};

}  // namespace weft::vulkan

// All that decides what one stage of a pipeline computes, gathered from its create info.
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
  Shader(const Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_chain);

  ir::Module read() const;
  /// The same, and counting its lines if that was asked for.
  ir::Module read_to_run(const Device& device) const;
  /// For logs and dumps, and the same in every run: a hash of the module, then one of all the rest.
  std::string name() const;
  /// Bytes that no shader that compiles to other code has.
  std::string identity() const;

  std::string_view stage_name() const;

  std::span<const u32> words;
  ir::Stage stage;
  std::string entry_point;
  bool is_checked;
  opt::Options options;
};

/// As the log has them.
std::string names_of(std::span<const Shader> shaders);

}  // namespace weft::vulkan

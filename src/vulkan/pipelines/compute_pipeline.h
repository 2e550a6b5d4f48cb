#pragma once

#include "runtime/kernel.h"
#include "vulkan/descriptors/bindings.h"
#include "vulkan/pipelines/shader.h"

namespace weft::vulkan {

class ComputePipeline {
 public:
  static std::vector<Shader> shaders_of(const Device& device, const VkComputePipelineCreateInfo& info);
  ComputePipeline(const Device& device, const VkComputePipelineCreateInfo& info, std::span<const Shader> shaders);

  void dispatch(const abi::Launch& launch, runtime::Pool& pool) const;
  /// Only for a shader without loops: with them, the last dispatch's time says nothing sure of the next one's.
  runtime::Estimate estimate(const abi::Launch& launch) const;
  u64 invocations(const abi::Launch& launch) const;

  const Slots slots;
  const std::string shader_name;  ///< Empty unless it may be shown.

 private:
  ComputePipeline(const Device& device, const Shader& shader, ir::Module module, const PipelineLayout& layout);
  void run(const abi::Launch& launch, runtime::Pool& pool) const;

  const Device& device_;
  const bool has_loops_;
  const runtime::Kernel kernel_;
};

}  // namespace weft::vulkan

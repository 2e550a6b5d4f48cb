#include "vulkan/pipelines/compute_pipeline.h"

#include "runtime/usage.h"
#include "vulkan/device/device.h"
#include "vulkan/log.h"
#include "vulkan/pipelines/profile.h"

namespace weft::vulkan {
namespace {

bool has_loops(const ir::Module& module) {
  for (const ir::Function& function : module.functions)
    for (u32 i = 0; i < function.region_count(); ++i)
      if (function[ir::Region(i)].loop_depth > 0) return true;
  return false;
}

u64 group_count(const abi::Launch& launch) {
  return u64{launch.group_count[0]} * launch.group_count[1] * launch.group_count[2];
}

}  // namespace

std::vector<Shader> ComputePipeline::shaders_of(const Device& device, const VkComputePipelineCreateInfo& info) {
  return {Shader(device, info.stage, info.pNext)};
}

ComputePipeline::ComputePipeline(const Device& device, const VkComputePipelineCreateInfo& info,
                                 std::span<const Shader> shaders)
    : ComputePipeline(device, shaders[0], shaders[0].read_to_run(device), *from(info.layout)) {}

ComputePipeline::ComputePipeline(const Device& device, const Shader& shader, ir::Module module,
                                 const PipelineLayout& layout)
    : slots(device, module, layout),
      shader_name(device.debugging.shows_names() ? shader.name() : ""),
      device_(device),
      has_loops_(has_loops(module)),
      kernel_(std::move(module), shader.options, device.settings.engine) {}

void ComputePipeline::dispatch(const abi::Launch& launch, runtime::Pool& pool) const {
  runtime::note_usage(runtime::Usage::Ran);
  if (!slots.lack_a_buffer(launch.bindings)) return run(launch, pool);
  const Slots::Padded padded = slots.pad(launch.bindings, "dispatch");
  abi::Launch mended = launch;
  mended.bindings = padded.bindings.data();
  run(mended, pool);
}

void ComputePipeline::run(const abi::Launch& launch, runtime::Pool& pool) const {
  if (shader_name.empty()) return void(kernel_.dispatch(launch, pool));
  const std::string name = device_.private_data.name_of(this);
  const auto addressable =
      device_.settings.checks() ? device_.addressable.ranges() : std::vector<std::span<std::byte>>();
  const runtime::Clock::time_point start = runtime::Clock::now();
  runtime::Reports reports = kernel_.dispatch(launch, pool, addressable, device_.debugging.written());
  const runtime::Clock::duration time = runtime::Clock::now() - start;
  if (logs(LogLevel::Times)) times_of(shader_name, name, kernel_.local_size()).add(group_count(launch), time);
  for (check::Report& report : reports) {
    report.shader = "shader " + shader_name;
    report.pipeline = name;
  }
  device_.debugging.publish(std::move(reports));
}

runtime::Estimate ComputePipeline::estimate(const abi::Launch& launch) const {
  return has_loops_ ? runtime::kUnknownTime : kernel_.estimate(launch.group_count);
}

u64 ComputePipeline::invocations(const abi::Launch& launch) const {
  return group_count(launch) * kernel_.interface().invocation_count();
}

}  // namespace weft::vulkan

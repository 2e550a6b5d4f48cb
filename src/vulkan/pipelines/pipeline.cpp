// Making pipelines of either kind. Those of one call are compiled side by side, and then given their handles in order,
// on the calling thread, since only it may use the program's allocator.
#include "vulkan/pipelines/pipeline.h"

#include <chrono>

#include "base/float_mode.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"
#include "vulkan/pipelines/dump.h"

namespace weft::vulkan {
namespace {

template <class Info>
VkFlags64 creation_flags(const Info& info) {
  const auto* wide = find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
  return wide ? wide->flags : info.flags;
}

void give_feedback(const void* chain, std::chrono::nanoseconds time) {
  const auto* wanted = find_in_chain<VkPipelineCreationFeedbackCreateInfo>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!wanted) return;
  const VkPipelineCreationFeedback feedback{VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, static_cast<u64>(time.count())};
  *wanted->pPipelineCreationFeedback = feedback;
  std::fill_n(wanted->pPipelineStageCreationFeedbacks, wanted->pipelineStageCreationFeedbackCount, feedback);
}

template <class Kind>
struct Compiled {
  VkResult result = VK_SUCCESS;
  std::unique_ptr<const Kind> pipeline;
};

template <class Kind, class Info>
Compiled<Kind> compile_pipeline(const Device& device, const Info& info, std::string_view call) try {
  if (creation_flags(info) & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
    return {VK_PIPELINE_COMPILE_REQUIRED};
  const FloatMode mode;
  const std::vector<Shader> shaders = Kind::shaders_of(device, info);
  if (const std::string& folder = device.settings.dump_folder; !folder.empty())
    for (const Shader& shader : shaders) dump(shader, folder);
  const runtime::Clock::time_point start = runtime::Clock::now();
  auto pipeline = std::make_unique<const Kind>(device, info, shaders);
  const std::chrono::nanoseconds time = runtime::Clock::now() - start;
  give_feedback(info.pNext, time);
  if (logs(LogLevel::Pipelines))
    log(LogLevel::Pipelines, "compiled {} in {:.2f} ms", names_of(shaders), static_cast<double>(time.count()) / 1e6);
  return {VK_SUCCESS, std::move(pipeline)};
} catch (...) {
  return {report_failure(call)};
}

template <class Kind>
VkResult give_handle(VkDevice device, Compiled<Kind>& compiled, const VkAllocationCallbacks* callbacks, VkPipeline* out,
                     std::string_view call) try {
  return compiled.pipeline ? create<Pipeline>(device, callbacks, out, std::move(compiled.pipeline)) : compiled.result;
} catch (...) {
  return report_failure(call);
}

template <class Kind, class Info>
VkResult create_pipelines(VkDevice device, std::span<const Info> infos, const VkAllocationCallbacks* callbacks,
                          VkPipeline* out, std::string_view call) {
  std::fill_n(out, infos.size(), VK_NULL_HANDLE);
  std::vector<Compiled<Kind>> compiled(infos.size());
  const auto compile = [&](u64 first, u64 end) {
    for (u64 i = first; i < end; ++i) compiled[i] = compile_pipeline<Kind>(*from(device), infos[i], call);
  };
  static runtime::Cost cost;
  infos.size() == 1 ? compile(0, 1) : from(device)->scheduler.pool().for_each(infos.size(), cost, compile);

  VkResult worst = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    const VkResult result = give_handle(device, compiled[i], callbacks, &out[i], call);
    if (result == VK_SUCCESS) continue;
    if (worst >= VK_SUCCESS) worst = result;
    if (creation_flags(infos[i]) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
  }
  return worst;
}

}  // namespace

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache, u32 count, const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* callbacks, VkPipeline* out) {
  return create_pipelines<ComputePipeline>(device, std::span(infos, count), callbacks, out, "vkCreateComputePipelines");
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache, u32 count, const VkGraphicsPipelineCreateInfo* infos,
                                 const VkAllocationCallbacks* callbacks, VkPipeline* out) {
  return create_pipelines<GraphicsPipeline>(device, std::span(infos, count), callbacks, out,
                                            "vkCreateGraphicsPipelines");
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* callbacks) {
  if (pipeline) from(device)->private_data.forget(from(pipeline)->named_part());
  destroy(device, pipeline, callbacks);
}

}  // namespace weft::vulkan

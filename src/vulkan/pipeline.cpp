#include "vulkan/pipeline.h"

#include "check/checker.h"
#include "runtime/float_mode.h"
#include "vulkan/descriptor_layout.h"
#include "vulkan/device.h"
#include "vulkan/dump.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

std::vector<Pipeline::Slot> find_slots(const ir::Module& module, const PipelineLayout& layout) {
  std::vector<Pipeline::Slot> slots;
  for (const ir::VariableId id : module.variables.ids()) {
    const ir::Variable& variable = module.variables[id];
    if (!has_descriptor(variable.storage)) continue;
    const BindingLayout* binding =
        variable.set < layout.sets.size() ? layout.sets[variable.set]->find(variable.binding) : nullptr;
    if (!binding)
      fail_invalid("the shader uses '{}' at set {}, binding {}, which the pipeline's layout lacks", variable.name,
                   variable.set, variable.binding);
    const bool is_dynamic = binding->is_dynamic();
    slots.push_back(
        {id, variable.set, is_dynamic ? binding->first_dynamic : binding->first, binding->count, is_dynamic});
  }
  return slots;
}

bool has_loops(const ir::Module& module) {
  for (const ir::Function& function : module.functions)
    for (u32 i = 0; i < function.region_count(); ++i)
      if (function[ir::Region(i)].loop_depth > 0) return true;
  return false;
}

u64 group_count(const abi::Launch& launch) {
  return u64{launch.group_count[0]} * launch.group_count[1] * launch.group_count[2];
}

void give_feedback(const VkComputePipelineCreateInfo& info, std::chrono::nanoseconds time) {
  const auto* wanted = find_in_chain<VkPipelineCreationFeedbackCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (!wanted) return;
  const VkPipelineCreationFeedback feedback{VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, static_cast<u64>(time.count())};
  *wanted->pPipelineCreationFeedback = feedback;
  std::fill_n(wanted->pPipelineStageCreationFeedbacks, wanted->pipelineStageCreationFeedbackCount, feedback);
}

VkResult create_pipeline(VkDevice device, const VkComputePipelineCreateInfo& info,
                         const VkAllocationCallbacks* callbacks, VkPipeline* out) try {
  if (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) return VK_PIPELINE_COMPILE_REQUIRED;
  const runtime::FloatMode mode;
  const Shader shader(*from(device), info);
  if (const std::string& folder = from(device)->settings.dump_folder; !folder.empty()) dump(shader, folder);
  const runtime::Clock::time_point start = runtime::Clock::now();
  create<Pipeline>(device, callbacks, out, *from(device), shader, shader.read(), *from(info.layout));
  const std::chrono::nanoseconds time = runtime::Clock::now() - start;
  give_feedback(info, time);
  if (logs(LogLevel::Pipelines))
    log(LogLevel::Pipelines, "compiled {} in {:.2f} ms", shader.name(), static_cast<double>(time.count()) / 1e6);
  return VK_SUCCESS;
} catch (...) {
  return report_failure("vkCreateComputePipelines");
}

}  // namespace

Pipeline::Pipeline(const Device& device, const Shader& shader, ir::Module module, const PipelineLayout& layout)
    : slots(find_slots(module, layout)),
      device_(device),
      name_(shader.is_checked || logs(LogLevel::Times) ? shader.name() : ""),
      has_loops_(has_loops(module)),
      kernel_(std::move(module), shader.options, device.settings.engine),
      times_(logs(LogLevel::Times) ? &times_of(name_, kernel_.local_size()) : nullptr) {}

void Pipeline::dispatch(const abi::Launch& launch, runtime::Pool& pool) const {
  const runtime::Clock::time_point start = times_ ? runtime::Clock::now() : runtime::Clock::time_point();
  const auto addressable =
      device_.settings.checks() ? device_.addressable.ranges() : std::vector<std::span<std::byte>>();
  runtime::Reports reports = kernel_.dispatch(launch, pool, addressable);
  if (!reports.empty()) check::publish(std::move(reports), "shader " + name_);
  if (times_) times_->add(group_count(launch), runtime::Clock::now() - start);
}

runtime::Estimate Pipeline::estimate(const abi::Launch& launch) const {
  return has_loops_ ? runtime::kUnknownTime : kernel_.estimate(launch.group_count);
}

u64 Pipeline::invocations(const abi::Launch& launch) const {
  return group_count(launch) * kernel_.interface().invocation_count();
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache, u32 count, const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* callbacks, VkPipeline* out) {
  std::fill_n(out, count, VK_NULL_HANDLE);
  VkResult worst = VK_SUCCESS;
  for (u32 i = 0; i < count; ++i) {
    const VkResult result = create_pipeline(device, infos[i], callbacks, &out[i]);
    if (result == VK_SUCCESS) continue;
    if (worst >= VK_SUCCESS) worst = result;
    if (infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) break;
  }
  return worst;
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* callbacks) {
  destroy(device, pipeline, callbacks);
}

}  // namespace weft::vulkan

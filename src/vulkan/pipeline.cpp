#include "vulkan/pipeline.h"

#include "check/checker.h"
#include "runtime/float_mode.h"
#include "vulkan/descriptor_layout.h"
#include "vulkan/device.h"
#include "vulkan/dump.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"
#include "vulkan/null_buffer.h"

namespace weft::vulkan {
namespace {

std::vector<Pipeline::Slot> find_slots(const Device& device, const ir::Module& module, const PipelineLayout& layout) {
  std::vector<Pipeline::Slot> slots;
  for (const ir::VariableId id : module.variables.ids()) {
    const ir::Variable& variable = module.variables[id];
    if (!has_descriptor(variable.storage)) continue;
    const BindingLayout* binding =
        variable.set < layout.sets.size() ? layout.sets[variable.set]->find(variable.binding) : nullptr;
    if (!binding)
      fail_invalid("the shader uses '{}' at set {}, binding {}, which the pipeline's layout lacks", variable.name,
                   variable.set, variable.binding);
    slots.push_back({.variable = id,
                     .set = variable.set,
                     .first = binding->is_dynamic() ? binding->first_dynamic : binding->first,
                     .count = binding->count,
                     .is_dynamic = binding->is_dynamic(),
                     .pads_null_buffers = binding->pads_null_buffers,
                     .needs_buffers = variable.storage != ir::Storage::Resource && !binding->pads_null_buffers &&
                                      !device.features.robustness2.nullDescriptor});
  }
  return slots;
}

bool lacks_a_buffer(const Pipeline::Slot& slot, const abi::Launch& launch) {
  const abi::Binding& binding = launch.bindings[slot.variable.index];
  return slot.needs_buffers && std::any_of(binding.descriptors, binding.descriptors + binding.count,
                                           [](const abi::Descriptor& descriptor) { return !descriptor.data; });
}

bool lacks_any_buffer(std::span<const Pipeline::Slot> slots, const abi::Launch& launch) {
  return std::any_of(slots.begin(), slots.end(),
                     [&](const Pipeline::Slot& slot) { return lacks_a_buffer(slot, launch); });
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
    : slots(find_slots(device, module, layout)),
      device_(device),
      name_(shader.is_checked || logs(LogLevel::Times) ? shader.name() : ""),
      has_loops_(has_loops(module)),
      kernel_(std::move(module), shader.options, device.settings.engine),
      times_(logs(LogLevel::Times) ? &times_of(name_, kernel_.local_size()) : nullptr) {}

void Pipeline::dispatch(const abi::Launch& launch, runtime::Pool& pool) const {
  lacks_any_buffer(slots, launch) ? run_padded(launch, pool) : run(launch, pool);
}

// The program is at fault, but it may never touch the buffer, and then it works on every GPU.
void Pipeline::run_padded(abi::Launch launch, runtime::Pool& pool) const {
  const bool warns = !has_warned_.test_and_set();
  std::vector<abi::Binding> bindings(launch.bindings, launch.bindings + binding_count());
  std::vector<std::vector<abi::Descriptor>> copies(bindings.size());
  for (const Slot& slot : slots) {
    if (!lacks_a_buffer(slot, launch)) continue;
    const ir::Variable& variable = kernel_.interface().variables[slot.variable];
    if (warns)
      log(LogLevel::Faults,
          "a dispatch has no buffer at set {}, binding {}, so what its shader reads there is undefined", variable.set,
          variable.binding);
    abi::Binding& binding = bindings[slot.variable.index];
    std::vector<abi::Descriptor>& copy = copies[slot.variable.index];
    copy.assign(binding.descriptors, binding.descriptors + binding.count);
    pad_null_buffers(copy);
    binding.descriptors = copy.data();
  }
  launch.bindings = bindings.data();
  if (lacks_any_buffer(slots, launch))
    fail_invalid("a dispatch lacks a buffer, and the system has no room for a stand-in");
  run(launch, pool);
}

void Pipeline::run(const abi::Launch& launch, runtime::Pool& pool) const {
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

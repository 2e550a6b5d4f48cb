// Binding state, and the dispatches that use it.
#include <cstring>

#include "vulkan/buffer.h"
#include "vulkan/command_buffer.h"
#include "vulkan/descriptor_set.h"
#include "vulkan/descriptor_update.h"
#include "vulkan/entry_points.h"
#include "vulkan/null_buffer.h"
#include "vulkan/pipeline.h"

namespace weft::vulkan {
namespace {

class Dispatch final : public Command {
 public:
  Dispatch(const Pipeline& pipeline, const abi::Launch& launch, const std::byte* indirect)
      : pipeline_(pipeline), indirect_(indirect), launch_(launch) {}

  void run(Execution& execution) const override {
    if (!indirect_) return run(launch_, execution);
    abi::Launch launch = launch_;
    std::memcpy(launch.group_count.data(), indirect_, sizeof launch.group_count);
    run(launch, execution);
  }

  runtime::Estimate estimate() const override {
    return indirect_ ? runtime::kUnknownTime : pipeline_.estimate(launch_);
  }

 private:
  void run(const abi::Launch& launch, Execution& execution) const {
    pipeline_.dispatch(launch, execution.pool);
    execution.invocations += pipeline_.invocations(launch);
  }

  const Pipeline& pipeline_;
  const std::byte* indirect_;  ///< The group counts, where a buffer has them.
  abi::Launch launch_;
};

/// A binding of variable count may have fewer descriptors than its layout does. With none, it has a null one.
abi::Binding binding_of(const Pipeline::Slot& slot, CommandBuffer& buffer) {
  const BoundSet& set = buffer.state.sets[slot.set];
  const std::span<const abi::Descriptor> all = slot.is_dynamic ? set.dynamic : set.descriptors;
  if (slot.first < all.size() && slot.count > 0)
    return {&all[slot.first], static_cast<u32>(std::min<size_t>(slot.count, all.size() - slot.first))};
  const auto null = buffer.keep_new<abi::Descriptor>(1);
  if (slot.pads_null_buffers) pad_null_buffers(null);
  return {null.data(), 1};
}

void record_dispatch(CommandBuffer& buffer, const std::array<u32, 3>& first, const std::array<u32, 3>& count,
                     const std::byte* indirect = nullptr) {
  if (!buffer.state.pipeline) fail_invalid("no pipeline is bound");
  const Pipeline& pipeline = *buffer.state.pipeline;
  const auto bindings = buffer.keep_new<abi::Binding>(pipeline.binding_count());
  for (const Pipeline::Slot& slot : pipeline.slots) bindings[slot.variable.index] = binding_of(slot, buffer);
  const abi::Launch launch{
      .bindings = bindings.data(), .group_count = count, .first_group = first, .push = buffer.state.push};
  buffer.add<Dispatch>(pipeline, launch, indirect);
}

BoundSet bind_set(CommandBuffer& buffer, const DescriptorSet& set, std::span<const u32>& dynamic_offsets) {
  const SetLayout& layout = *set.layout;
  if (layout.dynamic_count == 0) return {set.descriptors};
  if (dynamic_offsets.size() < layout.dynamic_count)
    fail_invalid("there are fewer dynamic offsets than dynamic buffers");
  const auto dynamic = buffer.keep_new<abi::Descriptor>(layout.dynamic_count);
  for (const BindingLayout& binding : layout.bindings) {
    for (u32 i = 0; binding.is_dynamic() && i < binding.count; ++i) {
      abi::Descriptor& moved = dynamic[binding.first_dynamic + i] = set.descriptors[binding.first + i];
      if (moved.size > 0) moved.data += dynamic_offsets[binding.first_dynamic + i];
    }
  }
  dynamic_offsets = dynamic_offsets.subspan(layout.dynamic_count);
  return {set.descriptors, dynamic};
}

/// A new copy of what has been pushed, since earlier dispatches still point at the old one.
SetContents start_push(CommandBuffer& buffer, VkPipelineLayout pipeline_layout, u32 index) {
  const SetLayout& layout = *from(pipeline_layout)->sets.at(index);
  BoundSet& bound = buffer.state.sets[index];
  const auto descriptors = bound.is_pushed && bound.descriptors.size() == layout.descriptor_count
                               ? buffer.keep(bound.descriptors.data(), bound.descriptors.size())
                               : buffer.keep_new<abi::Descriptor>(layout.descriptor_count);
  layout.initialise(descriptors);
  bound = {.descriptors = descriptors, .is_pushed = true};
  return {layout, descriptors};
}

}  // namespace

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipeline pipeline) {
  from(buffer)->state.pipeline = from(pipeline);
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout, u32 first, u32 count,
                           const VkDescriptorSet* sets, u32 offset_count, const u32* offsets) {
  if (u64{first} + count > kMaxBoundSets)
    fail_limit("set {} is past the limit of {} sets", first + count - 1, kMaxBoundSets);
  std::span dynamic_offsets(offsets, offset_count);
  for (u32 i = 0; i < count; ++i)
    from(buffer)->state.sets[first + i] =
        sets[i] ? bind_set(*from(buffer), *from(sets[i]), dynamic_offsets) : BoundSet();
}

void CmdPushDescriptorSetKHR(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout layout, u32 index, u32 count,
                             const VkWriteDescriptorSet* writes) {
  const SetContents set = start_push(*from(buffer), layout, index);
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) write_descriptors(set, write);
}

void CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer buffer, VkDescriptorUpdateTemplate update,
                                         VkPipelineLayout layout, u32 index, const void* data) {
  write_descriptors(start_push(*from(buffer), layout, index), *from(update), data);
}

void CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags stages, u32 offset, u32 size,
                      const void* values) {
  if (u64{offset} + size > abi::kMaxPushBytes)
    fail_limit("{} bytes at offset {} are past the limit of {} bytes of push constants", size, offset,
               abi::kMaxPushBytes);
  if (stages & VK_SHADER_STAGE_COMPUTE_BIT) std::memcpy(from(buffer)->state.push.data() + offset, values, size);
}

void CmdDispatch(VkCommandBuffer buffer, u32 x, u32 y, u32 z) { record_dispatch(*from(buffer), {}, {x, y, z}); }

void CmdDispatchBase(VkCommandBuffer buffer, u32 first_x, u32 first_y, u32 first_z, u32 x, u32 y, u32 z) {
  record_dispatch(*from(buffer), {first_x, first_y, first_z}, {x, y, z});
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  record_dispatch(*from(buffer), {}, {}, from(counts)->data + offset);
}

}  // namespace weft::vulkan

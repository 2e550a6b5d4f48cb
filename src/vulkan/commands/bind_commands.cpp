// Binding pipelines, descriptors and push constants.
#include <cstring>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/descriptors/descriptor_set.h"
#include "vulkan/descriptors/descriptor_update.h"
#include "vulkan/entry_points.h"
#include "vulkan/pipelines/pipeline.h"

namespace weft::vulkan {
namespace {

BoundSet bind_set(Arena& arena, const DescriptorSet& set, std::span<const u32>& dynamic_offsets) {
  const SetLayout& layout = *set.layout;
  if (layout.dynamic_count == 0) return {set.descriptors};
  if (dynamic_offsets.size() < layout.dynamic_count)
    fail_invalid("there are fewer dynamic offsets than dynamic buffers");
  const auto dynamic = arena.keep_new<abi::Descriptor>(layout.dynamic_count);
  for (const BindingLayout& binding : layout.bindings) {
    for (u32 i = 0; binding.is_dynamic() && i < binding.count; ++i) {
      abi::Descriptor& moved = dynamic[binding.first_dynamic + i] = set.descriptors[binding.first + i];
      if (moved.size > 0) moved.data += dynamic_offsets[binding.first_dynamic + i];
    }
  }
  dynamic_offsets = dynamic_offsets.subspan(layout.dynamic_count);
  return {set.descriptors, dynamic};
}

/// A new copy of what has been pushed, since earlier commands still point at the old one.
SetContents start_push(CommandBuffer& buffer, VkPipelineBindPoint which, VkPipelineLayout pipeline_layout, u32 index) {
  const SetLayout& layout = *from(pipeline_layout)->sets.at(index);
  BindPoint& point = buffer.state.bind_point(which);
  BoundSet& bound = point.sets[index];
  const auto descriptors = bound.is_pushed && bound.descriptors.size() == layout.descriptor_count
                               ? buffer.arena.keep(bound.descriptors.data(), bound.descriptors.size())
                               : buffer.arena.keep_new<abi::Descriptor>(layout.descriptor_count);
  layout.initialise(descriptors);
  bound = {.descriptors = descriptors, .is_pushed = true};
  point.changed_sets |= 1U << index;
  return {layout, descriptors};
}

}  // namespace

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint which, VkPipeline pipeline) {
  if (!pipeline) fail_invalid("the pipeline is null, as one is that could not be made");
  if (which == VK_PIPELINE_BIND_POINT_COMPUTE) {
    from(buffer)->state.compute_pipeline = from(pipeline)->for_dispatches.get();
  } else {
    from(buffer)->state.drawing.bind(from(pipeline)->for_draws.get());
  }
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint which, VkPipelineLayout, u32 first, u32 count,
                           const VkDescriptorSet* sets, u32 offset_count, const u32* offsets) {
  if (u64{first} + count > kMaxBoundSets)
    fail_limit("set {} is past the limit of {} sets", first + count - 1, kMaxBoundSets);
  BindPoint& point = from(buffer)->state.bind_point(which);
  std::span dynamic_offsets(offsets, offset_count);
  for (u32 i = 0; i < count; ++i) {
    const BoundSet set = sets[i] ? bind_set(from(buffer)->arena, *from(sets[i]), dynamic_offsets) : BoundSet();
    const BoundSet before = std::exchange(point.sets[first + i], set);
    if (set.descriptors.data() != before.descriptors.data() || !set.dynamic.empty())
      point.changed_sets |= 1U << (first + i);
  }
}

void CmdPushDescriptorSetKHR(VkCommandBuffer buffer, VkPipelineBindPoint which, VkPipelineLayout layout, u32 index,
                             u32 count, const VkWriteDescriptorSet* writes) {
  const SetContents set = start_push(*from(buffer), which, layout, index);
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) write_descriptors(set, write);
}

void CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer buffer, VkDescriptorUpdateTemplate update,
                                         VkPipelineLayout layout, u32 index, const void* data) {
  write_descriptors(start_push(*from(buffer), from(update)->bind_point, layout, index), *from(update), data);
}

void CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags stages, u32 offset, u32 size,
                      const void* values) {
  if (u64{offset} + size > abi::kMaxPushBytes)
    fail_limit("{} bytes at offset {} are past the limit of {} bytes of push constants", size, offset,
               abi::kMaxPushBytes);
  const auto push_to = [&](BindPoint& point) {
    std::memcpy(point.push.data() + offset, values, size);
    point.has_push_changed = true;
  };
  if (stages & VK_SHADER_STAGE_COMPUTE_BIT) push_to(from(buffer)->state.for_dispatches);
  if (stages & VK_SHADER_STAGE_ALL_GRAPHICS) push_to(from(buffer)->state.for_draws);
}

}  // namespace weft::vulkan

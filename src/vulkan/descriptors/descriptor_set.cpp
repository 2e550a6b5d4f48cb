#include "vulkan/descriptors/descriptor_set.h"

#include "vulkan/children.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

/// Sets come from the heap, so a pool never fragments and only counts them.
struct DescriptorPool {
  DescriptorPool(Device& device, const VkAllocationCallbacks* callbacks, u32 most)
      : sets(device, callbacks), max_sets(most) {}
  Children<DescriptorSet> sets;
  u32 max_sets;
};

DescriptorSet::DescriptorSet(std::shared_ptr<const SetLayout> its_layout, u32 variable_count)
    : layout(std::move(its_layout)), inline_data(layout->inline_bytes) {
  const BindingLayout* last = layout->bindings.empty() ? nullptr : &layout->bindings.back();
  const bool is_cut_short = last && last->has_variable_count && !last->is_inline();
  descriptors.resize(is_cut_short ? last->first + variable_count : layout->descriptor_count);
  layout->initialise(descriptors);
  for (const BindingLayout& binding : layout->bindings) {
    if (binding.inline_bytes == 0) continue;
    descriptors[binding.first].data = &inline_data[binding.inline_offset];
    descriptors[binding.first].size = binding.has_variable_count ? variable_count : binding.inline_bytes;
  }
}

VkResult CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo* info,
                              const VkAllocationCallbacks* callbacks, VkDescriptorPool* out) {
  return create<DescriptorPool>(device, callbacks, out, *from(device), callbacks, info->maxSets);
}

void DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool, const VkAllocationCallbacks* callbacks) {
  destroy(device, pool, callbacks);
}

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  from(pool)->sets.clear();
  return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* out) {
  DescriptorPool& pool = *from(info->descriptorPool);
  const auto* counts = find_in_chain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  pool.sets.add_all(std::span(out, info->descriptorSetCount), [&](u32 i) {
    if (pool.sets.size() == pool.max_sets) fail(VK_ERROR_OUT_OF_POOL_MEMORY, "the pool has its {} sets", pool.max_sets);
    const u32 variable_count = counts && counts->descriptorSetCount > 0 ? counts->pDescriptorCounts[i] : 0;
    return pool.sets.add(from(info->pSetLayouts[i])->layout, variable_count);
  });
  return VK_SUCCESS;
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, u32 count, const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) from(pool)->sets.remove(from(set));
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

#include "vulkan/descriptors/descriptor_layout.h"

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image_view.h"
#include "vulkan/memory/null_buffer.h"

namespace weft::vulkan {
namespace {

BindingLayout describe_binding(const VkDescriptorSetLayoutCreateInfo& info, u32 index) {
  const VkDescriptorSetLayoutBinding& given = info.pBindings[index];
  BindingLayout binding{.number = given.binding, .type = given.descriptorType, .count = given.descriptorCount};
  if (binding.is_inline()) {
    binding.inline_bytes = given.descriptorCount;
    binding.count = std::min(given.descriptorCount, 1U);
  }
  const auto* more = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  const VkDescriptorBindingFlags flags = more && more->bindingCount > 0 ? more->pBindingFlags[index] : 0;
  binding.has_variable_count = flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  binding.pads_null_buffers = binding.is_buffer() && (flags & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  const bool has_samplers =
      binding.type == VK_DESCRIPTOR_TYPE_SAMPLER || binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (!has_samplers || !given.pImmutableSamplers) return binding;
  // Null ones are not allowed, but some programs give them, and then write the real ones.
  const std::span samplers(given.pImmutableSamplers, binding.count);
  if (std::find(samplers.begin(), samplers.end(), VK_NULL_HANDLE) != samplers.end()) return binding;
  for (VkSampler sampler : samplers) binding.immutable_samplers.push_back(from(sampler)->descriptor.get());
  return binding;
}

struct Totals {
  u64 descriptors = 0;
  u32 largest_block = 0;
  u32 room_to_vary = 0;  ///< The largest count that a binding of variable count could have.

  explicit Totals(const VkDescriptorSetLayoutCreateInfo& info) {
    BindingLayout varying;
    for (u32 i = 0; i < info.bindingCount; ++i) {
      const BindingLayout binding = describe_binding(info, i);
      descriptors += binding.count;
      largest_block = std::max(largest_block, binding.inline_bytes);
      if (binding.has_variable_count) varying = binding;
    }
    if (!varying.has_variable_count) return;
    const u64 others = std::min<u64>(descriptors - varying.count, kMaxSetDescriptors);
    room_to_vary = varying.is_inline() ? kMaxInlineBlockBytes : kMaxSetDescriptors - others;
  }

  bool fit() const { return descriptors <= kMaxSetDescriptors && largest_block <= kMaxInlineBlockBytes; }
};

}  // namespace

SetLayout::SetLayout(const VkDescriptorSetLayoutCreateInfo& info) {
  for (u32 i = 0; i < info.bindingCount; ++i) bindings.push_back(describe_binding(info, i));
  std::sort(bindings.begin(), bindings.end(), [](const auto& a, const auto& b) { return a.number < b.number; });
  for (BindingLayout& binding : bindings) {
    binding.first = std::exchange(descriptor_count, descriptor_count + binding.count);
    binding.inline_offset = std::exchange(inline_bytes, inline_bytes + binding.inline_bytes);
    if (binding.is_dynamic()) binding.first_dynamic = std::exchange(dynamic_count, dynamic_count + binding.count);
  }
}

const BindingLayout* SetLayout::find(u32 number) const {
  const auto found = std::partition_point(bindings.begin(), bindings.end(),
                                          [&](const BindingLayout& binding) { return binding.number < number; });
  return found != bindings.end() && found->number == number ? &*found : nullptr;
}

void SetLayout::initialise(std::span<abi::Descriptor> descriptors) const {
  for (const BindingLayout& binding : bindings) {
    const auto own =
        descriptors.subspan(binding.first, std::min<size_t>(binding.count, descriptors.size() - binding.first));
    for (size_t i = 0; i < std::min(own.size(), binding.immutable_samplers.size()); ++i)
      own[i].sampler = binding.immutable_samplers[i];
    if (binding.pads_null_buffers) pad_null_buffers(own);
  }
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* out) {
  const Totals totals(*info);
  out->supported = totals.fit();
  if (auto* variable = find_in_chain<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
          out->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT))
    variable->maxVariableDescriptorCount = totals.room_to_vary;
}

VkResult CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo* info,
                                   const VkAllocationCallbacks* callbacks, VkDescriptorSetLayout* out) {
  if (!Totals(*info).fit())
    fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "a set is past the limit of {} descriptors, or of {} bytes in an inline block",
         kMaxSetDescriptors, kMaxInlineBlockBytes);
  return create<DescriptorSetLayout>(device, callbacks, out, std::make_shared<const SetLayout>(*info));
}

void DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout, const VkAllocationCallbacks* callbacks) {
  destroy(device, layout, callbacks);
}

VkResult CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo* info,
                              const VkAllocationCallbacks* callbacks, VkPipelineLayout* out) {
  if (info->setLayoutCount > kMaxBoundSets)
    fail_limit("{} descriptor sets are past the limit of {}", info->setLayoutCount, kMaxBoundSets);
  PipelineLayout layout;
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout.sets.push_back(from(set)->layout);
  return create<PipelineLayout>(device, callbacks, out, std::move(layout));
}

void DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout, const VkAllocationCallbacks* callbacks) {
  destroy(device, layout, callbacks);
}

}  // namespace weft::vulkan

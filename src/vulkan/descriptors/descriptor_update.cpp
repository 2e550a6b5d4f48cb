#include "vulkan/descriptors/descriptor_update.h"

#include <cstring>

#include "image/image.h"
#include "vulkan/descriptors/descriptor_set.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image_view.h"
#include "vulkan/memory/buffer.h"
#include "vulkan/memory/null_buffer.h"

namespace weft::vulkan {

namespace {

SetContents contents_of(VkDescriptorSet handle) {
  DescriptorSet& set = *from(handle);
  return {*set.layout, set.descriptors, set.inline_data};
}

/// Some elements of a binding, and perhaps of those after it. The elements of an inline block are bytes.
struct Elements {
  Elements(const SetContents& set, u32 number, u32 first, u32 count) : binding(set.layout.find(number)) {
    if (!binding) fail_invalid("the descriptor set has no binding {}", number);
    const u64 start = u64{first} + (binding->is_inline() ? binding->inline_offset : binding->first);
    if (start + count > (binding->is_inline() ? set.inline_data.size() : set.descriptors.size()))
      fail_invalid("{} elements from element {} of binding {} run past the end of the set", count, first, number);
    if (binding->is_inline()) {
      bytes = set.inline_data.subspan(start, count);
    } else {
      descriptors = set.descriptors.subspan(start, count);
    }
  }

  const BindingLayout* binding;
  std::span<abi::Descriptor> descriptors;
  std::span<std::byte> bytes;
};

/// A template's data need not be aligned.
template <class T>
T read_info(const std::byte* data) {
  T info;
  std::memcpy(&info, data, sizeof info);  // NOLINT(bugprone-sizeof-expression): T may be a handle.
  return info;
}

void write_buffer(abi::Descriptor& descriptor, const VkDescriptorBufferInfo& info) {
  const bool has_memory = info.buffer && from(info.buffer)->data;
  const auto range = has_memory ? from(info.buffer)->range(info.offset, info.range) : std::span<std::byte>();
  descriptor.data = range.data();
  descriptor.size = static_cast<u32>(range.size());
}

template <class View>
void write_view(abi::Descriptor& descriptor, View view) {
  descriptor.image = view ? from(view)->descriptor.get() : &abi::kNullImage;
}

void write_sampler(abi::Descriptor& descriptor, const BindingLayout& binding, VkSampler sampler) {
  if (binding.immutable_samplers.empty())
    descriptor.sampler = sampler ? from(sampler)->descriptor.get() : &abi::kDefaultSampler;
}

/// The fields of `info` that the type does not use may hold anything.
void write_descriptor(abi::Descriptor& descriptor, const BindingLayout& binding, VkDescriptorType type,
                      const std::byte* info) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
      return write_sampler(descriptor, binding, read_info<VkDescriptorImageInfo>(info).sampler);
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      write_sampler(descriptor, binding, read_info<VkDescriptorImageInfo>(info).sampler);
      [[fallthrough]];
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      return write_view(descriptor, read_info<VkDescriptorImageInfo>(info).imageView);
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return write_view(descriptor, read_info<VkBufferView>(info));
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      return write_buffer(descriptor, read_info<VkDescriptorBufferInfo>(info));
    default: fail_unsupported("Weft has no descriptors of type {}", static_cast<int>(type));
  }
}

void write_entry(const SetContents& set, const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  const Elements target(set, entry.dstBinding, entry.dstArrayElement, entry.descriptorCount);
  const std::byte* info = static_cast<const std::byte*>(data) + entry.offset;
  std::copy_n(info, target.bytes.size(), target.bytes.data());
  for (size_t i = 0; i < target.descriptors.size(); ++i)
    write_descriptor(target.descriptors[i], *target.binding, entry.descriptorType, info + i * entry.stride);
  if (target.binding->pads_null_buffers) pad_null_buffers(target.descriptors);
}

/// The array that a write of this type takes its descriptors from, and its stride.
std::pair<const void*, size_t> infos_of(const VkWriteDescriptorSet& write) {
  if (write.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    constexpr auto kType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK;
    return {find_in_chain<VkWriteDescriptorSetInlineUniformBlock>(write.pNext, kType)->pData, 1};
  }
  if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
      write.descriptorType == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
    return {write.pImageInfo, sizeof(VkDescriptorImageInfo)};
  if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) return {write.pTexelBufferView, sizeof(u64)};
  return {write.pBufferInfo, sizeof(VkDescriptorBufferInfo)};
}

void copy_descriptors(const VkCopyDescriptorSet& copy) {
  const Elements source(contents_of(copy.srcSet), copy.srcBinding, copy.srcArrayElement, copy.descriptorCount);
  const Elements target(contents_of(copy.dstSet), copy.dstBinding, copy.dstArrayElement, copy.descriptorCount);
  if (source.binding->is_inline() != target.binding->is_inline())
    fail_invalid("binding {} and binding {} have different types", copy.srcBinding, copy.dstBinding);
  std::copy(source.bytes.begin(), source.bytes.end(), target.bytes.begin());
  for (size_t i = 0; i < target.descriptors.size(); ++i) {
    const abi::Sampler* own_sampler = std::exchange(target.descriptors[i], source.descriptors[i]).sampler;
    if (!target.binding->immutable_samplers.empty()) target.descriptors[i].sampler = own_sampler;
  }
  if (target.binding->pads_null_buffers) pad_null_buffers(target.descriptors);
}

}  // namespace

void write_descriptors(const SetContents& set, const VkWriteDescriptorSet& write) {
  const auto [infos, stride] = infos_of(write);
  write_entry(set, {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0, stride},
              infos);
}

void write_descriptors(const SetContents& set, const DescriptorUpdateTemplate& update, const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : update.entries) write_entry(set, entry, data);
}

void UpdateDescriptorSets(VkDevice, u32 write_count, const VkWriteDescriptorSet* writes, u32 copy_count,
                          const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count))
    write_descriptors(contents_of(write.dstSet), write);
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) copy_descriptors(copy);
}

VkResult CreateDescriptorUpdateTemplate(VkDevice device, const VkDescriptorUpdateTemplateCreateInfo* info,
                                        const VkAllocationCallbacks* callbacks, VkDescriptorUpdateTemplate* out) {
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  return create<DescriptorUpdateTemplate>(device, callbacks, out, std::vector(entries.begin(), entries.end()),
                                          info->pipelineBindPoint);
}

void DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate update,
                                     const VkAllocationCallbacks* callbacks) {
  destroy(device, update, callbacks);
}

void UpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate update,
                                     const void* data) {
  write_descriptors(contents_of(set), *from(update), data);
}

}  // namespace weft::vulkan

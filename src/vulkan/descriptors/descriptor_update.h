// Writes descriptors, for sets and for pushes alike.
#pragma once

#include "vulkan/descriptors/descriptor_layout.h"

namespace weft::vulkan {

struct DescriptorUpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point;  ///< For pushes.
};

struct SetContents {
  const SetLayout& layout;
  std::span<abi::Descriptor> descriptors;
  std::span<std::byte> inline_data;
};

void write_descriptors(const SetContents& set, const VkWriteDescriptorSet& write);
void write_descriptors(const SetContents& set, const DescriptorUpdateTemplate& update, const void* data);

}  // namespace weft::vulkan

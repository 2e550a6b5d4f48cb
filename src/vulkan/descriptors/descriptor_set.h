#pragma once

#include "vulkan/descriptors/descriptor_layout.h"

namespace weft::vulkan {

struct DescriptorSet {
  /// `variable_count` is for the last binding, if its count is variable.
  DescriptorSet(std::shared_ptr<const SetLayout> its_layout, u32 variable_count);

  const std::shared_ptr<const SetLayout> layout;
  std::vector<abi::Descriptor> descriptors;
  std::vector<std::byte> inline_data;
};

}  // namespace weft::vulkan

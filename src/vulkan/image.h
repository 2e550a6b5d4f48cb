// Both tilings have the one layout of ir::Image.
#pragma once

#include "ir/image.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct Image : ir::Image {
  explicit Image(const VkImageCreateInfo& info);

  /// The count that `range` gives, or all that remain.
  u32 level_count(const VkImageSubresourceRange& range) const;
  u32 layer_count(u32 first, u32 count) const;

  u32 samples;
  bool is_volume;
};

/// Fails for one that is not in the table.
const ir::Format& format_of(VkFormat format);

}  // namespace weft::vulkan

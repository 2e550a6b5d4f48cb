// An image's planes, which lie one after another in its memory. All are rows of texels. With optimal tiling the rows
// may be padded, and there may be planes that only sampling reads.
#pragma once

#include "image/image.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct Image {
  explicit Image(const VkImageCreateInfo& info);

  u64 memory_bytes() const { return starts_.back(); }
  u64 start_of(VkImageAspectFlags aspects) const { return starts_[&plane(aspects) == &stencil ? 1 : 0]; }
  /// With linear tiling, the first level starts at `memory` and its rows have no gaps.
  void bind(std::byte* memory);

  /// What copies and attachments reach. Of depth and stencil together, that of depth.
  const image::Image& plane(VkImageAspectFlags aspects) const;
  /// What a view in the format `as` reads, with the format that its texels then have. Where it sees compressed blocks
  /// as texels, the result still has the blocks' format.
  image::Image viewed(const image::Format& as, VkImageAspectFlags aspects) const;
  /// None where the image lacks the aspect. A volume's slices stand as its layers.
  image::Surface surface(VkImageAspectFlagBits aspect, u32 level = 0, u32 first_layer = 0, u32 count = 1) const;
  VkImageAspectFlags aspects() const;

  /// The count that `range` gives, or all that remain.
  u32 level_count(const VkImageSubresourceRange& range) const;
  u32 layer_count(u32 first_layer, u32 count) const;

  const image::Format* format;
  u32 samples;
  bool is_volume;
  image::Image first;    ///< Colours, compressed blocks, depth, or stencil where that is all.
  image::Image stencil;  ///< Has no format unless the image has depth too.

  /// What views in the format `as` sample in place of `first`. Transfers keep it up to date.
  struct Decoded {
    const image::Format* as = nullptr;
    image::Image texels;
  };
  /// The second is for compressed blocks that may be viewed both as signed and as unsigned.
  std::array<Decoded, 2> decoded;

 private:
  std::array<u64, 5> starts_{};  // of `first`, `stencil` and each of `decoded`; then the end
};

/// Fails for one that is not in the table.
const image::Format& format_of(VkFormat format);

/// How many components of 64 bits a format has. Only vertex attributes may have any.
constexpr u32 wide_component_count(VkFormat format) {
  constexpr u32 kEncodings = 3;  // Unsigned, signed and floating.
  if (format < VK_FORMAT_R64_UINT || format > VK_FORMAT_R64G64B64A64_SFLOAT) return 0;
  return 1 + (format - VK_FORMAT_R64_UINT) / kEncodings;
}

}  // namespace weft::vulkan

#include "vulkan/image_view.h"

#include "vulkan/buffer.h"
#include "vulkan/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/image.h"

namespace weft::vulkan {
namespace {

ir::Swizzles swizzles_of(const VkComponentMapping& mapping) {
  const std::array given{mapping.r, mapping.g, mapping.b, mapping.a};
  ir::Swizzles swizzles = ir::kNoSwizzle;
  for (u32 i = 0; i < 4; ++i) {
    if (given[i] == VK_COMPONENT_SWIZZLE_ZERO) swizzles[i] = ir::Swizzle::Zero;
    if (given[i] == VK_COMPONENT_SWIZZLE_ONE) swizzles[i] = ir::Swizzle::One;
    if (given[i] >= VK_COMPONENT_SWIZZLE_R) swizzles[i] = static_cast<ir::Swizzle>(given[i] - VK_COMPONENT_SWIZZLE_R);
  }
  return swizzles;
}

abi::ImageView view_of(const Image& image, const VkImageViewCreateInfo& info) {
  const VkImageSubresourceRange& range = info.subresourceRange;
  if (!image.is_volume || info.viewType == VK_IMAGE_VIEW_TYPE_3D)
    return image.view(range.baseMipLevel, image.level_count(range), range.baseArrayLayer,
                      image.layer_count(range.baseArrayLayer, range.layerCount));
  // One level's slices stand as layers.
  const auto [width, height, depth] = image.level_extent(range.baseMipLevel);
  const ir::Image slices{image.format, {width, height, 1}, 1, depth, image.texel(range.baseMipLevel, 0)};
  return slices.view(0, 1, range.baseArrayLayer, std::min(range.layerCount, depth - range.baseArrayLayer));
}

}  // namespace

VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkImageView* out) {
  abi::ImageView view = view_of(*from(info->image), *info);
  view.texel = texel_layout(format_of(info->format), swizzles_of(info->components));
  return create<ImageView>(device, callbacks, out, from(device)->views.keep(view));
}

void DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks* callbacks) {
  destroy(device, view, callbacks);
}

VkResult CreateBufferView(VkDevice device, const VkBufferViewCreateInfo* info, const VkAllocationCallbacks* callbacks,
                          VkBufferView* out) {
  const ir::Format& format = format_of(info->format);
  const std::span<std::byte> bytes = from(info->buffer)->range(info->offset, info->range);
  const u32 count = bytes.size() / format.bytes;
  abi::ImageView view = ir::Image{.format = &format, .data = bytes.data()}.view();
  view.extent[0] = count;  // Unlike an image's, it may be zero.
  return create<BufferView>(device, callbacks, out, from(device)->views.keep(view));
}

void DestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks* callbacks) {
  destroy(device, view, callbacks);
}

VkResult CreateSampler(VkDevice device, const VkSamplerCreateInfo* info, const VkAllocationCallbacks* callbacks,
                       VkSampler* out) {
  const auto wrap = [](VkSamplerAddressMode mode) { return static_cast<abi::Wrap>(mode); };
  const abi::Sampler sampler{
      .magnify = static_cast<abi::Filter>(info->magFilter),
      .minify = static_cast<abi::Filter>(info->minFilter),
      .mipmap = static_cast<abi::Filter>(info->mipmapMode),
      .wrap = {wrap(info->addressModeU), wrap(info->addressModeV), wrap(info->addressModeW)},
      .border = static_cast<abi::Border>(info->borderColor / 2),  // Each colour comes as floats and as integers.
      .compare = static_cast<abi::Compare>(info->compareOp),
      .is_unnormalized = info->unnormalizedCoordinates,
      .lod_bias = info->mipLodBias,
      .min_lod = info->minLod,
      .max_lod = info->maxLod};
  return create<Sampler>(device, callbacks, out, from(device)->views.keep(sampler));
}

void DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks* callbacks) {
  destroy(device, sampler, callbacks);
}

}  // namespace weft::vulkan

#include "vulkan/images/image_view.h"

#include <algorithm>
#include <bit>

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image.h"
#include "vulkan/memory/buffer.h"

namespace weft::vulkan {
namespace {

image::Swizzles swizzles_of(const VkComponentMapping& mapping) {
  const std::array given{mapping.r, mapping.g, mapping.b, mapping.a};
  image::Swizzles swizzles = image::kNoSwizzle;
  for (u32 i = 0; i < 4; ++i) {
    if (given[i] == VK_COMPONENT_SWIZZLE_ZERO) swizzles[i] = image::Swizzle::Zero;
    if (given[i] == VK_COMPONENT_SWIZZLE_ONE) swizzles[i] = image::Swizzle::One;
    if (given[i] >= VK_COMPONENT_SWIZZLE_R)
      swizzles[i] = static_cast<image::Swizzle>(given[i] - VK_COMPONENT_SWIZZLE_R);
  }
  return swizzles;
}

VkImageSubresourceRange counted_range(const Image& image, const VkImageViewCreateInfo& info) {
  VkImageSubresourceRange range = info.subresourceRange;
  const bool is_sliced = image.is_volume && info.viewType != VK_IMAGE_VIEW_TYPE_3D;
  const u32 layers = is_sliced ? image.first.level_extent(range.baseMipLevel)[2] : image.first.layers;
  range.levelCount = image.level_count(range);
  range.layerCount = std::min(range.layerCount, layers - range.baseArrayLayer);
  return range;
}

abi::ImageView descriptor_of(const Image& image, const VkImageViewCreateInfo& info,
                             const VkImageSubresourceRange& range) {
  const image::Format& named = format_of(info.format);
  const image::Image plane = image.viewed(named, range.aspectMask);
  abi::ImageView view = image.is_volume && info.viewType != VK_IMAGE_VIEW_TYPE_3D
                            ? plane.slice_view(range.baseMipLevel, range.baseArrayLayer, range.layerCount)
                            : plane.view(range.baseMipLevel, range.levelCount, range.baseArrayLayer, range.layerCount);
  image::Swizzles swizzles = swizzles_of(info.components);
  // Its decoded plane has an alpha, but a border must not.
  if (named.compression == image::Compression::Bc1 || named.compression == image::Compression::Etc2 ||
      named.compression == image::Compression::Bc6 || named.compression == image::Compression::Bc6Signed)
    std::ranges::replace(swizzles, image::Swizzle::A, image::Swizzle::One);
  view.texel = texel_layout(plane.format->is_compressed() ? named : *plane.format, swizzles, plane.margin);
  return view;
}

abi::Sampler sampler_of(const VkSamplerCreateInfo& info) {
  const auto wrap = [](VkSamplerAddressMode mode) { return static_cast<abi::Wrap>(mode); };
  abi::Sampler sampler{.magnify = static_cast<abi::Filter>(info.magFilter),
                       .minify = static_cast<abi::Filter>(info.minFilter),
                       .mipmap = static_cast<abi::Filter>(info.mipmapMode),
                       .wrap = {wrap(info.addressModeU), wrap(info.addressModeV), wrap(info.addressModeW)},
                       .is_unnormalized = info.unnormalizedCoordinates != VK_FALSE,
                       .is_seamless = (info.flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT) == 0,
                       .lod_bias = info.mipLodBias,
                       .min_lod = info.minLod,
                       .max_lod = info.maxLod};
  // The fields that a sampler does not use may hold anything.
  if (info.compareEnable) sampler.compare = static_cast<abi::Compare>(info.compareOp);
  if (info.anisotropyEnable && info.maxAnisotropy > 1)
    sampler.anisotropy = std::min<float>(info.maxAnisotropy, abi::kMaxAnisotropy);
  if (const auto* reduction = find_in_chain<VkSamplerReductionModeCreateInfo>(
          info.pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO))
    sampler.reduction = static_cast<abi::Reduction>(reduction->reductionMode);
  if (std::ranges::count(sampler.wrap, abi::Wrap::ClampToBorder) == 0) return sampler;

  // Each of the fixed colours comes as floats and as integers.
  sampler.border = static_cast<abi::Border>(std::min<u32>(info.borderColor / 2, static_cast<u32>(abi::Border::Custom)));
  if (const auto* custom = find_in_chain<VkSamplerCustomBorderColorCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT))
    sampler.border_color = std::bit_cast<image::Texel>(custom->customBorderColor);
  return sampler;
}

}  // namespace

image::Surface ImageView::surface(VkImageAspectFlagBits aspect) const {
  image::Surface part = image->surface(aspect, range.baseMipLevel, range.baseArrayLayer, range.layerCount);
  if (part && aspect == VK_IMAGE_ASPECT_COLOR_BIT) part.format = format;
  return part;
}

VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkImageView* out) {
  const Image& image = *from(info->image);
  const VkImageSubresourceRange range = counted_range(image, *info);
  return create<ImageView>(device, callbacks, out, &image, &format_of(info->format), range,
                           from(device)->views.keep(descriptor_of(image, *info, range)));
}

void DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks* callbacks) {
  destroy(device, view, callbacks);
}

VkResult CreateBufferView(VkDevice device, const VkBufferViewCreateInfo* info, const VkAllocationCallbacks* callbacks,
                          VkBufferView* out) {
  const image::Format& format = format_of(info->format);
  const std::span<std::byte> bytes = from(info->buffer)->range(info->offset, info->range);
  const u32 count = bytes.size() / format.bytes;
  abi::ImageView view = image::Image{.format = &format, .data = bytes.data()}.view();
  view.extent[0] = count;  // Unlike an image's, it may be zero.
  return create<BufferView>(device, callbacks, out, from(device)->views.keep(view));
}

void DestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks* callbacks) {
  destroy(device, view, callbacks);
}

VkResult CreateSampler(VkDevice device, const VkSamplerCreateInfo* info, const VkAllocationCallbacks* callbacks,
                       VkSampler* out) {
  return create<Sampler>(device, callbacks, out, from(device)->views.keep(sampler_of(*info)));
}

void DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks* callbacks) {
  destroy(device, sampler, callbacks);
}

}  // namespace weft::vulkan

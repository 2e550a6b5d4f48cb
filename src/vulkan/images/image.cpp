#include "vulkan/images/image.h"

#include <algorithm>

#include "image/decoded.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/memory.h"
#include "vulkan/present/swapchain.h"

namespace weft::vulkan {
namespace {

using Aspect = image::Format::Aspect;

constexpr u64 kCacheLineBytes = 64;
/// Rows that are a multiple of this apart share too few of a cache's sets, so a column of texels evicts itself.
constexpr u64 kCrowdedPitch = 1024;
/// Linear light takes twice the room of its codes again. Larger images do without.
constexpr u64 kMaxLinearLightBytes = 16 << 20;

/// Pads the plane if that helps, and gives the room to keep for it. Vulkan has it that a larger image never needs less.
u64 lay_out(image::Image& plane, abi::Margin margin) {
  constexpr u32 kMarginBytes = 16;  // Rows stay aligned for vectors.
  if (plane.format->is_compressed()) return plane.bytes();
  const u64 row_bytes = u64{plane.extent[0]} * plane.format->bytes;
  image::Image tight = plane;
  tight.margin = margin;
  if (margin == abi::Margin::Repeating) tight.row_padding = kMarginBytes / plane.format->bytes;
  image::Image roomy = tight;
  if (row_bytes >= kCrowdedPitch) roomy.row_padding = kCacheLineBytes / plane.format->bytes;
  if (roomy.bytes() > abi::kMaxImageBytes) return std::max(plane.bytes(), abi::kMaxImageBytes);
  plane = row_bytes % kCrowdedPitch == 0 ? roomy : tight;
  return roomy.bytes();
}

/// Whether nothing but this image's own commands and views can see its memory.
bool has_private_layout(const VkImageCreateInfo& info) {
  const auto* external =
      find_in_chain<VkExternalMemoryImageCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
  const auto* presented =
      find_in_chain<VkImageSwapchainCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
  return info.tiling == VK_IMAGE_TILING_OPTIMAL && (info.flags & VK_IMAGE_CREATE_ALIAS_BIT) == 0 &&
         !(external && external->handleTypes != 0) && !(presented && presented->swapchain);
}

/// Only transfers can keep a decoded plane or a margin up to date.
bool is_only_sampled_and_copied(const VkImageCreateInfo& info) {
  constexpr VkImageUsageFlags kTransfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  return (info.usage & ~kTransfers) == VK_IMAGE_USAGE_SAMPLED_BIT && info.samples == 1;
}

abi::Margin margin_for(const VkImageCreateInfo& info, const image::Format& format) {
  if (info.imageType != VK_IMAGE_TYPE_2D || info.samples != 1) return abi::Margin::None;
  return is_only_sampled_and_copied(info) && format.aspect == Aspect::Color ? abi::Margin::Repeating
                                                                            : abi::Margin::Readable;
}

bool may_keep_linear_light(const VkImageCreateInfo& info, const image::Format& format) {
  // The codes of compressed blocks would be kept nowhere else.
  if (format.is_compressed() && (info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0) return false;
  return has_linear_light(format) && is_only_sampled_and_copied(info);
}

/// The other format that the image's blocks may be viewed in, if that decodes them differently.
const image::Format* signed_twin(const VkImageCreateInfo& info, const image::Format& format) {
  if ((info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) == 0) return nullptr;
  // Each compressed format's twin is next to it, and the first of the two has an odd number.
  const image::Format& twin =
      *image::find_vulkan_format(format.vulkan % 2 == 1 ? format.vulkan + 1 : format.vulkan - 1);
  if (format.encoding == image::Encoding::Srgb || twin.encoding == image::Encoding::Srgb) return nullptr;
  const auto* list =
      find_in_chain<VkImageFormatListCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO);
  const bool is_left_out = list && list->viewFormatCount != 0 &&
                           std::count(list->pViewFormats, list->pViewFormats + list->viewFormatCount, twin.vulkan) == 0;
  return is_left_out ? nullptr : &twin;
}

}  // namespace

const image::Format& format_of(VkFormat format) {
  const image::Format* found = image::find_vulkan_format(format);
  if (!found) fail(VK_ERROR_FORMAT_NOT_SUPPORTED, "VkFormat {} is not supported", static_cast<u32>(format));
  return *found;
}

Image::Image(const VkImageCreateInfo& info)
    : format(&format_of(info.format)), samples(info.samples), is_volume(info.imageType == VK_IMAGE_TYPE_3D) {
  if (format->is_for_buffers) fail(VK_ERROR_FORMAT_NOT_SUPPORTED, "no image can have the format {}", format->name);
  first = {format->plane(format->aspect),
           {info.extent.width, info.extent.height, info.extent.depth * samples},
           info.mipLevels,
           info.arrayLayers};
  const bool is_private = has_private_layout(info);
  std::array<u64, 4> rooms{};
  const auto add = [&](u32 number, image::Image& plane, const image::Format& held) {
    plane = {&held, first.extent, first.levels, first.layers};
    rooms[number] = is_private ? lay_out(plane, margin_for(info, *format)) : plane.bytes();
  };
  add(0, first, *first.format);
  if (format->is_depth_stencil) add(1, stencil, *format->plane(Aspect::Stencil));

  u64 kept_for_light = 0;
  if (is_private && may_keep_linear_light(info, *format)) {
    add(2, decoded[0].texels, image::linear_light_format());
    kept_for_light = std::min(rooms[2], kMaxLinearLightBytes);
    if (rooms[2] <= kMaxLinearLightBytes) decoded[0].as = format;
  }
  if (!decoded[0].as) rooms[2] = 0;
  if (format->is_compressed()) {
    const std::array views{format, signed_twin(info, *format)};
    for (u32 i = 0; i < 2; ++i) {
      if (!views[i] || decoded[i].as) continue;
      decoded[i].as = views[i];
      add(2 + i, decoded[i].texels, views[i]->decoded());
    }
  }
  rooms[2] = std::max(rooms[2], kept_for_light);
  for (u32 i = 0; i < rooms.size(); ++i) {
    const bool is_followed = std::any_of(rooms.begin() + i + 1, rooms.end(), [](u64 room) { return room != 0; });
    starts_[i + 1] = starts_[i] + (is_followed ? (rooms[i] + kCacheLineBytes - 1) & ~(kCacheLineBytes - 1) : rooms[i]);
  }
}

void Image::bind(std::byte* memory) {
  first.data = memory;
  stencil.data = memory + starts_[1];
  for (u32 i = 0; i < 2; ++i) decoded[i].texels.data = memory + starts_[2 + i];
}

image::Image Image::viewed(const image::Format& as, VkImageAspectFlags aspects) const {
  for (const Decoded& other : decoded)
    if (other.as == &as) return other.texels;
  image::Image texels = as.is_compressed() ? decoded[0].texels : plane(aspects);
  if (texels.format->is_compressed() || as.is_depth_stencil) return texels;
  texels.format = as.is_compressed() ? &as.decoded() : &as;
  return texels;
}

const image::Image& Image::plane(VkImageAspectFlags aspects) const {
  return aspects == VK_IMAGE_ASPECT_STENCIL_BIT && stencil.format ? stencil : first;
}

image::Surface Image::surface(VkImageAspectFlagBits aspect, u32 level, u32 first_layer, u32 count) const {
  return (aspects() & aspect) != 0 ? plane(aspect).surface(level, first_layer, count, samples) : image::Surface();
}

VkImageAspectFlags Image::aspects() const {
  if (format->is_depth_stencil) return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
  return VK_IMAGE_ASPECT_COLOR_BIT << static_cast<u32>(format->aspect);
}

u32 Image::level_count(const VkImageSubresourceRange& range) const {
  return range.levelCount == VK_REMAINING_MIP_LEVELS ? first.levels - range.baseMipLevel : range.levelCount;
}

u32 Image::layer_count(u32 first_layer, u32 count) const {
  return count == VK_REMAINING_ARRAY_LAYERS ? first.layers - first_layer : count;
}

VkResult CreateImage(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkImage* out) {
  const Image image(*info);
  for (const image::Image& plane : {image.first, image.viewed(*image.format, image.aspects())})
    if (plane.bytes() > abi::kMaxImageBytes)
      fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "{} bytes are past the limit of {} in an image", plane.bytes(),
           abi::kMaxImageBytes);
  image.first.check_limits();
  return create<Image>(device, callbacks, out, image);
}

void DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks* callbacks) {
  destroy(device, image, callbacks);
}

void GetImageSubresourceLayout(VkDevice, VkImage handle, const VkImageSubresource* part, VkSubresourceLayout* out) {
  const Image& whole = *from(handle);
  const image::Image& image = whole.plane(part->aspectMask);
  const image::Extent extent = image.level_blocks(part->mipLevel);
  const u64 row = image.row_pitch(part->mipLevel) * image.format->bytes;
  *out = {.offset = whole.start_of(part->aspectMask) + image.offset_of(part->mipLevel, part->arrayLayer),
          .size = row * extent[1] * extent[2],
          .rowPitch = row,
          .arrayPitch = image.offset_of(0, 1),
          .depthPitch = row * extent[1]};
}

void GetImageSubresourceLayout2KHR(VkDevice device, VkImage image, const VkImageSubresource2KHR* part,
                                   VkSubresourceLayout2KHR* out) {
  GetImageSubresourceLayout(device, image, &part->imageSubresource, &out->subresourceLayout);
}

void GetDeviceImageSubresourceLayoutKHR(VkDevice device, const VkDeviceImageSubresourceInfoKHR* info,
                                        VkSubresourceLayout2KHR* out) {
  Image image(*info->pCreateInfo);
  GetImageSubresourceLayout2KHR(device, handle_of(&image), info->pSubresource, out);
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* out) {
  *out = memory_requirements(from(image)->memory_bytes());
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  fill_memory_requirements(from(info->image)->memory_bytes(), *out);
}

void GetDeviceImageMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* out) {
  fill_memory_requirements(Image(*info->pCreateInfo).memory_bytes(), *out);
}

// No image is sparse.
void GetImageSparseMemoryRequirements(VkDevice, VkImage, u32* count, VkSparseImageMemoryRequirements*) { *count = 0; }

void GetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*, u32* count,
                                       VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

void GetDeviceImageSparseMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements*, u32* count,
                                            VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

VkResult BindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  from(image)->bind(from(memory)->data + offset);
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, u32 count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count))
    if (!bind_to_swapchain(info)) BindImageMemory(device, info.image, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

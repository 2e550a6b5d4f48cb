#include "vulkan/image.h"

#include "vulkan/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory.h"

namespace weft::vulkan {

const ir::Format& format_of(VkFormat format) {
  const ir::Format* found = ir::find_vulkan_format(format);
  if (!found) fail(VK_ERROR_FORMAT_NOT_SUPPORTED, "VkFormat {} is not supported", static_cast<u32>(format));
  return *found;
}

Image::Image(const VkImageCreateInfo& info)
    : ir::Image{&format_of(info.format),
                {info.extent.width, info.extent.height, info.extent.depth * info.samples},
                info.mipLevels,
                info.arrayLayers},
      samples(info.samples),
      is_volume(info.imageType == VK_IMAGE_TYPE_3D) {}

u32 Image::level_count(const VkImageSubresourceRange& range) const {
  return range.levelCount == VK_REMAINING_MIP_LEVELS ? levels - range.baseMipLevel : range.levelCount;
}

u32 Image::layer_count(u32 first, u32 count) const {
  return count == VK_REMAINING_ARRAY_LAYERS ? layers - first : count;
}

VkResult CreateImage(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkImage* out) {
  const Image image(*info);
  if (image.bytes() > abi::kMaxImageBytes)
    fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "{} bytes are past the limit of {} in an image", image.bytes(),
         abi::kMaxImageBytes);
  image.check_limits();
  return create<Image>(device, callbacks, out, image);
}

void DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks* callbacks) {
  destroy(device, image, callbacks);
}

void GetImageSubresourceLayout(VkDevice, VkImage handle, const VkImageSubresource* part, VkSubresourceLayout* out) {
  const Image& image = *from(handle);
  const ir::Extent extent = image.level_extent(part->mipLevel);
  const u64 row = u64{extent[0]} * image.format->bytes;
  *out = {.offset = image.offset_of(part->mipLevel, part->arrayLayer),
          .size = row * extent[1] * extent[2],
          .rowPitch = row,
          .arrayPitch = image.offset_of(0, 1),
          .depthPitch = row * extent[1]};
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* out) {
  *out = memory_requirements(from(image)->bytes());
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  fill_memory_requirements(from(info->image)->bytes(), *out);
}

void GetDeviceImageMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* out) {
  fill_memory_requirements(Image(*info->pCreateInfo).bytes(), *out);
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
  from(image)->data = from(memory)->data + offset;
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, u32 count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count))
    BindImageMemory(device, info.image, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

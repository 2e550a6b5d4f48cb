// What each format can be used for.
#include "image/image.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image.h"
#include "vulkan/memory/memory.h"

namespace weft::vulkan {
namespace {

/// The features that VkFormatFeatureFlags has room for.
constexpr VkFormatFeatureFlags2 kFirstFormatFeatures = 0x7fffffff;
constexpr VkFormatFeatureFlags2 kWithoutFormat =
    VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;

bool has_atomics(const image::Format& format) {
  return format.is_storable() && format.bytes == 4 && format.fields[0].bits == 32;
}

VkFormatFeatureFlags2 attachment_features(const image::Format& format) {
  if (format.aspect != image::Format::Aspect::Color) return VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
  if (!format.is_color_target()) return 0;
  return VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT |
         (format.is_integer() ? 0 : VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT);
}

VkFormatFeatureFlags2 image_features(const image::Format* format, VkImageTiling tiling) {
  if (!format || format->is_for_buffers) return 0;
  // The host could write blocks with nothing to decode them, and would expect depth and stencil to be interleaved.
  if (tiling != VK_IMAGE_TILING_OPTIMAL && !format->is_plain()) return 0;
  VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
                                   VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
                                   attachment_features(*format);
  if (!format->is_compressed()) features |= VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
  if (!format->is_integer())
    features |=
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
  if (format->aspect == image::Format::Aspect::Depth)
    features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
  if (format->is_storable()) features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat;
  if (has_atomics(*format)) features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
  return features;
}

VkFormatFeatureFlags2 buffer_features(VkFormat number) {
  if (wide_component_count(number) != 0) return VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
  const image::Format* format = image::find_vulkan_format(number);
  if (!format || format->aspect != image::Format::Aspect::Color) return 0;
  VkFormatFeatureFlags2 features = format->is_for_vertices() ? VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT : 0;
  if (format->is_plain() || format->bytes == 12) features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
  if (format->is_storable()) features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat;
  if (has_atomics(*format)) features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  return features;
}

VkImageUsageFlags usages_of(const image::Format& format, VkImageCreateFlags flags) {
  constexpr VkImageUsageFlags kAnyAttachment = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                                               VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT |
                                               VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
  const VkImageUsageFlags usages =
      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
  if (format.is_compressed()) return usages;
  if (format.aspect != image::Format::Aspect::Color)
    return usages | kAnyAttachment | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  // Every colour format has a storable one of its size to be viewed as.
  const bool has_other_views = (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0;
  return usages | (format.is_storable() || has_other_views ? VK_IMAGE_USAGE_STORAGE_BIT : 0) |
         (format.is_color_target() || has_other_views ? kAnyAttachment | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : 0);
}

bool is_supported_image(const image::Format* format, VkImageType type, VkImageTiling tiling, VkImageUsageFlags usage,
                        VkImageCreateFlags flags) {
  constexpr VkImageCreateFlags kFlags =
      VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT |
      VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
      VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
  if (tiling > VK_IMAGE_TILING_LINEAR || image_features(format, tiling) == 0) return false;
  if (format->is_compressed() && type == VK_IMAGE_TYPE_1D) return false;
  return (usage & ~usages_of(*format, flags)) == 0 && (flags & ~kFlags) == 0;
}

}  // namespace

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat number, VkFormatProperties* out) {
  const image::Format* format = image::find_vulkan_format(number);
  out->linearTilingFeatures = image_features(format, VK_IMAGE_TILING_LINEAR) & kFirstFormatFeatures;
  out->optimalTilingFeatures = image_features(format, VK_IMAGE_TILING_OPTIMAL) & kFirstFormatFeatures;
  out->bufferFeatures = buffer_features(number) & kFirstFormatFeatures;
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat number, VkFormatProperties2* out) {
  GetPhysicalDeviceFormatProperties(physical, number, &out->formatProperties);
  if (auto* wide = find_in_chain<VkFormatProperties3>(out->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3)) {
    const image::Format* format = image::find_vulkan_format(number);
    wide->linearTilingFeatures = image_features(format, VK_IMAGE_TILING_LINEAR);
    wide->optimalTilingFeatures = image_features(format, VK_IMAGE_TILING_OPTIMAL);
    wide->bufferFeatures = buffer_features(number);
  }
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat number, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                VkImageFormatProperties* out) {
  *out = {};
  const image::Format* format = image::find_vulkan_format(number);
  if (!is_supported_image(format, type, tiling, usage, flags)) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  VkPhysicalDeviceProperties device;
  GetPhysicalDeviceProperties(physical, &device);
  const bool is_volume = type == VK_IMAGE_TYPE_3D;
  const u32 side = is_volume ? device.limits.maxImageDimension3D : abi::kMaxImageExtent;
  *out = {.maxExtent = {side, type == VK_IMAGE_TYPE_1D ? 1 : side, is_volume ? side : 1},
          .maxMipLevels = image::Image{.extent = {side, 1, 1}}.full_level_count(),
          .maxArrayLayers = is_volume ? 1 : device.limits.maxImageArrayLayers,
          .sampleCounts = VK_SAMPLE_COUNT_1_BIT,
          .maxResourceSize = abi::kMaxImageBytes};
  if (type == VK_IMAGE_TYPE_2D && tiling == VK_IMAGE_TILING_OPTIMAL && attachment_features(*format) != 0 &&
      (flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) == 0)
    out->sampleCounts = device.limits.storageImageSampleCounts;
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                 const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* out) {
  const auto* external = find_in_chain<VkPhysicalDeviceExternalImageFormatInfo>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
  if (external && external->handleType != 0) {
    const VkExternalMemoryProperties memory = external_memory_properties(external->handleType);
    if (auto* asked = find_in_chain<VkExternalImageFormatProperties>(
            out->pNext, VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES))
      asked->externalMemoryProperties = memory;
    out->imageFormatProperties = {};
    if (memory.externalMemoryFeatures == 0) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  }
  if (auto* ycbcr = find_in_chain<VkSamplerYcbcrConversionImageFormatProperties>(
          out->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES))
    ycbcr->combinedImageSamplerDescriptorCount = 1;
  return GetPhysicalDeviceImageFormatProperties(physical, info->format, info->type, info->tiling, info->usage,
                                                info->flags, &out->imageFormatProperties);
}

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                  VkImageUsageFlags, VkImageTiling, u32* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice, const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   u32* count, VkSparseImageFormatProperties2*) {
  *count = 0;
}

}  // namespace weft::vulkan

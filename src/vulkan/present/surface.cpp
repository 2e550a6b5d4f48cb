// What programs ask about a surface, whatever its window system.
#include "vulkan/present/surface.h"

#include "image/image.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

constexpr VkImageUsageFlags kSwapchainUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                              VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;

constexpr VkPresentModeKHR kPresentModes[] = {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                              VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_FIFO_RELAXED_KHR};

constexpr VkExtent2D kLargestWindow{abi::kMaxImageExtent, abi::kMaxImageExtent};

bool has_window(VkSurfaceKHR surface) {
  return surface && from(surface)->mark == SurfaceKHR::kOwn && from(surface)->window;
}

}  // namespace

VkResult create_surface(VkInstance instance, const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out,
                        std::unique_ptr<NativeWindow> window) {
  const Allocator allocator(callbacks, from(instance)->physical.allocator);
  *out = handle_of(allocator.make<SurfaceKHR>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, SurfaceKHR::kOwn, std::move(window)));
  return VK_SUCCESS;
}

const NativeWindow& window_of(VkSurfaceKHR surface) {
  if (!has_window(surface)) fail(VK_ERROR_SURFACE_LOST_KHR, "the surface is of a window system that Weft lacks");
  return *from(surface)->window;
}

void DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR surface, const VkAllocationCallbacks* callbacks) {
  Allocator(callbacks, from(instance)->physical.allocator).unmake(from(surface));
}

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, u32 /*family*/, VkSurfaceKHR surface, VkBool32* out) {
  *out = has_window(surface) && !window_of(surface).formats().empty();
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                                 VkSurfaceCapabilitiesKHR* out) {
  const NativeWindow& window = window_of(surface);
  const std::optional<VkExtent2D> extent = window.extent();
  *out = {.minImageCount = kLeastSwapchainImages,
          .maxImageCount = 0,
          .currentExtent = extent.value_or(VkExtent2D{UINT32_MAX, UINT32_MAX}),
          .minImageExtent = extent.value_or(VkExtent2D{1, 1}),
          .maxImageExtent = extent.value_or(kLargestWindow),
          .maxImageArrayLayers = 1,
          .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
          .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
          .supportedCompositeAlpha = window.alpha_modes(),
          .supportedUsageFlags = kSwapchainUsage};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice physical,
                                                  const VkPhysicalDeviceSurfaceInfo2KHR* info,
                                                  VkSurfaceCapabilities2KHR* out) {
  return GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, info->surface, &out->surfaceCapabilities);
}

VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice, VkSurfaceKHR surface, u32* count,
                                            VkSurfaceFormatKHR* items) {
  const std::vector<VkFormat> formats = window_of(surface).formats();
  return list(formats.size(), count, items, [&](VkSurfaceFormatKHR& out, u32 i) {
    out = {formats[i], VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
  });
}

VkResult GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice, const VkPhysicalDeviceSurfaceInfo2KHR* info, u32* count,
                                             VkSurfaceFormat2KHR* items) {
  const std::vector<VkFormat> formats = window_of(info->surface).formats();
  return list(formats.size(), count, items, [&](VkSurfaceFormat2KHR& out, u32 i) {
    out.surfaceFormat = {formats[i], VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
  });
}

VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice, VkSurfaceKHR, u32* count, VkPresentModeKHR* modes) {
  return list(std::size(kPresentModes), count, modes, [](VkPresentModeKHR& out, u32 i) { out = kPresentModes[i]; });
}

// A device group has one device, which presents its own images.
VkResult GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice, VkSurfaceKHR surface, u32* count, VkRect2D* rects) {
  return list(1, count, rects, [&](VkRect2D& out, u32) {
    out = {{0, 0}, window_of(surface).extent().value_or(kLargestWindow)};
  });
}

VkResult GetDeviceGroupPresentCapabilitiesKHR(VkDevice, VkDeviceGroupPresentCapabilitiesKHR* out) {
  *out = {out->sType, out->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
  return VK_SUCCESS;
}

VkResult GetDeviceGroupSurfacePresentModesKHR(VkDevice, VkSurfaceKHR, VkDeviceGroupPresentModeFlagsKHR* modes) {
  *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

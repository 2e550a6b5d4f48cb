#include "vulkan/device/device.h"

#include "runtime/usage.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

Device::Device(const PhysicalDevice& physical, const VkDeviceCreateInfo& info, const Allocator& own_allocator)
    : allocator(own_allocator),
      settings(physical.settings),
      minor_version(physical.minor_version),
      extensions(device_extensions({info.ppEnabledExtensionNames, info.enabledExtensionCount})),
      features(enabled_features(info)) {}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                      VkDevice* out) {
  for (const VkDeviceQueueCreateInfo& queues : std::span(info->pQueueCreateInfos, info->queueCreateInfoCount))
    if (queues.queueFamilyIndex != 0 || queues.queueCount > kQueueCount)
      fail_invalid("{} queues of family {} were asked for, but there is only family 0, with {}", queues.queueCount,
                   queues.queueFamilyIndex, kQueueCount);
  const Allocator allocator(callbacks, from(physical)->allocator);
  *out = handle_of(allocator.make<Device>(VK_SYSTEM_ALLOCATION_SCOPE_DEVICE, *from(physical), *info, allocator));
  runtime::note_usage(runtime::Usage::Opened);
  return VK_SUCCESS;
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks*) {
  if (device) from(device)->allocator.unmake(from(device));
}

void GetDeviceQueue(VkDevice device, u32 /*family*/, u32 index, VkQueue* out) {
  *out = handle_of(&from(device)->scheduler.queue(index));
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* out) {
  *out = VK_NULL_HANDLE;
  if (info->flags == 0) GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, out);
}

}  // namespace weft::vulkan

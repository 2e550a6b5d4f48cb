#include "vulkan/instance.h"

#include "vulkan/device_limits.h"
#include "vulkan/entry_points.h"
#include "vulkan/extensions.h"
#include "vulkan/log.h"
#include "vulkan/properties.h"

namespace weft::vulkan {
namespace {

constexpr VkQueueFamilyProperties kQueueFamily{
    .queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    .queueCount = kQueueCount,
    .timestampValidBits = 64,
    .minImageTransferGranularity = {1, 1, 1},
};

}  // namespace

VkResult EnumerateInstanceVersion(u32* version) {
  *version = kApiVersion;
  return VK_SUCCESS;
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* callbacks, VkInstance* out) {
  read_log_level();
  check_instance_extensions({info->ppEnabledExtensionNames, info->enabledExtensionCount});
  const Allocator allocator(callbacks, {});
  auto* instance = allocator.make<Instance>(VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
  instance->physical.allocator = allocator;
  *out = handle_of(instance);
  return VK_SUCCESS;
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) {
  if (instance) from(instance)->physical.allocator.unmake(from(instance));
}

VkResult EnumeratePhysicalDevices(VkInstance instance, u32* count, VkPhysicalDevice* devices) {
  return list(1, count, devices, [&](VkPhysicalDevice& out, u32) { out = handle_of(&from(instance)->physical); });
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, u32* count, VkPhysicalDeviceGroupProperties* groups) {
  return list(1, count, groups, [&](VkPhysicalDeviceGroupProperties& out, u32) {
    out = {out.sType, out.pNext, 1, {handle_of(&from(instance)->physical)}, VK_FALSE};
  });
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, u32* count, VkQueueFamilyProperties* families) {
  list(1, count, families, [](VkQueueFamilyProperties& out, u32) { out = kQueueFamily; });
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, u32* count, VkQueueFamilyProperties2* families) {
  list(1, count, families, [](VkQueueFamilyProperties2& out, u32) { out.queueFamilyProperties = kQueueFamily; });
}

VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, u32* count, VkPhysicalDeviceToolProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

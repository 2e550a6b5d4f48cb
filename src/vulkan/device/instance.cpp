#include "vulkan/device/instance.h"

#include <array>
#include <charconv>

#include "runtime/usage.h"
#include "vulkan/device/device_limits.h"
#include "vulkan/device/extensions.h"
#include "vulkan/device/properties.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

constexpr VkQueueFamilyProperties kQueueFamily{
    .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    .queueCount = kQueueCount,
    .timestampValidBits = 64,
    .minImageTransferGranularity = {1, 1, 1},
};

}  // namespace

VkConformanceVersion stated_conformance_version() {
  const std::string_view text = runtime::setting("WEFT_CONFORMANCE_VERSION").value_or("0");
  std::array<u8, 4> parts{};
  const char* at = text.begin();
  for (u8& part : parts) {
    const auto [end, error] = std::from_chars(at, text.end(), part);
    if (error == std::errc() && end == text.end()) return {parts[0], parts[1], parts[2], parts[3]};
    if (error != std::errc() || *end != '.') break;
    at = end + 1;
  }
  fail_invalid("WEFT_CONFORMANCE_VERSION is '{}', but must be up to four numbers below 256, as in 1.3.0.0", text);
}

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
  if (info->pApplicationInfo)
    instance->physical.minor_version = VK_API_VERSION_MINOR(info->pApplicationInfo->apiVersion);
  *out = handle_of(instance);
  return VK_SUCCESS;
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) {
  if (instance) from(instance)->physical.allocator.unmake(from(instance));
}

VkResult EnumeratePhysicalDevices(VkInstance instance, u32* count, VkPhysicalDevice* devices) {
  runtime::note_usage(runtime::Usage::Listed);
  return list(1, count, devices, [&](VkPhysicalDevice& out, u32) { out = handle_of(&from(instance)->physical); });
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, u32* count, VkPhysicalDeviceGroupProperties* groups) {
  runtime::note_usage(runtime::Usage::Listed);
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

// All that the shared object exports: the loader's interface to a driver.
#include "vulkan/entry_points.h"

#pragma GCC visibility push(default)
extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  // From version 5 on, the loader checks the program's API version.
  constexpr uint32_t kOldest = 5, kNewest = 7;
  if (*version < kOldest) return VK_ERROR_INCOMPATIBLE_DRIVER;
  *version = std::min(*version, kNewest);
  return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance, const char* name) {
  return weft::vulkan::find_physical_device_function(name);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vk_icdNegotiateLoaderICDInterfaceVersion")
    return reinterpret_cast<PFN_vkVoidFunction>(vk_icdNegotiateLoaderICDInterfaceVersion);
  if (wanted == "vk_icdGetPhysicalDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(vk_icdGetPhysicalDeviceProcAddr);
  return weft::vulkan::GetInstanceProcAddr(instance, name);
}
}
#pragma GCC visibility pop

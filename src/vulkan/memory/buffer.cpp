#include "vulkan/memory/buffer.h"

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/memory.h"

namespace weft::vulkan {

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* out) {
  out->externalMemoryProperties = external_memory_properties(info->handleType);
}

VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* callbacks,
                      VkBuffer* out) {
  if (info->size > abi::kMaxBufferBytes)
    fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "{} bytes are past the limit of {} in a buffer", info->size,
         abi::kMaxBufferBytes);
  const auto* wide = find_in_chain<VkBufferUsageFlags2CreateInfoKHR>(
      info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
  const bool has_address = (wide ? wide->usage : info->usage) & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return create<Buffer>(device, callbacks, out, info->size, has_address && from(device)->settings.checks());
}

void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks* callbacks) {
  if (buffer && from(buffer)->is_tracked) from(device)->addressable.remove(*from(buffer));
  destroy(device, buffer, callbacks);
}

void GetBufferMemoryRequirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* out) {
  *out = memory_requirements(from(buffer)->size);
}

void GetBufferMemoryRequirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  fill_memory_requirements(from(info->buffer)->size, *out);
}

void GetDeviceBufferMemoryRequirements(VkDevice, const VkDeviceBufferMemoryRequirements* info,
                                       VkMemoryRequirements2* out) {
  fill_memory_requirements(info->pCreateInfo->size, *out);
}

VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  from(buffer)->data = from(memory)->data + offset;
  if (from(buffer)->is_tracked) from(device)->addressable.add(*from(buffer));
  return VK_SUCCESS;
}

VkResult BindBufferMemory2(VkDevice device, u32 count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    BindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

VkDeviceAddress GetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo* info) {
  return reinterpret_cast<VkDeviceAddress>(from(info->buffer)->data);
}

// Addresses cannot be captured and replayed, and zero says so.
u64 GetBufferOpaqueCaptureAddress(VkDevice, const VkBufferDeviceAddressInfo*) { return 0; }
u64 GetDeviceMemoryOpaqueCaptureAddress(VkDevice, const VkDeviceMemoryOpaqueCaptureAddressInfo*) { return 0; }

}  // namespace weft::vulkan

#include "vulkan/memory/memory.h"

#include <cstring>

#include "runtime/host_memory.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

constexpr u32 kOnlyMemoryType = 1 << 0;
/// Smaller allocations come from the heap, since a process may have only so many mappings.
constexpr u64 kLeastMappedBytes = 256 * 1024;
/// Many shaders run a little past their last element, which GPUs forgive. Pages that are not touched cost nothing.
constexpr u64 kSlackBytes = 64 * 1024;

std::atomic<u64> allocated_bytes = 0;

/// Programs ask for it often, and expect it never to change.
u64 heap_bytes() {
  static const u64 bytes = runtime::host_memory().total;
  return bytes;
}

bool is_host_pointer(VkExternalMemoryHandleTypeFlagBits kind) {
  return kind == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT ||
         kind == VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_MAPPED_FOREIGN_MEMORY_BIT_EXT;
}

void check_host_pointer(VkExternalMemoryHandleTypeFlagBits kind, const void* pointer) {
  if (!is_host_pointer(kind) || !pointer || reinterpret_cast<std::uintptr_t>(pointer) % page_size() != 0)
    fail(VK_ERROR_INVALID_EXTERNAL_HANDLE, "only a host pointer to the start of a page can be imported");
}

Pages map_device_pages(u64 size) {
  try {
    return Pages(size + kSlackBytes);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

}  // namespace

DeviceMemory::DeviceMemory(const VkMemoryAllocateInfo& info) : size(info.allocationSize) {
  const auto* import = find_in_chain<VkImportMemoryHostPointerInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
  if (import && import->handleType != 0) {
    check_host_pointer(import->handleType, import->pHostPointer);
    data = static_cast<std::byte*>(import->pHostPointer);
  } else if (size > kMaxAllocationBytes) {
    fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "{} bytes are past the limit of {} in one allocation", size,
         kMaxAllocationBytes);
  } else if (size >= kLeastMappedBytes) {
    pages_ = map_device_pages(size);
    data = pages_.data();
  } else {
    block_.reset(std::aligned_alloc(kMemoryAlignment, size + -size % kMemoryAlignment));
    if (block_) data = static_cast<std::byte*>(std::memset(block_.get(), 0, size));
  }
  if (!data) fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the system would not give {} bytes", size);
  allocated_bytes += size;
}

DeviceMemory::~DeviceMemory() { allocated_bytes -= size; }

VkMemoryRequirements memory_requirements(u64 bytes) { return {bytes, kMemoryAlignment, kOnlyMemoryType}; }

void fill_memory_requirements(u64 bytes, VkMemoryRequirements2& out) {
  out.memoryRequirements = memory_requirements(bytes);
  if (auto* dedicated =
          find_in_chain<VkMemoryDedicatedRequirements>(out.pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS))
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
}

VkExternalMemoryProperties external_memory_properties(VkExternalMemoryHandleTypeFlagBits kind) {
  const VkExternalMemoryFeatureFlags features = is_host_pointer(kind) ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT : 0;
  return {.externalMemoryFeatures = features, .compatibleHandleTypes = static_cast<VkFlags>(kind)};
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* out) {
  constexpr VkMemoryPropertyFlags kEverything =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
      VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  *out = {1, {{kEverything, 0}}, 1, {{heap_bytes(), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2* out) {
  GetPhysicalDeviceMemoryProperties(physical, &out->memoryProperties);
  if (auto* budget = find_in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
          out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)) {
    const u64 used = allocated_bytes;
    *budget = {budget->sType,
               budget->pNext,
               {std::clamp<u64>(used + runtime::host_memory().available, 1, heap_bytes())},
               {used}};
  }
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* callbacks,
                        VkDeviceMemory* out) {
  create<DeviceMemory>(device, callbacks, out, *info);
  track_allocation(*from(device), *info, *from(*out));
  return VK_SUCCESS;
}

void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
  if (check::WrittenMemory* written = from(device)->debugging.written(); written && memory)
    written->release(from(memory)->data);
  destroy(device, memory, callbacks);
}

VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags,
                   void** out) {
  if (check::WrittenMemory* written = from(device)->debugging.written()) written->trust(from(memory)->data);
  *out = from(memory)->data + offset;
  return VK_SUCCESS;
}

void UnmapMemory(VkDevice, VkDeviceMemory) {}
VkResult FlushMappedMemoryRanges(VkDevice, u32, const VkMappedMemoryRange*) { return VK_SUCCESS; }
VkResult InvalidateMappedMemoryRanges(VkDevice, u32, const VkMappedMemoryRange*) { return VK_SUCCESS; }

void GetDeviceMemoryCommitment(VkDevice, VkDeviceMemory memory, VkDeviceSize* bytes) { *bytes = from(memory)->size; }

void GetDeviceGroupPeerMemoryFeatures(VkDevice, u32, u32, u32, VkPeerMemoryFeatureFlags* features) {
  *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
              VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

VkResult GetMemoryHostPointerPropertiesEXT(VkDevice, VkExternalMemoryHandleTypeFlagBits kind, const void* pointer,
                                           VkMemoryHostPointerPropertiesEXT* out) {
  check_host_pointer(kind, pointer);
  out->memoryTypeBits = kOnlyMemoryType;
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

// Fences and semaphores, as the host sees them.
#include "vulkan/queue/sync.h"

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

/// Waits for all, or for any, of the points that `point(0)` to `point(count - 1)` give.
template <class PointAt>
VkResult wait_for_points(VkDevice device, u32 count, PointAt point, bool needs_all, u64 timeout) {
  const auto holds = [&] {
    for (u32 i = 0; i < count; ++i)
      if (point(i).is_reached() != needs_all) return !needs_all;
    return needs_all;
  };
  Scheduler& scheduler = from(device)->scheduler;
  const bool has_ended = timeout == 0 && count > 0 ? scheduler.poll(point(0).counter, std::cref(holds))
                                                   : scheduler.wait(std::cref(holds), timeout);
  return has_ended ? VK_SUCCESS : VK_TIMEOUT;
}

}  // namespace

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* out) {
  *out = {out->sType, out->pNext};
}

VkResult CreateFence(VkDevice device, const VkFenceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkFence* out) {
  create<Fence>(device, callbacks, out);
  from(*out)->value = info->flags & VK_FENCE_CREATE_SIGNALED_BIT ? 1 : 0;
  return VK_SUCCESS;
}

void DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks* callbacks) {
  from(device)->scheduler.finish_signals();
  destroy(device, fence, callbacks);
}

VkResult ResetFences(VkDevice device, u32 count, const VkFence* fences) {
  from(device)->scheduler.finish_signals();
  for (VkFence fence : std::span(fences, count)) from(fence)->value = 0;
  return VK_SUCCESS;
}

VkResult GetFenceStatus(VkDevice device, VkFence fence) {
  return from(device)->scheduler.poll(fence, [&] { return from(fence)->value != 0; }) ? VK_SUCCESS : VK_NOT_READY;
}

VkResult WaitForFences(VkDevice device, u32 count, const VkFence* fences, VkBool32 needs_all, u64 timeout) {
  const auto point = [&](u32 i) { return Point{from(fences[i]), 1}; };
  return wait_for_points(device, count, point, needs_all, timeout);
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* out) {
  *out = {out->sType, out->pNext};
}

VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkSemaphore* out) {
  create<Semaphore>(device, callbacks, out);
  const auto* type =
      find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE) {
    from(*out)->is_timeline = true;
    from(*out)->value = type->initialValue;
  }
  return VK_SUCCESS;
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks* callbacks) {
  from(device)->scheduler.finish_signals();
  destroy(device, semaphore, callbacks);
}

VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, u64* value) {
  const u64 before = from(semaphore)->value;
  from(device)->scheduler.poll(semaphore, [&] { return from(semaphore)->value != before; });
  *value = from(semaphore)->value;
  return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, u64 timeout) {
  const auto point = [&](u32 i) { return Point{from(info->pSemaphores[i]), info->pValues[i]}; };
  return wait_for_points(device, info->semaphoreCount, point, !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT), timeout);
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  from(device)->scheduler.signal({from(info->semaphore), info->value});
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

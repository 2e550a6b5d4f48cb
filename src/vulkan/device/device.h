#pragma once

#include "vulkan/debug/debugging.h"
#include "vulkan/device/extensions.h"
#include "vulkan/device/features.h"
#include "vulkan/device/instance.h"
#include "vulkan/device/private_data.h"
#include "vulkan/images/view_heap.h"
#include "vulkan/memory/addressable.h"
#include "vulkan/queue/scheduler.h"

namespace weft::vulkan {

struct Device : Dispatchable {
  Device(const PhysicalDevice& physical, const VkDeviceCreateInfo& info, const Allocator& own_allocator);

  const Allocator allocator;
  const Settings settings;
  const u32 minor_version;  ///< Of the Vulkan that the program asked for.
  const Extensions extensions;
  const Features features;
  PrivateData private_data;
  Addressable addressable;
  Debugging debugging{settings};
  ViewHeap views;
  Scheduler scheduler;
};

/// The whole of most vkCreate functions: makes `T{args...}` and gives its handle.
template <class T, class Handle, class... Args>
VkResult create(VkDevice device, const VkAllocationCallbacks* callbacks, Handle* out, Args&&... args) {
  const Allocator allocator(callbacks, from(device)->allocator);
  *out = handle_of(allocator.make<T>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, std::forward<Args>(args)...));
  return VK_SUCCESS;
}

/// The whole of most vkDestroy functions.
template <class Handle>
void destroy(VkDevice device, Handle handle, const VkAllocationCallbacks* callbacks) {
  from(device)->private_data.forget(handle);
  Allocator(callbacks, from(device)->allocator).unmake(from(handle));
}

}  // namespace weft::vulkan

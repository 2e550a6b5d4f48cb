// Handles, and the objects behind them.
#pragma once

#include <vulkan/vk_icd.h>
#include <vulkan/vulkan_core.h>

#include <new>
#include <utility>

#include "base/id.h"
#include "vulkan/newer_names.h"

namespace weft::vulkan {

// A handle is its object's address. from() of a null handle is null.
#define WEFT_HANDLE(Name)                                                        \
  struct Name;                                                                   \
  inline Name* from(Vk##Name handle) { return reinterpret_cast<Name*>(handle); } \
  inline Vk##Name handle_of(Name* object) { return reinterpret_cast<Vk##Name>(object); }
WEFT_HANDLE(Instance)
WEFT_HANDLE(PhysicalDevice)
WEFT_HANDLE(Device)
WEFT_HANDLE(Queue)
WEFT_HANDLE(DeviceMemory)
WEFT_HANDLE(Buffer)
WEFT_HANDLE(BufferView)
WEFT_HANDLE(Image)
WEFT_HANDLE(ImageView)
WEFT_HANDLE(Sampler)
WEFT_HANDLE(DescriptorSetLayout)
WEFT_HANDLE(DescriptorPool)
WEFT_HANDLE(DescriptorSet)
WEFT_HANDLE(DescriptorUpdateTemplate)
WEFT_HANDLE(ShaderModule)
WEFT_HANDLE(PipelineCache)
WEFT_HANDLE(PipelineLayout)
WEFT_HANDLE(Pipeline)
WEFT_HANDLE(RenderPass)
WEFT_HANDLE(Framebuffer)
WEFT_HANDLE(CommandPool)
WEFT_HANDLE(CommandBuffer)
WEFT_HANDLE(Fence)
WEFT_HANDLE(Semaphore)
WEFT_HANDLE(Event)
WEFT_HANDLE(QueryPool)
WEFT_HANDLE(PrivateDataSlot)
WEFT_HANDLE(SurfaceKHR)
WEFT_HANDLE(SwapchainKHR)
#undef WEFT_HANDLE

/// The loader keeps a pointer of its own in an object's first word, so such an object has no virtual functions.
struct Dispatchable {
  VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};
};

/// Where objects live: the program's callbacks, or else the heap.
class Allocator {
 public:
  Allocator() = default;
  /// Callbacks given for one object take the place of its parent's.
  Allocator(const VkAllocationCallbacks* given, const Allocator& parent)
      : callbacks_(given ? *given : parent.callbacks_) {}

  template <class T, class... Args>
  T* make(VkSystemAllocationScope scope, Args&&... args) const {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    void* place = allocate(sizeof(T), scope);
    try {
      return new (place) T{std::forward<Args>(args)...};
    } catch (...) {
      free(place);
      throw;
    }
  }

  /// The object may be the one that holds this allocator.
  template <class T>
  void unmake(T* object) const {
    if (!object) return;
    const Allocator self = *this;
    object->~T();
    self.free(object);
  }

 private:
  void* allocate(size_t size, VkSystemAllocationScope scope) const;
  void free(void* place) const;

  VkAllocationCallbacks callbacks_{};
};

}  // namespace weft::vulkan

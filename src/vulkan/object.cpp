#include "vulkan/object.h"

#include <new>

namespace weft::vulkan {

void* Allocator::allocate(size_t size, VkSystemAllocationScope scope) const {
  void* place = callbacks_.pfnAllocation
                    ? callbacks_.pfnAllocation(callbacks_.pUserData, size, alignof(std::max_align_t), scope)
                    : ::operator new(size);
  if (!place) throw std::bad_alloc();
  return place;
}

void Allocator::free(void* place) const {
  if (callbacks_.pfnFree) return callbacks_.pfnFree(callbacks_.pUserData, place);
  ::operator delete(place);
}

}  // namespace weft::vulkan

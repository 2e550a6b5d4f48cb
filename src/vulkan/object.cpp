#include "vulkan/object.h"

#include <cstdlib>

namespace weft::vulkan {

void* Allocator::allocate(size_t size, VkSystemAllocationScope scope) const {
  void* place = callbacks_.pfnAllocation
                    ? callbacks_.pfnAllocation(callbacks_.pUserData, size, alignof(std::max_align_t), scope)
                    : std::malloc(size);
  if (!place) throw std::bad_alloc();
  return place;
}

void Allocator::free(void* place) const {
  if (callbacks_.pfnFree) return callbacks_.pfnFree(callbacks_.pUserData, place);
  std::free(place);
}

}  // namespace weft::vulkan

// Where the views and samplers that descriptors point at are kept.
//
// A set may name a destroyed view so long as no invocation uses it, but kernels load a view's fields ahead of the
// branch that guards its use. So this memory is used again, and stays readable for as long as the device lasts.
#pragma once

#include <memory>
#include <memory_resource>
#include <mutex>

namespace weft::vulkan {

class ViewHeap {
 public:
  struct Release {
    template <class T>
    void operator()(T* value) const {
      const std::lock_guard lock(heap->mutex_);
      heap->blocks_.deallocate(value, sizeof(T), alignof(T));
    }
    ViewHeap* heap;
  };
  template <class T>
  using Kept = std::unique_ptr<T, Release>;

  template <class T>
  Kept<T> keep(const T& value) {
    static_assert(std::is_trivially_destructible_v<T> && sizeof(T) <= kLargest);
    const std::lock_guard lock(mutex_);
    return {new (blocks_.allocate(sizeof(T), alignof(T))) T(value), {this}};
  }

 private:
  static constexpr size_t kLargest = 512;

  std::mutex mutex_;
  std::pmr::unsynchronized_pool_resource blocks_{{.largest_required_pool_block = kLargest},
                                                 std::pmr::new_delete_resource()};
};

}  // namespace weft::vulkan

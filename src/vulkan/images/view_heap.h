// Where the views and samplers that descriptors point at are kept.
//
// A set may name a destroyed view so long as no invocation uses it, but kernels load a view's fields ahead of the
// branch that guards its use. So this memory is used again, and stays readable for as long as the device lasts.
#pragma once

#include <bit>
#include <deque>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "image/image.h"

namespace weft::vulkan {

class ViewHeap {
 public:
  struct Release {
    template <class T>
    void operator()(T* value) const {
      const std::lock_guard lock(heap->mutex_);
      std::get<Store<T>>(heap->stores_).unused.push_back(value);
    }
    ViewHeap* heap;
  };
  template <class T>
  using Kept = std::unique_ptr<T, Release>;

  template <class T>
  Kept<T> keep(const T& value) {
    const std::lock_guard lock(mutex_);
    auto& [all, unused] = std::get<Store<T>>(stores_);
    if (unused.empty()) {
      unused.reserve(std::bit_ceil(all.size() + 1));  // So that releasing needs no memory.
      return {&all.emplace_back(value), {this}};
    }
    T* const place = unused.back();
    unused.pop_back();
    *place = value;
    return {place, {this}};
  }

 private:
  // Not a pool resource: libstdc++'s crashes once it has been refused memory.
  template <class T>
  struct Store {
    std::deque<T> all;
    std::vector<T*> unused;
  };

  std::mutex mutex_;
  std::tuple<Store<abi::ImageView>, Store<abi::Sampler>> stores_;
};

}  // namespace weft::vulkan

// The objects that a pool owns: command buffers or descriptor sets.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_set>

#include "vulkan/device/device.h"

namespace weft::vulkan {

template <class T>
class Children {
 public:
  Children(Device& device, const VkAllocationCallbacks* callbacks)
      : device_(device), allocator_(callbacks, device.allocator) {}
  ~Children() { clear(); }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;

  template <class... Args>
  T* add(Args&&... args) {
    T* child = allocator_.make<T>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, std::forward<Args>(args)...);
    try {
      return *all_.insert(child).first;
    } catch (...) {
      allocator_.unmake(child);
      throw;
    }
  }

  /// Sets each handle to that of `add_one(index)`. If one fails, none is left and all the handles are null.
  template <class Handle, class AddOne>
  void add_all(std::span<Handle> handles, AddOne add_one) {
    std::fill(handles.begin(), handles.end(), Handle());
    try {
      for (u32 i = 0; i < handles.size(); ++i) handles[i] = handle_of(add_one(i));
    } catch (...) {
      for (Handle& handle : handles) remove(from(std::exchange(handle, Handle())));
      throw;
    }
  }

  void remove(T* child) {
    if (all_.erase(child) > 0) release(child);
  }

  void clear() {
    for (T* child : all_) release(child);
    all_.clear();
  }

  size_t size() const { return all_.size(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  void release(T* child) {
    device_.private_data.forget(child);
    allocator_.unmake(child);
  }

  Device& device_;
  Allocator allocator_;
  std::unordered_set<T*> all_;
};

}  // namespace weft::vulkan

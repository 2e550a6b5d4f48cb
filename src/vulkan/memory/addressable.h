// The buffers that device addresses may reach, kept only for the checker.
#pragma once

#include <mutex>
#include <unordered_set>
#include <vector>

#include "vulkan/memory/buffer.h"

namespace weft::vulkan {

class Addressable {
 public:
  void add(const Buffer& buffer) {
    const std::lock_guard lock(mutex_);
    buffers_.insert(&buffer);
  }

  void remove(const Buffer& buffer) {
    const std::lock_guard lock(mutex_);
    buffers_.erase(&buffer);
  }

  std::vector<std::span<std::byte>> ranges() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::span<std::byte>> all;
    all.reserve(buffers_.size());
    for (const Buffer* buffer : buffers_) all.push_back(buffer->range(0, VK_WHOLE_SIZE));
    return all;
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_set<const Buffer*> buffers_;
};

}  // namespace weft::vulkan

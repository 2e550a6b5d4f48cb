// The memory of one recording: handed out in order, taken back all at once, and kept for the next.
#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "base/id.h"

namespace weft::vulkan {

/// Nothing in it is ever destroyed.
class Arena {
 public:
  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (room<T>(1)) T(std::forward<Args>(args)...);
  }
  template <class T>
  std::span<T> keep(const T* items, size_t count) {
    return {std::uninitialized_copy_n(items, count, room<T>(count)) - count, count};
  }
  template <class T>
  std::span<T> keep_new(size_t count) {
    return {std::uninitialized_value_construct_n(room<T>(count), count) - count, count};
  }

  /// Starts again in the blocks that the last recording used, which spares each frame their page faults.
  void rewind();
  /// Gives up the blocks that are not in use.
  void trim() { blocks_.resize(used_blocks_); }

 private:
  static constexpr size_t kAlignment = 16;

  struct Block {
    std::unique_ptr<std::byte[]> bytes;
    size_t size = 0;
  };

  template <class T>
  T* room(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    const size_t size = (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    if (size > free_.size()) take_block(size);
    return reinterpret_cast<T*>(std::exchange(free_, free_.subspan(size)).data());
  }
  void take_block(size_t least_size);

  std::vector<Block> blocks_;
  size_t used_blocks_ = 0;
  std::span<std::byte> free_;
};

}  // namespace weft::vulkan

// Memory for what the front end keeps until the tiles have been drawn.
#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "base/id.h"
#include "base/pages.h"

namespace weft::graphics {

/// Blocks that threads take as they need them, and that all come back at once.
class BlockStore {
 public:
  std::span<std::byte> take(size_t least);
  void take_all_back();

 private:
  std::mutex mutex_;
  std::vector<Pages> slabs_;  // which are cut into blocks
  size_t blocks_taken_ = 0;
  std::vector<Pages> outsized_;
};

/// One thread's way to allocate from a store. Nothing is constructed or destroyed.
class Arena {
 public:
  explicit Arena(BlockStore& store) : store_(store) {}

  /// Room that lasts until the next call, unless it is kept.
  template <class T>
  T* peek(size_t count) {
    if (room_.size() < rounded(count * sizeof(T))) block_ = (room_ = store_.take(count * sizeof(T))).data();
    return reinterpret_cast<T*>(room_.data());
  }
  /// Keeps the start of what peek() gave, or else new room.
  template <class T>
  T* keep(size_t count) {
    T* const kept = peek<T>(count);
    room_ = room_.subspan(rounded(count * sizeof(T)));
    kept_bytes_ += count * sizeof(T);
    return kept;
  }
  template <class T>
  std::span<T> keep_copy(std::span<const T> items) {
    return {std::uninitialized_copy(items.begin(), items.end(), keep<T>(items.size())) - items.size(), items.size()};
  }

  /// The start of the one that peek() last gave room in.
  const std::byte* block() const { return block_; }
  size_t kept_bytes() const { return kept_bytes_; }
  void forget() { room_ = {}, kept_bytes_ = 0; }

  static size_t rounded(size_t bytes) { return bytes + -bytes % 16; }

 private:
  BlockStore& store_;
  const std::byte* block_ = nullptr;
  std::span<std::byte> room_;
  size_t kept_bytes_ = 0;
};

}  // namespace weft::graphics

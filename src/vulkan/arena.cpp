#include "vulkan/arena.h"

#include <algorithm>

namespace weft::vulkan {

void Arena::rewind() {
  if (used_blocks_ > 0) trim();
  used_blocks_ = 0;
  free_ = {};
}

void Arena::take_block(size_t least_size) {
  constexpr size_t kFirstSize = 16 * 1024, kMostDoublings = 6;
  if (used_blocks_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[used_blocks_];
  if (block.size < least_size) {
    const size_t size = std::max(least_size, kFirstSize << std::min(used_blocks_, kMostDoublings));
    block = {std::make_unique_for_overwrite<std::byte[]>(size), size};
  }
  free_ = {block.bytes.get(), block.size};
  ++used_blocks_;
}

}  // namespace weft::vulkan

#include "graphics/front/arena.h"

namespace weft::graphics {
namespace {

// Tiles read triangles in no order, so a slab is a huge page, which one entry of the TLB covers.
constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr size_t kBlocksInSlab = 4;
constexpr size_t kBlockBytes = kSlabBytes / kBlocksInSlab;

}  // namespace

std::span<std::byte> BlockStore::take(size_t least) {
  const std::lock_guard lock(mutex_);
  if (least > kBlockBytes) return {outsized_.emplace_back(least).data(), least + -least % page_size()};
  if (blocks_taken_ == slabs_.size() * kBlocksInSlab) slabs_.emplace_back(kSlabBytes);
  const size_t block = blocks_taken_++;
  return {slabs_[block / kBlocksInSlab].data() + block % kBlocksInSlab * kBlockBytes, kBlockBytes};
}

void BlockStore::take_all_back() {
  blocks_taken_ = 0;
  outsized_.clear();
}

}  // namespace weft::graphics

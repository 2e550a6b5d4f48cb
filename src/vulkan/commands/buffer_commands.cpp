// Copies, fills and updates of buffers. Large ones use every core.
#include <cstring>

#include "runtime/threads/pool.h"
#include "vulkan/commands/command_buffer.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/buffer.h"

namespace weft::vulkan {
namespace {

/// Records a command that calls `write(offset, bytes)` on pieces that cover `size` bytes.
template <class Write>
void record_in_pieces(VkCommandBuffer buffer, u64 size, Write write) {
  constexpr u64 kPiece = 64 * 1024;
  static runtime::Cost cost;
  from(buffer)->record(size, [=](Execution& execution) {
    if (size <= kPiece) return write(0, size);
    execution.pool.for_each((size + kPiece - 1) / kPiece, cost, [&](u64 first, u64 end) {
      write(first * kPiece, std::min(end * kPiece, size) - first * kPiece);
    });
  });
}

void record_copy(VkCommandBuffer buffer, std::byte* target, const std::byte* source, u64 size) {
  record_in_pieces(buffer, size, [=](u64 offset, u64 bytes) { std::memmove(target + offset, source + offset, bytes); });
  track_write(buffer, {target}, {size}, {source});
}

template <class Region>
void record_copies(VkCommandBuffer buffer, VkBuffer source, VkBuffer target, std::span<const Region> regions) {
  for (const Region& region : regions)
    record_copy(buffer, from(target)->data + region.dstOffset, from(source)->data + region.srcOffset, region.size);
}

void fill_words(std::byte* target, u64 bytes, u32 word) {
  std::array<u32, 16> line;
  line.fill(word);
  for (; bytes >= sizeof line; bytes -= sizeof line, target += sizeof line) std::memcpy(target, &line, sizeof line);
  std::memcpy(target, &line, bytes);
}

}  // namespace

void CmdCopyBuffer(VkCommandBuffer buffer, VkBuffer source, VkBuffer target, u32 count, const VkBufferCopy* regions) {
  record_copies(buffer, source, target, std::span(regions, count));
}

void CmdCopyBuffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
  record_copies(buffer, info->srcBuffer, info->dstBuffer, std::span(info->pRegions, info->regionCount));
}

void CmdFillBuffer(VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size, u32 word) {
  const std::span<std::byte> range = from(target)->range(offset, size);
  record_in_pieces(buffer, range.size() - range.size() % sizeof word,
                   [=](u64 start, u64 bytes) { fill_words(range.data() + start, bytes, word); });
  track_write(buffer, {range.data()}, {range.size() - range.size() % sizeof word});
}

void CmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                     const void* data) {
  const std::span<std::byte> kept = from(buffer)->keep(static_cast<const std::byte*>(data), size);
  record_copy(buffer, from(target)->data + offset, kept.data(), size);
}

}  // namespace weft::vulkan

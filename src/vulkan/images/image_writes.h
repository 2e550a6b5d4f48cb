// What the commands that write images share.
#pragma once

#include "runtime/threads/pool.h"
#include "vulkan/commands/command_buffer.h"
#include "vulkan/images/image.h"

namespace weft::vulkan {

/// A texel that is decoded and encoded takes about as long as copying this many bytes.
inline constexpr u64 kBytesPerConversion = 32;

/// Calls `run(first, end)` for ranges that cover `count` rows, on every core if they are worth it. A row takes about as
/// long as copying `row_bytes`.
template <class Run>
void share_rows(runtime::Pool& pool, u64 count, u64 row_bytes, const Run& run) {
  constexpr u64 kPieceBytes = 64 * 1024;
  static runtime::Cost cost;
  const u64 piece = kPieceBytes / (row_bytes + 1) + 1;
  pool.for_each((count + piece - 1) / piece, cost,
                [&](u64 first, u64 end) { run(first * piece, std::min(end * piece, count)); });
}

/// Records a command that calls `write(y, plane)` for each row of each plane.
template <class Write>
void record_rows(VkCommandBuffer buffer, u64 rows, u64 planes, u64 row_bytes, Write write) {
  from(buffer)->record(rows * planes * row_bytes, [=](Execution& execution) {
    share_rows(execution.pool, rows * planes, row_bytes, [&](u64 first, u64 end) {
      for (u64 row = first; row < end; ++row) write(row % rows, row / rows);
    });
  });
}

/// Part of one level, in blocks. Its planes are a volume's slices, and otherwise layers.
struct WrittenBox {
  u32 level;
  image::Extent first;
  image::Extent count;
};

/// Must follow each command that writes the image, to bring its decoded planes and its margins up to date.
void record_upkeep(VkCommandBuffer buffer, const Image& image, const WrittenBox& box);

/// Calls `use(aspect)` for each bit of `aspects`.
template <class Use>
void for_each_aspect(VkImageAspectFlags aspects, Use use) {
  for (; aspects != 0; aspects &= aspects - 1) use(aspects & ~(aspects - 1));
}

}  // namespace weft::vulkan

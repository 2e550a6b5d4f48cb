// Sorts triangles into tiles, with no list for each tile.
//
// A bin is up to 512 consecutive triangles. For each column and each row of tiles it has a bit for each triangle whose
// box reaches it, so a tile's triangles are the AND of two masks, and come out in the order that they were drawn:
//
//               column 0  1  2
//                    110 011 001     Tile (1, 0) has 011 & 110: only the second triangle.
//   row 0    110      A  AB          A triangle costs its width plus its height in bits, however many tiles it
//   row 1    011         B   BC      covers.
#pragma once

#include <bit>

#include "graphics/front/arena.h"
#include "graphics/plan.h"

namespace weft::graphics {

/// Consecutive triangles of one draw that share a layer and a viewport; or one clear.
struct Run {
  /// Whether a tile can take the other's triangles as more of these.
  bool goes_on_in(const Run& other) const {
    return command == other.command && block == other.block && viewport == other.viewport;
  }

  const Command* command = nullptr;
  const std::byte* block = nullptr;
  u32 first_triangle = 0;
  Box scissor;
  u32 layer = 0;
  u32 layers = 1;  ///< Only a clear has more.
  u8 view = 0;
  u8 viewport = 0;
  u8 sample_reach = 0;     ///< As CoverWork's.
  u16 first = 0, end = 0;  ///< Its bits in the bin's masks.
};

/// The tiles that a box of pixels reaches.
inline Box tiles_of(const Box& pixels) {
  constexpr i32 kSize = stages::kTileSize;
  return {pixels.left / kSize, pixels.top / kSize, (pixels.right + kSize - 1) / kSize,
          (pixels.bottom + kSize - 1) / kSize};
}

/// The triangles of one tile, run by run.
struct TileList {
  struct Entry {
    const Run* run;
    u32 first, count;  ///< In `triangles`.
  };
  std::vector<Entry> entries;
  std::vector<u32> triangles;  ///< Offsets in their runs' blocks. Only the first `size` count.
  u32 size = 0;
};

struct Bin {
  static constexpr u32 kCapacity = 512;
  static constexpr u32 kRunSpacing = 8;

  bool reaches(i32 column, i32 row, u32 layer) const {
    return column >= tiles.left && column < tiles.right && row >= tiles.top && row < tiles.bottom &&
           layer >= first_layer && layer < end_layer;
  }
  const u64* mask_of_column(i32 column) const { return columns + static_cast<size_t>(column - tiles.left) * words; }
  const u64* mask_of_row(i32 row) const { return rows + static_cast<size_t>(row - tiles.top) * words; }
  /// Appends its triangles in a tile that it reaches.
  void list(i32 column, i32 row, u32 layer, TileList& list) const;
  /// Asks for the memory that list() will read.
  void prefetch(i32 column, i32 row) const;

  Box tiles;
  u32 first_layer = ~0U, end_layer = 0;
  u32 words = 0;  ///< In each mask.
  const u64* columns = nullptr;
  const u64* rows = nullptr;
  const Run* runs = nullptr;
  const u16* run_numbers = nullptr;  ///< Of each kRunSpacing-th triangle.
};

class Binner {
 public:
  explicit Binner(Arena& arena) : arena_(arena) {}

  /// Starts to append to `bins`.
  void begin(std::vector<Bin>& bins);
  void add_triangles(Run run, std::span<const TileReach> reaches);
  void add_clear(const Run& run, const Box& pixels);
  /// Appends the last bin.
  void finish();

 private:
  void open_run(Run run, u32 count);

  Arena& arena_;
  std::vector<Bin>* bins_ = nullptr;
  std::vector<Run> runs_;
  std::array<TileReach, Bin::kCapacity> reaches_{};
  u32 count_ = 0;
};

}  // namespace weft::graphics

#include "graphics/tiles/tiler.h"

#include "runtime/threads/pool.h"

namespace weft::graphics {
namespace {

size_t tile_count(const Box& tiles, u32 layers) {
  return tiles.is_empty() ? 0 : size_t{layers} * (tiles.right - tiles.left) * (tiles.bottom - tiles.top);
}

}  // namespace

void Tiler::begin() {
  const Box area = Box::of(pass_.area);
  tiles_ = area.is_empty() ? Box() : tiles_of(area);
  owes_clears_ = has_resolves_ = false;
  for_each_attachment(pass_, [&](const Attachment& attachment) {
    owes_clears_ |= attachment.load == Load::Clear;
    has_resolves_ |= static_cast<bool>(attachment.resolved);
  });
  is_cleared_.assign(owes_clears_ ? tile_count(tiles_, pass_.layers) : 0, 0);
}

/// Whether the tile still needed them.
bool Tiler::take_clears(i32 column, i32 row, u32 layer) {
  if (!owes_clears_) return false;
  const size_t rows_before = size_t{layer} * (tiles_.bottom - tiles_.top) + (row - tiles_.top);
  return std::exchange(is_cleared_[rows_before * (tiles_.right - tiles_.left) + (column - tiles_.left)], 1) == 0;
}

void Tiler::draw(std::span<const Bin> bins, Reach reach, runtime::Engine engine) {
  Box tiles;
  u32 first_layer = pass_.layers, end_layer = 0;
  for (const Bin& bin : bins) {
    tiles = tiles | bin.tiles;
    first_layer = std::min(first_layer, bin.first_layer);
    end_layer = std::max(end_layer, bin.end_layer);
  }
  if ((reach != Reach::Drawn && owes_clears_) || (reach == Reach::End && has_resolves_))
    tiles = tiles_, first_layer = 0, end_layer = pass_.layers;

  const Flush flush{pass_, bins, watches_, engine, reach == Reach::End};
  const u64 columns = tiles.right - tiles.left, rows = tiles.bottom - tiles.top;
  runtime::Cost cost;  // One pass's tiles say nothing of the next one's, and the pool soon times them for itself.
  watches_.during([&] {
    pool_.for_each(tile_count(tiles, end_layer - first_layer), cost, [&](u64 first, u64 end) {
      const auto back_end = back_ends_.borrow();
      for (u64 i = first; i < end; ++i) {
        const auto column = static_cast<i32>(tiles.left + i % columns),
                   row = static_cast<i32>(tiles.top + i / columns % rows);
        const auto layer = static_cast<u32>(first_layer + i / columns / rows);
        if (pass_.view_mask == 0 || (pass_.view_mask >> layer & 1) != 0)
          back_end->draw_tile(flush, column, row, layer, take_clears(column, row, layer));
      }
    });
  });
  owes_clears_ &= reach == Reach::Drawn;
}

}  // namespace weft::graphics

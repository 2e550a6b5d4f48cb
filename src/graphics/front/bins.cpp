#include "graphics/front/bins.h"

#include "base/prefetch.h"

namespace weft::graphics {

static_assert(kMaxFramebufferExtent / stages::kTileSize <= 256, "a tile's column and row are bytes");

void Bin::list(i32 column, i32 row, u32 layer, TileList& list) const {
  const u64* const in_column = mask_of_column(column);
  const u64* const in_row = mask_of_row(row);
  if (list.triangles.size() < list.size + kCapacity + stages::kStampLanes)
    list.triangles.resize(2 * size_t{list.size + kCapacity});
  u32* const triangles = list.triangles.data();
  u32 first = list.size, size = first;
  const Run* run = runs;
  const auto finish_run = [&] {
    if (size == first) return;
    if (layer - run->layer >= run->layers) {
      size = first;
      return;
    }
    list.entries.push_back({run, first, size - first});
    first = size;
  };
  u32 at_first_bit = 0, run_end = 0;
  for (u32 word = 0; word < words; ++word) {
    for (u64 bits = in_column[word] & in_row[word]; bits != 0; bits &= bits - 1) {
      const u32 bit = 64 * word + std::countr_zero(bits);
      if (bit >= run_end) {
        finish_run();
        run = runs + run_numbers[bit / kRunSpacing];
        while (bit >= run->end) ++run;
        at_first_bit = run->first_triangle - run->first * sizeof(Triangle), run_end = run->end;
      }
      triangles[size++] = at_first_bit + bit * sizeof(Triangle);
    }
  }
  finish_run();
  list.size = size;
}

void Bin::prefetch(i32 column, i32 row) const {
  weft::prefetch(mask_of_column(column), words * sizeof(u64));
  weft::prefetch(mask_of_row(row), words * sizeof(u64));
  __builtin_prefetch(runs);
  __builtin_prefetch(run_numbers);
}

void Binner::begin(std::vector<Bin>& bins) {
  bins_ = &bins;
  runs_.clear();
  count_ = 0;
}

void Binner::open_run(Run run, u32 count) {
  run.first = count_;
  run.end = count_ + count;
  runs_.push_back(run);
}

void Binner::add_triangles(Run run, std::span<const TileReach> reaches) {
  while (!reaches.empty()) {
    const u32 taken = std::min<size_t>(reaches.size(), Bin::kCapacity - count_);
    open_run(run, taken);
    std::ranges::copy(reaches.first(taken), &reaches_[count_]);
    count_ += taken;
    if (count_ == Bin::kCapacity) finish();
    run.first_triangle += taken * sizeof(Triangle);
    reaches = reaches.subspan(taken);
  }
}

void Binner::add_clear(const Run& run, const Box& pixels) {
  const Box tiles = tiles_of(pixels);
  open_run(run, 1);
  reaches_[count_++] = {static_cast<u8>(tiles.left), static_cast<u8>(tiles.top), static_cast<u8>(tiles.right - 1),
                        static_cast<u8>(tiles.bottom - 1)};
  if (count_ == Bin::kCapacity) finish();
}

void Binner::finish() {
  if (count_ == 0) return;
  TileReach all = reaches_[0];
  for (const TileReach& reach : std::span(reaches_).first(count_))
    all = {std::min(all.left, reach.left), std::min(all.top, reach.top), std::max(all.right, reach.right),
           std::max(all.bottom, reach.bottom)};
  Bin bin{.tiles = {all.left, all.top, all.right + 1, all.bottom + 1}, .words = (count_ + 63) / 64};
  for (const Run& run : runs_) {
    bin.first_layer = std::min(bin.first_layer, run.layer);
    bin.end_layer = std::max(bin.end_layer, run.layer + run.layers);
  }
  bin.runs = arena_.keep_copy<Run>(runs_).data();
  u16* const run_numbers = arena_.keep<u16>((count_ + Bin::kRunSpacing - 1) / Bin::kRunSpacing);
  for (u32 bit = 0, run = 0; bit < count_; bit += Bin::kRunSpacing) {
    while (bit >= runs_[run].end) ++run;
    run_numbers[bit / Bin::kRunSpacing] = run;
  }
  bin.run_numbers = run_numbers;

  // Each triangle flips its bit where it starts and after it ends, and a running XOR fills in between.
  const auto masks = [&](u8 TileReach::*first, u8 TileReach::*last) {
    const size_t words = bin.words, size = (all.*last - all.*first + 2) * words;
    u64* const bits = arena_.keep<u64>(size);
    std::fill_n(bits, size, 0);
    const auto line = [&](u32 index) { return bits + (index - all.*first) * words; };
    // Neighbours mostly flip the same words, and would wait for each other.
    for (u32 place = 0, count = count_; place < std::min(count, 64U); ++place) {
      for (u32 word = 0; 64 * word + place < count; ++word) {
        const TileReach reach = reaches_[64 * word + place];
        line(reach.*first)[word] ^= u64{1} << place;
        line(reach.*last + 1)[word] ^= u64{1} << place;
      }
    }
    for (size_t i = words; i < size; ++i) bits[i] ^= bits[i - words];
    return bits;
  };
  bin.columns = masks(&TileReach::left, &TileReach::right);
  bin.rows = masks(&TileReach::top, &TileReach::bottom);
  bins_->push_back(bin);
  begin(*bins_);
}

}  // namespace weft::graphics

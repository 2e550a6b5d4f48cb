#include "graphics/tiles/tile_buffer.h"

#include <cstring>
#include <tuple>

#include "base/prefetch.h"

namespace weft::graphics {
namespace {

using stages::kStampLanes;
using stages::kTileSize;

constexpr size_t kPlaneWords = stages::kPlanePitch / sizeof(u32);

/// A row of stamps is a row of quads.
size_t word_at(u32 x, u32 y) { return y / 2 * (2 * kTileSize) + x / 2 * 4 + y % 2 * 2 + x % 2; }

enum class Direction : u8 { ToPlanes, ToSurface };

/// A texel is `kWords` words of type Word.
template <class Word, u32 kWords, Direction kDirection>
void move_texel(std::byte* texels, u32* planes) {
  std::array<Word, kWords> packed;
  if constexpr (kDirection == Direction::ToPlanes) std::memcpy(packed.data(), texels, sizeof packed);
#pragma GCC unroll 8
  for (u32 i = 0; i < packed.size(); ++i) {
    u32& word = planes[i * kPlaneWords];
    if constexpr (kDirection == Direction::ToPlanes) {
      word = packed[i];
    } else {
      packed[i] = static_cast<Word>(word);
    }
  }
  if constexpr (kDirection == Direction::ToSurface) std::memcpy(texels, packed.data(), sizeof packed);
}

/// Moves a whole stamp, whose rows start at `upper` and `lower`.
template <class Word, u32 kWords, Direction kDirection>
void move_stamp(std::byte* upper, std::byte* lower, u32* planes) {
  using Quad [[gnu::vector_size(4 * sizeof(u32))]] = u32;
  using Packed [[gnu::vector_size(4 * sizeof(Word))]] = Word;
  // Vectors [0, kWords) are the upper row and the rest the lower; or the left quad and the right.
  std::array<Quad, 2 * size_t{kWords}> rows, quads;
  const auto texels = [&](u32 i) { return (i < kWords ? upper : lower) + i % kWords * sizeof(Packed); };
  const auto words = [&](u32 i) { return planes + i % kWords * kPlaneWords + i / kWords * 4; };
  const auto swap_halves = [](const auto& from, auto& to) {
#pragma GCC unroll 4
    for (u32 i = 0; i < kWords; ++i) {
      to[i] = __builtin_shufflevector(from[i], from[kWords + i], 0, 1, 4, 5);
      to[kWords + i] = __builtin_shufflevector(from[i], from[kWords + i], 2, 3, 6, 7);
    }
  };
  Packed packed;
  if constexpr (kDirection == Direction::ToPlanes) {
#pragma GCC unroll 4
    for (u32 i = 0; i < rows.size(); ++i) {
      std::memcpy(&packed, texels(i), sizeof packed);
      rows[i] = __builtin_convertvector(packed, Quad);
    }
#pragma GCC unroll 4
    for (u32 i = 0; kWords == 2 && i < rows.size(); i += 2)
      std::tie(rows[i], rows[i + 1]) = std::pair(__builtin_shufflevector(rows[i], rows[i + 1], 0, 2, 4, 6),
                                                 __builtin_shufflevector(rows[i], rows[i + 1], 1, 3, 5, 7));
    swap_halves(rows, quads);
#pragma GCC unroll 4
    for (u32 i = 0; i < quads.size(); ++i) std::memcpy(words(i), &quads[i], sizeof(Quad));
  } else {
#pragma GCC unroll 4
    for (u32 i = 0; i < quads.size(); ++i) std::memcpy(&quads[i], words(i), sizeof(Quad));
    swap_halves(quads, rows);
#pragma GCC unroll 4
    for (u32 i = 0; kWords == 2 && i < rows.size(); i += 2)
      std::tie(rows[i], rows[i + 1]) = std::pair(__builtin_shufflevector(rows[i], rows[i + 1], 0, 4, 1, 5),
                                                 __builtin_shufflevector(rows[i], rows[i + 1], 2, 6, 3, 7));
#pragma GCC unroll 4
    for (u32 i = 0; i < rows.size(); ++i) {
      packed = __builtin_convertvector(rows[i], Packed);
      std::memcpy(texels(i), &packed, sizeof packed);
    }
  }
}

template <class Word, u32 kWords, Direction kDirection>
void move_rows(const image::Surface& surface, const TilePlace& place, u32 sample, u32* planes) {
  constexpr size_t kBytes = sizeof(Word) * kWords;
  constexpr u32 kRowsAhead = 8;  // A tile's rows are too short for the CPU's own prefetcher.
  const Box& all = place.pixels;
  const auto whole = [](i32 from, i32 to, i32 step) {
    return std::pair((from + step - 1) / step * step, to / step * step);
  };
  const auto [left, right] = whole(all.left, all.right, stages::kStampWidth);
  const auto [top, bottom] = whole(all.top, all.bottom, stages::kStampHeight);
  const bool has_stamps = kWords <= 2 && left < right;
  std::byte* const corner = surface.texel(place.x, place.y, place.layer, sample);
  const size_t pitch = surface.row_pitch;

  for (i32 y = all.top; y < all.bottom; ++y) {
    std::byte* const row = corner + y * pitch;
    if (y + static_cast<i32>(kRowsAhead) < all.bottom) prefetch(row + kRowsAhead * pitch, all.right * kBytes);
    const auto move_singly = [&](i32 from, i32 to) {
      for (i32 x = from; x < to; ++x) move_texel<Word, kWords, kDirection>(row + x * kBytes, planes + word_at(x, y));
    };
    if (!has_stamps || y < top || y >= bottom) {
      move_singly(all.left, all.right);
      continue;
    }
    move_singly(all.left, left);
    move_singly(right, all.right);
    if constexpr (kWords <= 2) {
      u32* const stamps = planes + word_at(0, y);
      for (size_t x = left; y % 2 == 0 && x < static_cast<size_t>(right); x += stages::kStampWidth)
        move_stamp<Word, kWords, kDirection>(row + x * kBytes, row + pitch + x * kBytes, stamps + 2 * x);
    }
  }
}

template <Direction kDirection>
void move_sample(const image::Surface& surface, const TilePlace& place, u32 sample, u32* planes) {
  switch (surface.format->bytes) {
    case 1: return move_rows<u8, 1, kDirection>(surface, place, sample, planes);
    case 2: return move_rows<u16, 1, kDirection>(surface, place, sample, planes);
    case 4: return move_rows<u32, 1, kDirection>(surface, place, sample, planes);
    case 8: return move_rows<u32, 2, kDirection>(surface, place, sample, planes);
    default: return move_rows<u32, 4, kDirection>(surface, place, sample, planes);
  }
}

}  // namespace

void TileBuffer::begin(const image::Surface& surface, const TilePlace& place) {
  surface_ = &surface;
  place_ = &place;
  words_ = (surface.format->bytes + 3U) / 4;
  contents_ = Contents::InSurface;
  has_changed_ = false;
}

void TileBuffer::make_room() {
  if (const size_t needed = size_t{words_} * surface_->samples; planes_.size() < needed) planes_.resize(needed);
}

void TileBuffer::abandon_contents() {
  make_room();
  if (surface_->samples > 1) is_split_.fill(0);
  contents_ = Contents::InPlanes;
}

ColorPlanes TileBuffer::open(bool will_write) {
  if (contents_ != Contents::InPlanes) {
    make_room();
    const bool is_split = contents_ == Contents::InSurface || !is_color();
    if (surface_->samples > 1) is_split_.fill(is_split);
    for (u32 sample = 0; sample < (is_split ? surface_->samples : 1); ++sample) {
      if (contents_ == Contents::InSurface) {
        move_sample<Direction::ToPlanes>(*surface_, *place_, sample, planes_of(sample)->words.data());
      } else {
        for (u32 word = 0; word < words_; ++word) planes_of(sample)[word].words.fill(cleared_[word]);
      }
    }
    contents_ = Contents::InPlanes;
  }
  has_changed_ |= will_write;
  return {reinterpret_cast<std::byte*>(planes_.data()), is_split_.data()};
}

image::Texel TileBuffer::texel(u32 x, u32 y, u32 sample) {
  open(false);
  if (is_split_[word_at(x, y) / kStampLanes] == 0) sample = 0;
  Words words{};
  for (u32 word = 0; word < words_; ++word) words[word] = planes_of(sample)[word].words[word_at(x, y)];
  return image::decode_texel(*surface_->format, reinterpret_cast<const std::byte*>(words.data()));
}

void TileBuffer::split_all() {
  for (size_t stamp = 0; surface_->samples > 1 && stamp < is_split_.size(); ++stamp) {
    if (std::exchange(is_split_[stamp], 1) != 0) continue;
    for (u32 plane = words_; plane < words_ * surface_->samples; ++plane)
      std::copy_n(&planes_[plane % words_].words[stamp * kStampLanes], kStampLanes,
                  &planes_[plane].words[stamp * kStampLanes]);
  }
}

void TileBuffer::clear(const Box& pixels, const image::Texel& value) {
  Words words{};
  image::encode_clear_value(*surface_->format, value, reinterpret_cast<std::byte*>(words.data()));
  has_changed_ = true;
  if (pixels == place_->pixels) {
    cleared_ = words;
    contents_ = Contents::Cleared;
    return;
  }
  open(true);
  split_all();
  for (u32 plane = 0; plane < words_ * surface_->samples; ++plane)
    for (i32 y = pixels.top; y < pixels.bottom; ++y)
      for (i32 x = pixels.left; x < pixels.right; ++x) planes_[plane].words[word_at(x, y)] = words[plane % words_];
}

void TileBuffer::fill_surface(const image::Surface& target) const {
  const Box& pixels = place_->pixels;
  const size_t bytes = target.format->bytes, row_bytes = bytes * (pixels.right - pixels.left);
  std::array<std::byte, kTileSize * sizeof(Words)> row;
  std::memcpy(row.data(), cleared_.data(), bytes);
  for (size_t filled = bytes; filled < row_bytes; filled *= 2) std::memcpy(&row[filled], row.data(), filled);
  for (u32 sample = 0; sample < target.samples; ++sample)
    for (i32 y = pixels.top; y < pixels.bottom; ++y)
      std::memcpy(target.texel(place_->x + pixels.left, place_->y + y, place_->layer, sample), row.data(), row_bytes);
}

void TileBuffer::store() {
  if (!std::exchange(has_changed_, false)) return;
  if (contents_ == Contents::Cleared) return fill_surface(*surface_);
  split_all();
  for (u32 sample = 0; sample < surface_->samples; ++sample)
    move_sample<Direction::ToSurface>(*surface_, *place_, sample, planes_of(sample)->words.data());
}

void TileBuffer::resolve(const image::Surface& target, Resolve mode, runtime::Engine engine) {
  if (contents_ == Contents::Cleared) return fill_surface(target);
  const ColorPlanes planes = open(false);
  if (mode == Resolve::Average && is_color() && !surface_->format->is_integer() && surface_->samples > 1)
    resolve_routine(*surface_->format, surface_->samples, engine).call(&planes);
  // Depths are never negative, so as floats too their bits are in order.
  for (u32 sample = 1; !is_color() && mode >= Resolve::Min && sample < surface_->samples; ++sample)
    std::ranges::transform(planes_[0].words, planes_[sample].words, planes_[0].words.begin(),
                           [mode](u32 a, u32 b) { return mode == Resolve::Min ? std::min(a, b) : std::max(a, b); });
  move_sample<Direction::ToSurface>(target, *place_, 0, planes_[0].words.data());
}

}  // namespace weft::graphics

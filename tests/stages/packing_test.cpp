// Generated code packs and unpacks colours as the host does.
#include "stages/packing.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "graphics/routines/code.h"

namespace weft::stages {
namespace {

constexpr u32 kTexels = 1024;
using Columns = std::array<std::array<u32, kTexels>, 4>;

struct Conversion {
  const Columns* from = nullptr;
  Columns* to = nullptr;
};

/// Applies `convert` to four words of each texel.
template <class Convert>
Columns converted(const Columns& from, Convert convert) {
  const auto write = [&] {
    const auto work = launched_work<Conversion>();
    For(Int(0), kTexels * sizeof(u32), kStampBytes, [&](const Int& offset) {
      const auto column = [&](u32 i) { return offset + i * sizeof from[0]; };
      const UInts results =
          convert(lang::tabulate(4, [&](u32 i) { return graphics::load_stamp<UInt>(work(work->from), column(i)); }));
      for (u32 i = 0; i < results.size(); ++i) graphics::store_stamp(work(work->to), column(i), results[i]);
    });
  };
  Columns to{};
  const Conversion conversion{&from, &to};
  graphics::SharedRoutine("convert", write, runtime::default_engine()).call(&conversion);
  return to;
}

image::Texel row_of(const Columns& columns, u32 i) {
  return {columns[0][i], columns[1][i], columns[2][i], columns[3][i]};
}
image::Texel decoded(const image::Format& format, const image::Texel& words) {
  return decode_texel(format, reinterpret_cast<const std::byte*>(words.data()));
}

/// Every byte takes every value.
Columns codes() {
  std::mt19937 random(1);
  Columns columns;
  for (auto& column : columns)
    for (u32 i = 0; i < kTexels; ++i) column[i] = i < 256 ? i * 0x01010101 : random();
  return columns;
}

TEST(Packing, UnpacksAsTheHostDoes) {
  const Columns words = codes();
  for (const image::Format& format : image::all_formats()) {
    if (!format.is_for_vertices() && !format.is_color_target()) continue;
    const Columns colors = converted(words, [&](const UInts& given) { return unpack(format, given); });
    const float tolerance = format.encoding == image::Encoding::Srgb ? 4e-4F : 0x1p-22F;
    for (u32 i = 0; i < kTexels; ++i) {
      const image::Texel expected = decoded(format, row_of(words, i));
      for (u32 k = 0; k < 4; ++k) {
        const float wanted = std::bit_cast<float>(expected[k]), given = std::bit_cast<float>(colors[k][i]);
        const bool is_close =
            std::isnan(wanted) ? std::isnan(given) : std::abs(given - wanted) <= tolerance * std::abs(wanted);
        const bool must_be_exact = format.is_integer() || wanted == 0 || wanted == 1 || std::isinf(wanted);
        ASSERT_TRUE(must_be_exact ? colors[k][i] == expected[k] : is_close)
            << format.name << ", component " << k << ": " << given << ", not " << wanted;
      }
    }
  }
}

// Blending leaves a pixel as it was only if this holds.
TEST(Packing, GivesBackEachCodeThatItUnpacked) {
  const Columns words = codes();
  for (const image::Format& format : image::formats()) {
    if (!format.is_color_target()) continue;
    const Columns again = converted(words, [&](const UInts& given) { return pack(format, unpack(format, given)); });
    for (u32 i = 0; i < kTexels; ++i) {
      const image::Texel before = decoded(format, row_of(words, i)), after = decoded(format, row_of(again, i));
      for (u32 k = 0; k < 4; ++k) {
        const auto is_nan = [&](u32 bits) { return !format.is_integer() && std::isnan(std::bit_cast<float>(bits)); };
        ASSERT_TRUE(before[k] == after[k] || (is_nan(before[k]) && is_nan(after[k]))) << format.name << ", texel " << i;
      }
    }
  }
}

}  // namespace
}  // namespace weft::stages

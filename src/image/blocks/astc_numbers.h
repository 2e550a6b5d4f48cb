// ASTC's "integer sequence encoding". A number is a few low bits, and perhaps a trit or a quint above them; five
// trits share 8 bits, and three quints share 7.
#pragma once

#include "image/blocks/codecs.h"

namespace weft::image {

struct AstcRange {
  u32 base;  ///< 3 for a trit, 5 for a quint, or 1.
  u32 bits;

  /// The ranges in rising order: 2, 3, 4, 5, 6, 8, 10, 12, 16 and so on to 256 values.
  static constexpr u32 kCount = 21;
  static constexpr AstcRange numbered(u32 number) {
    if (number == 0) return {1, 1};
    return number % 3 == 1   ? AstcRange{3, number / 3}
           : number % 3 == 2 ? AstcRange{1, number / 3 + 2}
                             : AstcRange{5, number / 3 - 1};
  }

  u32 bits_for(u32 count) const {
    return count * bits + (base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0);
  }
  /// Fills `numbers` from a sequence that starts at bit `first`.
  void read(const BlockBits& block, u32 first, std::span<i32> numbers) const;

  /// From 0 to 255.
  i32 as_color(u32 number) const;
  /// From 0 to 64.
  i32 as_weight(u32 number) const;
};

}  // namespace weft::image

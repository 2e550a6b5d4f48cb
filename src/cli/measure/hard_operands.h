// Seeded operands on which arithmetic tends to go wrong.
#pragma once

#include <array>
#include <random>

#include "ir/type.h"

namespace weft::measure {

class HardOperands {
 public:
  /// The bits of three operands of one type. They are often related: nearly equal, or a product and its factors.
  std::array<u64, 3> next(ir::Type type);

 private:
  u64 below(u64 limit) { return random_() % limit; }
  u64 pattern(u32 width);
  u64 integer(ir::Type type);
  u64 real(ir::Type type);
  u64 nudged(ir::Type type, u64 bits) { return (bits + below(5) - 2) & all_ones(type); }

  std::mt19937_64 random_;
};

}  // namespace weft::measure

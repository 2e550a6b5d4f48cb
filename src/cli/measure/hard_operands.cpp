#include "measure/hard_operands.h"

#include <algorithm>
#include <cmath>

#include "builtins/math/float_format.h"

namespace weft::measure {

/// Short numbers make exact results and ties; long runs of ones or zeros make near-ties and long carries.
u64 HardOperands::pattern(u32 width) {
  const u64 all = ~u64{0} >> (64 - width);
  const auto runs = [&](int edges) {
    u64 bits = 0;
    while (edges-- > 0) bits ^= all >> below(width);
    return bits;
  };
  const u64 noise = random_() & all;
  switch (below(6)) {
    case 0: return noise;
    case 1: return noise & ~runs(1);
    case 2: return noise | runs(1);
    case 3: return runs(2);
    case 4: return runs(3);
    default: return (below(2) == 0 ? below(3) : ~below(3)) & all;
  }
}

u64 HardOperands::integer(ir::Type type) {
  const u32 width = bit_width(type);
  switch (below(4)) {
    case 0: return below(2 * width + 4);
    case 1: return (pattern(width) >> below(width) ^ -below(2)) & all_ones(type);
    case 2: return (below(2) == 0 ? below(4400) - 2200 : sign_bit(type) + below(3) - 1) & all_ones(type);
    default: return pattern(width);
  }
}

u64 HardOperands::real(ir::Type type) {
  const builtins::FloatFormat format(bit_width(type));
  // Where subnormals begin, numbers overflow, products do either, and narrower floats and integers end.
  const int landmarks[] = {
      -format.bias, format.bias + 1, -format.bias / 2, format.bias / 2, 0, -149, -126, 127, -24, -14, 15, 31, 52, 63};
  const int near = below(2) == 0 ? static_cast<int>(below(3)) - 1 : static_cast<int>(below(121)) - 60;
  const int field =
      below(8) == 0 ? below(2 * format.bias + 2) : format.bias + landmarks[below(std::size(landmarks))] + near;
  const u64 fraction = below(16) == 0 ? 0 : pattern(format.fraction_bits);
  return below(2) * sign_bit(type) |
         static_cast<u64>(std::clamp(field, 0, 2 * format.bias + 1)) << format.fraction_bits | fraction;
}

std::array<u64, 3> HardOperands::next(ir::Type type) {
  if (type == ir::Type::Bool) return {below(2), below(2), below(2)};
  if (is_int(type)) {
    const u64 a = integer(type), b = integer(type), c = integer(type);
    return {below(4) != 0 ? a : nudged(type, below(2) == 0 ? b : b * c), b, c};
  }
  const u64 a = real(type), b = real(type), c = real(type);
  const double x = float_value(type, a), y = float_value(type, b), z = float_value(type, c);
  const auto near = [&](double value) { return nudged(type, float_bits(type, value)); };
  // `value`, with an exponent that is a little way from that of `other`.
  const auto beside = [&](double value, double other) {
    int own = 0, wanted = 0;
    std::frexp(other, &wanted);
    return float_bits(type, std::ldexp(std::frexp(value, &own), wanted + static_cast<int>(below(129)) - 64));
  };
  switch (below(8)) {
    case 0: return {a, near(below(2) == 0 ? x : -x), c};
    case 1: return {near(y * z), b, c};
    case 2: return {near(y * y), b, c};
    case 3: return {a, b, near(-x * y)};
    case 4: return {a, beside(y, x), c};
    case 5: return {a, b, beside(z, x * y)};
    default: return {a, b, c};
  }
}

}  // namespace weft::measure

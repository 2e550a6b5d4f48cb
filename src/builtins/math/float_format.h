// The layout of a float, and the tricks on it that several built-ins use.
#pragma once

#include <cmath>

#include "lang/lang.h"

namespace weft::builtins {

struct FloatFormat {
  int fraction_bits;
  int bias;

  explicit constexpr FloatFormat(u32 width)
      : fraction_bits(width == 16   ? 10
                      : width == 32 ? 23
                                    : 52),
        bias(width == 16   ? 15
             : width == 32 ? 127
                           : 1023) {}
  /// Also the bits of infinity.
  constexpr u64 exponent_mask() const { return static_cast<u64>(2 * bias + 1) << fraction_bits; }
};

inline constexpr double kInfinity = HUGE_VAL;

/// Adding this to a float below 2^22 rounds it to an integer, which is then in the sum's low bits.
inline constexpr double kRounder = 0x1.8p23;

/// The coefficients start with the constant one.
inline lang::Float polynomial(const lang::Float& x, std::initializer_list<float> coefficients) {
  const float* at = coefficients.end();
  lang::Float sum = *--at;
  while (at != coefficients.begin()) sum = fma(sum, x, *--at);
  return sum;
}

/// For a normalised format's code and its largest one. With the reciprocal in two parts, the product rounds as the
/// quotient does.
inline lang::Float divided_exactly(const lang::Float& code, double largest) {
  const double exact = 1 / largest;
  const auto reciprocal = static_cast<float>(exact);
  return fma(code, reciprocal, code * (exact - reciprocal));
}

/// Unlike clamp(), keeps a NaN.
inline lang::Float limited(const lang::Float& x, double low, double high) {
  const lang::Float raised = select(x < low, low, x);
  return select(raised > high, high, raised);
}

/// Negates `x` where the top bit of `sign` is set. Its other bits must be clear.
inline lang::Float flipped(const lang::Float& x, const lang::UInt& sign) {
  return jit::bit_cast<float>(jit::bit_cast<u32>(x) ^ sign);
}

inline lang::UInt sign_of(const lang::Float& x) { return jit::bit_cast<u32>(x) & 0x80000000; }

}  // namespace weft::builtins

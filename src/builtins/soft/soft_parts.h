// Takes floats apart and puts them together, on words.
#pragma once

#include "builtins/math/float_format.h"
#include "builtins/soft/words.h"

namespace weft::builtins::soft {

using lang::Bool;
using lang::Float;
using lang::Int;
using lang::UInt;

inline constexpr FloatFormat kDouble(64);
inline constexpr u32 kSignBit = 0x80000000;

/// How many bits of the top word are fraction.
constexpr int top_fraction_bits(FloatFormat format) { return format.fraction_bits % 32; }
constexpr u32 top_of_infinity(FloatFormat format) { return (2 * format.bias + 1) << top_fraction_bits(format); }
constexpr u32 top_of_nan(FloatFormat format) { return top_of_infinity(format) | 1 << (top_fraction_bits(format) - 1); }

/// The fields of a double, or of a float that stands in the high word.
struct Fields {
  UInt sign;  ///< In its place.
  Wide magnitude;
  Bool is_zero, is_finite, is_infinite, is_nan;
  Int field;         ///< The biased exponent, which for a subnormal is 1.
  Wide significand;  ///< With its hidden bit.

  explicit Fields(const Wide& bits, FloatFormat format = kDouble) {
    const int shift = top_fraction_bits(format);
    sign = bits[1] & kSignBit;
    magnitude = wide(bits[0], bits[1] & ~kSignBit);
    const UInt summary = magnitude[1] | min(bits[0], 1);
    is_zero = summary == 0;
    is_finite = summary < top_of_infinity(format);
    is_infinite = summary == top_of_infinity(format);
    is_nan = summary > top_of_infinity(format);
    field = max(convert<i32>(magnitude[1] >> shift), 1);
    significand = wide(bits[0], magnitude[1] - convert<u32>((field - 1) << shift));
  }
};

/// A magnitude as normal / 2^63 * 2^exponent, where the top bit of `normal` is set unless it is zero.
struct Unpacked : Fields {
  Wide normal;
  Int exponent;

  explicit Unpacked(const Wide& bits, FloatFormat format = kDouble) : Fields(bits, format) {
    const Int zeros = leading_zeros(significand);
    normal = shifted_left(significand, zeros);
    exponent = field - zeros + (31 - top_fraction_bits(format) - format.bias);
  }
};

/// Rounds to nearest even. The hidden bit of `significand` is the one below its top, and `field` is the
/// biased exponent: 1 where that bit is clear. Rounding up may carry into the exponent, even to infinity.
template <size_t N>
Words<N> packed(const Int& field, const Words<N>& significand, FloatFormat format) {
  const int extra = Words<N>::kBits - 2 - format.fraction_bits;
  const UInt increment = (significand[0] >> extra & 1) + ((1 << (extra - 1)) - 1);
  Words<N> bits = shifted_right(significand + Words<N>::low(increment), extra);
  bits.back() += convert<u32>(field - 1) << top_fraction_bits(format);
  return choose(field > 2 * format.bias, Words<N>::high(top_of_infinity(format)), bits);
}

/// As packed(), for a hidden bit that is set and any unbiased exponent.
template <size_t N>
Words<N> rounded(const Int& exponent, const Words<N>& significand, FloatFormat format = kDouble) {
  const Int field = exponent + format.bias;
  return packed(max(field, 1), shifted_right_sticky(significand, clamp(1 - field, 0, Words<N>::kBits - 1)), format);
}

/// What overrides a computed magnitude. A later member wins over an earlier.
struct Special {
  Bool is_zero, is_infinite, is_nan;
};

template <size_t N>
Words<N> finished(const UInt& sign, const Words<N>& magnitude, const Special& special, FloatFormat format = kDouble) {
  const UInt top =
      select(special.is_nan, top_of_nan(format), select(special.is_infinite, top_of_infinity(format), UInt(0)));
  Words<N> bits = choose(special.is_zero || special.is_infinite || special.is_nan, Words<N>::high(top), magnitude);
  bits.back() |= sign;
  return bits;
}

}  // namespace weft::builtins::soft

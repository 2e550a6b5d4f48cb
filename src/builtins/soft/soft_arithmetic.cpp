// The correctly rounded operations on doubles.
#include "builtins/soft/soft.h"
#include "builtins/soft/soft_parts.h"

namespace weft::builtins::soft {
namespace {

/// Rounds significand / 2^62 * 2^exponent, where the significand's top bit is at 62 or 63.
Wide rounded_from_two_places(const Int& exponent, const Wide& significand) {
  const Bool is_high = significand.is_negative();
  return rounded(exponent + convert<i32>(is_high), choose(is_high, shifted_right_sticky(significand, 1), significand));
}

/// Bits [shift, shift + 32) of a signed number that has none above them.
Float estimate(const Wide& x, int shift) { return convert<float>(convert<i32>(shifted_right(x, shift)[0])); }

Wide nearest_integer(const Float& x) { return sign_extended(convert<i32>(jit::round_even(x))); }

/// The floor of a result that is less than 1 from `nearest`, on the side that the sign of `remainder` gives. It is
/// moved `shift` bits up, and has a sticky bit.
Wide settled(const Wide& nearest, const Wide& remainder, int shift) {
  const Wide below = nearest - Wide::low(remainder[1] >> 31);
  return sticky(shifted_left(below, shift), remainder[0] | remainder[1]);
}

}  // namespace

Wide add(const Wide& x, const Wide& y) {
  const Bool swaps = is_below(absolute(x), absolute(y));
  const Fields large(choose(swaps, y, x)), small(choose(swaps, x, y));
  const Bool subtracts = large.sign != small.sign;

  const Wide aligned = shifted_right_sticky(shifted_left(small.significand, 9), min(large.field - small.field, 63));
  const Wide sum = shifted_left(large.significand, 9) + negated_if(subtracts, aligned);
  const Int shift = min(leading_zeros(sum) - 1, large.field);  // the limit leaves a subnormal as it is
  const Wide magnitude = packed(large.field + 1 - shift, shifted_left(sum, shift), kDouble);

  const Bool is_zero = sum.is_zero() && large.is_finite;
  return finished(select(is_zero, large.sign & small.sign, large.sign), magnitude,
                  {is_zero, large.is_infinite, large.is_nan || (small.is_infinite && subtracts)});
}

Wide multiply(const Wide& x, const Wide& y) {
  const Unpacked a(x), b(y);
  const Words<4> product = full_product(a.normal, b.normal);
  const Wide top = sticky(wide(product[2], product[3]), product[0] | product[1]);
  const Bool is_zero = a.is_zero || b.is_zero, is_infinite = a.is_infinite || b.is_infinite;
  return finished(a.sign ^ b.sign, rounded_from_two_places(a.exponent + b.exponent, top),
                  {is_zero, is_infinite, a.is_nan || b.is_nan || (is_zero && is_infinite)});
}

// Long division with three signed digits of 19 bits. A digit is estimated to 20.5 bits and rounded, so the
// remainders stay under 1.21, 0.93 and 0.83 times the divisor, and their products can wrap without harm.
Wide divide(const Wide& x, const Wide& y) {
  const Unpacked a(x), b(y);
  const Wide divisor = shifted_right(b.normal | Wide::high(kSignBit), 11);
  const Float scale = 0x1p19 / estimate(divisor, 24);
  Wide remainder = shifted_right(a.normal, 11), quotient = Wide::all(0);
  for (int step = 0; step < 3; ++step) {
    const Wide digit = nearest_integer(estimate(remainder, 24) * scale);
    remainder = shifted_left(remainder, 19) - digit * divisor;
    quotient = shifted_left(quotient, 19) + digit;
  }
  return finished(a.sign ^ b.sign,
                  rounded_from_two_places(a.exponent - b.exponent - 1, settled(quotient, remainder, 6)),
                  {a.is_zero || b.is_infinite, a.is_infinite || b.is_zero,
                   a.is_nan || b.is_nan || (a.is_zero && b.is_zero) || (a.is_infinite && b.is_infinite)});
}

// The root of m in [1, 4) is found to 19, 37 and then 55 fraction bits, as in divide(). With p of them known,
// `root` is s * 2^55 and `remainder` is (m - s * s) * 2^(55 + p).
Wide square_root(const Wide& x) {
  const Unpacked a(x);
  const Wide even = shifted_right(a.normal | Wide::high(kSignBit), 11);
  const Wide square = choose((a.exponent & 1) != 0, shifted_left(even, 1), even);
  const Float m = estimate(square, 24) * 0x1p-28, reciprocal = inverse_sqrt(m);

  const Wide first = nearest_integer(m * reciprocal * 0x1p19);
  Wide root = shifted_left(first, 36), remainder = shifted_left(square, 22) - first * root;
  for (const int place : {18, 0}) {
    const Wide digit = nearest_integer(estimate(remainder, 28) * (reciprocal * 0x1p-10));
    const Wide next = root + shifted_left(digit, place);
    remainder = shifted_left(remainder, 18) - digit * (root + next);
    root = next;
  }
  return finished(a.sign, packed((a.exponent >> 1) + kDouble.bias, settled(root, remainder, 7), kDouble),
                  {a.is_zero, a.is_infinite, a.is_nan || (a.sign != 0 && !a.is_zero)});
}

// Both terms are 128 bits wide and end in 20 zeros or more, so the sum is exact wherever they can cancel.
Wide multiply_add(const Wide& x, const Wide& y, const Wide& z) {
  constexpr int kExponentOfZero = -8192;
  const Unpacked a(x), b(y), c(z);
  const Bool product_is_zero = a.is_zero || b.is_zero, product_is_infinite = a.is_infinite || b.is_infinite;
  const UInt product_sign = a.sign ^ b.sign;
  const Bool subtracts = product_sign != c.sign;

  // Each term is its words / 2^125 * 2^exponent.
  const Words<4> product = full_product(shifted_right(a.normal, 1), shifted_right(b.normal, 1));
  const Wide lowered = shifted_right(c.normal, 2);
  const Words<4> addend{{0, 0, lowered[0], lowered[1]}};
  const Int product_exponent = select(product_is_zero, kExponentOfZero, a.exponent + b.exponent + 1);
  const Int addend_exponent = select(c.is_zero, kExponentOfZero, c.exponent);

  const Bool addend_leads = addend_exponent > product_exponent;
  const Words<4> trailing =
      shifted_right_sticky(choose(addend_leads, product, addend), min(abs(product_exponent - addend_exponent), 127));
  const Words<4> sum = choose(addend_leads, addend, product) + negated_if(subtracts, trailing);
  const Words<4> size = negated_if(sum.is_negative(), sum);
  const Int shift = leading_zeros(size) - 1;
  const Words<4> normal = shifted_left(size, shift);
  const Wide magnitude = rounded(max(product_exponent, addend_exponent) + 1 - shift,
                                 sticky(wide(normal[2], normal[3]), normal[0] | normal[1]));

  const UInt sum_sign = select(addend_leads, c.sign, product_sign) ^ (sum[3] & kSignBit);
  const UInt finite_sign = select(size.is_zero(), product_sign & c.sign, sum_sign);
  const Bool is_invalid = product_is_infinite && (product_is_zero || (c.is_infinite && subtracts));
  return finished(
      select(c.is_infinite, c.sign, select(product_is_infinite, product_sign, finite_sign)), magnitude,
      {size.is_zero(), product_is_infinite || c.is_infinite, a.is_nan || b.is_nan || c.is_nan || is_invalid});
}

}  // namespace weft::builtins::soft

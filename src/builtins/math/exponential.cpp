#include <numbers>

#include "builtins/math/float_format.h"
#include "builtins/math/math.h"

namespace weft::builtins::math {
namespace {

using lang::Bool;
using lang::UInt;
using std::numbers::ln2;
using std::numbers::log2e;

/// Leaves n + 254 in the low bits: the sum of the exponent fields of two floats whose product is 2^n.
constexpr double kTwoExponents = kRounder + 254;

/// x * 2^n, where `rounded` is n + kTwoExponents. One factor could reach neither the subnormals nor infinity.
Float scaled(const Float& x, const Float& rounded) {
  const UInt sum = bit_cast<u32>(rounded), first = sum >> 1 << 23;
  return x * bit_cast<float>(first) * bit_cast<float>((sum << 23) - first);
}

/// e^x * 2^shift
Float shifted_exp(const Float& x, int shift) {
  const Float bounded = limited(x, -110, 90);
  const Float rounded = fma(bounded, log2e, kTwoExponents + shift);
  const Float rest = fma(rounded - (kTwoExponents + shift), -ln2, bounded);
  return scaled(polynomial(rest, {1, 0.9999997, 0.4999915, 0.16667649, 0.041897826, 0.008289571}), rounded);
}

/// A positive number as 2^exponent * (1 + fraction), with the second factor between sqrt(1/2) and sqrt(2).
struct LogParts {
  Float exponent, fraction;

  /// `bits` are the number's, plus `excess`.
  explicit LogParts(const Int& bits, u32 excess = 0) {
    constexpr u32 kRootOfHalf = 0x3f3504f3;
    const Int offset = bits - (kRootOfHalf + excess);
    exponent = convert<float>(offset >> 23);
    fraction = bit_cast<float>((offset & 0x7fffff) + kRootOfHalf) - 1;
  }

  Float log2() const {
    const Float slope = polynomial(
        fraction, {1.4426949, -0.721352, 0.4809255, -0.36026976, 0.28708267, -0.24857369, 0.23399045, -0.14652736});
    return fma(fraction, slope, exponent);
  }
};

/// `logarithm`, or what it should be where x is infinite, negative or NaN.
Float with_log_limits(const Float& logarithm, const Float& x) {
  const Float nan_if_negative = bit_cast<float>(min(bit_cast<u32>(x), 0x7fc00000));
  // This is below the logarithm of any finite x.
  const Float bound = nan_if_negative - std::numeric_limits<float>::max();
  return select(logarithm > bound, logarithm, bound);
}

/// log(1 + x) for x >= 0, plus log(2) where `is_halved`. It is NaN for x < -1.
Float log_one_plus(const Float& x, const Bool& is_halved) {
  const Float sum = x + 1;
  LogParts parts(bit_cast<i32>(sum));
  parts.fraction = select(parts.exponent == 0, x, parts.fraction);
  parts.exponent += convert<float>(is_halved);
  return with_log_limits(parts.log2() * ln2, sum);
}

/// Past this, x + sqrt(x * x +- 1) is 2x, and the square could overflow.
constexpr double kSquareSwampsOne = 0x1p26;

}  // namespace

Float exp(const Float& x) { return shifted_exp(x, 0); }

Float exp2(const Float& x) {
  const Float bounded = limited(x, -160, 130);
  const Float rounded = bounded + kTwoExponents;
  const Float rest = bounded - (rounded - kTwoExponents);
  return scaled(polynomial(rest, {1, 0.693147, 0.24022247, 0.055507112, 0.009671294, 0.0013269406}), rounded);
}

Float log2(const Float& x) {
  // Converting a subnormal's bits normalises it. For a normal number the two terms of `low` add only the excess.
  const Int bits = bit_cast<i32>(x), low = min(bits, 1 << 23);
  const LogParts parts(bits - low + bit_cast<i32>(convert<float>(low)), 149 << 23);
  return select(x == 0, -kInfinity, with_log_limits(parts.log2(), x));
}

Float log(const Float& x) { return log2(x) * ln2; }

// Each test of y folds away when it is a constant, as it nearly always is.
Float pow(const Float& x, const Float& y) {
  const Bool is_integer = trunc(y) == y, is_odd = is_integer && trunc(y * 0.5) * 2 != y;
  const Float base = select(is_integer, abs(x), x);
  const Float power = flipped(exp2(y * log2(base)), select(is_odd, sign_of(x), 0));
  const Bool is_one = y == 0 || (!(abs(y) < kInfinity) && base == 1);
  return select(y == 2, x * x, select(y == 1, x, select(is_one, 1, power)));
}

Float sinh(const Float& x) {
  const Float half = shifted_exp(abs(x), -1), square = x * x;
  const Float near_zero = x * polynomial(square, {1, 0.16666716, 0.008330273, 0.00020372945});
  return select(square < 1, near_zero, flipped(half - 0.25 / half, sign_of(x)));
}

Float cosh(const Float& x) {
  const Float half = shifted_exp(abs(x), -1);
  return half + 0.25 / half;
}

// m / (m + 2), where m = e^2x - 1 is found without cancelling.
Float tanh(const Float& x) {
  const Float bounded = limited(x, -10, 10);
  const Float rounded = fma(bounded, 2 * log2e, kRounder + 127);
  const Float rest = fma(rounded - (kRounder + 127), -ln2 / 2, bounded);
  const Float growth = rest * polynomial(rest, {2, 1.9999999, 1.3333237, 0.666679, 0.26772004, 0.08876978});
  const Float scale = bit_cast<float>(bit_cast<u32>(rounded) << 23);
  const Float m = fma(scale, growth, -(1 - scale));  // scale - 1 would lose the sign of a zero
  return m / (m + 2);
}

Float asinh(const Float& x) {
  const Float size = abs(x), square = x * x;
  const Bool is_large = size > kSquareSwampsOne;
  const Float excess = select(is_large, size, size + square / (sqrt(square + 1) + 1));
  return select(size < 0x1p-12, x, flipped(log_one_plus(excess, is_large), sign_of(x)));
}

Float acosh(const Float& x) {
  const Bool is_large = x > kSquareSwampsOne;
  const Float over = x - 1;
  return log_one_plus(select(is_large, x, over + sqrt(over * (abs(x) + 1))), is_large);
}

Float atanh(const Float& x) {
  const Float size = abs(x);
  const Float positive = log_one_plus((size + size) / (1 - size), false) * 0.5;
  return select(size < 0x1p-12, x, flipped(positive, sign_of(x)));
}

}  // namespace weft::builtins::math

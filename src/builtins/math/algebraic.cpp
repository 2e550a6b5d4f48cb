#include "builtins/math/float_format.h"
#include "builtins/math/math.h"

namespace weft::builtins::math {
namespace {

using lang::Bits;
using lang::Bool;

/// 2^exponent, which must be a normal number.
Real power_of_two(const Int& exponent) {
  const FloatFormat format(lang::width());
  return bit_cast<lang::AnyFloat>(convert<lang::AnyUnsigned>(exponent + format.bias) << format.fraction_bits);
}

/// A float with its subnormals scaled up into the normal range.
struct Normalised {
  FloatFormat format{lang::width()};
  Bool is_ordinary, is_scaled;
  Bits bits;

  explicit Normalised(const Real& x) {
    is_ordinary = x != 0 && abs(x) < kInfinity;
    is_scaled = abs(x) < std::ldexp(1.0, 1 - format.bias);
    bits = bit_cast<lang::AnyUnsigned>(select(is_scaled, x * std::ldexp(1.0, format.fraction_bits), x));
  }
};

}  // namespace

Real inverse_sqrt(const Real& x) { return 1 / sqrt(x); }

// GLSL's own formula. Fused, it would turn a quotient that rounds up to an integer into a result of the wrong sign.
Real mod(const Real& x, const Real& y) { return x - y * floor(x / y); }
Real rem(const Real& x, const Real& y) { return x - y * trunc(x / y); }

// Three factors span the range. With the longest step last, only one product can be both inexact and matter.
Real ldexp(const Real& x, const Int& exponent) {
  const int bias = FloatFormat(lang::width()).bias;
  const Int last = clamp(exponent, 1 - bias, bias);
  const Int middle = clamp(exponent - last, 1 - bias, bias);
  const Int first = clamp(exponent - last - middle, 1 - bias, bias);
  return x * power_of_two(first) * power_of_two(middle) * power_of_two(last);
}

Real frexp_significand(const Real& x) {
  const Normalised number(x);
  const Bits rest = number.bits & ~Bits(number.format.exponent_mask());
  return select(number.is_ordinary, bit_cast<lang::AnyFloat>(rest | bit_cast<lang::AnyUnsigned>(Real(0.5))), x);
}

Int frexp_exponent(const Real& x) {
  const Normalised number(x);
  const FloatFormat format = number.format;
  const Int field = convert<i32>((number.bits & format.exponent_mask()) >> format.fraction_bits);
  const Int bias = select(number.is_scaled, Int(format.bias - 1 + format.fraction_bits), format.bias - 1);
  return select(number.is_ordinary, field - bias, 0);
}

// SPIR-V has what is too small for a normal half become zero.
Float quantize_to_half(const Float& x) {
  const auto rounded = lang::emit<Float>(ir::Op::UnpackHalf, lang::emit<Int>(ir::Op::PackHalf, x));
  return select(abs(x) < 0x1p-14, bit_cast<float>(sign_of(x)), rounded);
}

}  // namespace weft::builtins::math

#include "ir/type.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace weft::ir {
namespace {

double half_value(u64 bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return bits & 0x8000 ? -magnitude : magnitude;
}

u64 half_bits(double value) {
  const u64 sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  if (magnitude == 0) return sign;
  // The significand's leading one, and a carry out of rounding, add themselves to the exponent field.
  const int exponent = std::max(std::ilogb(magnitude), -14);
  const auto significand = static_cast<u64>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<u64>(exponent + 14) << 10) + significand);
}

}  // namespace

double float_value(Type type, u64 bits) {
  if (type == Type::F32) return std::bit_cast<float>(static_cast<u32>(bits));
  return type == Type::F64 ? std::bit_cast<double>(bits) : half_value(bits);
}

u64 float_bits(Type type, double value) {
  if (type == Type::F32) return std::bit_cast<u32>(static_cast<float>(value));
  return type == Type::F64 ? std::bit_cast<u64>(value) : half_bits(value);
}

}  // namespace weft::ir

// Conversions between floats and integers that are unsigned or 64 bits wide, from those of signed words.
#include "builtins/math/integer.h"

namespace weft::builtins::integer {
namespace {

using lang::Bool;
using lang::Double;
using lang::Float;
using lang::Long;
using lang::Real;
using lang::ULong;

/// An integer that rounds on its way to a float is too large for a half either way, so this rounds only once.
ir::Value float_or_half(const Float& x, ir::Type type) {
  return type == ir::Type::F16 ? lang::unwrap(convert<jit::Half>(x)) : lang::unwrap(x);
}

ir::Value widened_if_half(ir::Value value) {
  return lang::builder().type(value) == ir::Type::F16 ? lang::unwrap(convert<float>(lang::wrap<lang::Half>(value)))
                                                      : value;
}

/// Keeps the top 30 bits or more, the last of which is set if any below it is: rounding needs no more.
Float unsigned_long_to_float(const ULong& x) {
  const Int dropped = find_msb(convert<u32>(x >> 32) | 1) + 2;
  const Bool is_short = (x >> 31) == 0;
  const Int shift = select(is_short, 0, dropped);
  const Int kept = convert<i32>(x >> shift) | convert<i32>((x & ((ULong(1) << shift) - 1)) != 0);
  return convert<float>(kept) * bit_cast<float>((shift + 127) << 23);
}

}  // namespace

ir::Value word_to_float(const ir::Inst& u2f) {
  const auto x = lang::wrap<UInt>(u2f.args[0]);
  if (u2f.type == ir::Type::F64) return lang::unwrap(convert<double>(convert<i32>(x ^ 0x80000000)) + 0x1p31);
  const Float high = convert<float>(convert<i32>(x >> 16)), low = convert<float>(convert<i32>(x & 0xffff));
  return float_or_half(fma(high, 0x1p16, low), u2f.type);
}

ir::Value long_to_float(const ir::Inst& i2f_or_u2f) {
  const auto x = lang::wrap<Long>(i2f_or_u2f.args[0]);
  const bool is_signed = i2f_or_u2f.op == ir::Op::I2f;
  const auto high = lang::emit<Int>(ir::Op::Unpack64Y, x);
  if (i2f_or_u2f.type == ir::Type::F64) {
    const Double upper = is_signed ? convert<double>(high) : convert<double>(convert<u32>(high));
    return lang::unwrap(fma(upper, 0x1p32, convert<double>(lang::emit<UInt>(ir::Op::Unpack64X, x))));
  }
  const Float size = unsigned_long_to_float(convert<u64>(is_signed ? abs(x) : x));
  return float_or_half(is_signed ? select(high < 0, -size, size) : size, i2f_or_u2f.type);
}

ir::Value float_to_word(const ir::Inst& f2u) {
  const ir::Value source = widened_if_half(f2u.args[0]);
  const lang::Scope scope(lang::builder(), ir::bit_width(lang::builder().type(source)));
  const auto x = lang::wrap<Real>(source);
  const Bool is_large = x >= 0x1p31;
  const Int low = convert<i32>(select(is_large, x - 0x1p31, max(x, 0)));
  return lang::unwrap(select(is_large, low | 0x80000000, low));
}

}  // namespace weft::builtins::integer

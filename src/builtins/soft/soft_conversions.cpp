#include "builtins/soft/soft.h"
#include "builtins/soft/soft_parts.h"

namespace weft::builtins::soft {
namespace {

Wide extended(ir::Value integer, bool is_signed) {
  ir::Builder& b = lang::builder();
  if (b.type(integer) == ir::Type::I64) return split(integer);
  if (b.type(integer) != ir::Type::I32)
    integer = b.alu(is_signed ? ir::Op::I2i : ir::Op::U2u, ir::Type::I32, {integer});
  return is_signed ? sign_extended(lang::wrap<Int>(integer)) : Wide::low(lang::wrap<UInt>(integer));
}

ir::Value narrowed(const Wide& x, ir::Type type) {
  if (type == ir::Type::I64) return join(x, type);
  return type == ir::Type::I32 ? lang::unwrap(x[0]) : lang::builder().alu(ir::Op::U2u, type, {lang::unwrap(x[0])});
}

/// A half is read as a float.
Unpacked unpack_any_float(ir::Value value) {
  const ir::Type type = lang::builder().type(value);
  if (type == ir::Type::F64) return Unpacked(split(value));
  const Float single = type == ir::Type::F16 ? convert<float>(lang::wrap<lang::Half>(value)) : lang::wrap<Float>(value);
  return Unpacked(Wide::high(bit_cast<u32>(single)), FloatFormat(32));
}

Wide wide_constant(u64 bits) { return wide(bits & 0xffffffff, bits >> 32); }

}  // namespace

ir::Value integer_to_double(const ir::Inst& i2f_or_u2f) {
  const bool is_signed = i2f_or_u2f.op == ir::Op::I2f;
  const Wide x = extended(i2f_or_u2f.args[0], is_signed);
  const Wide size = is_signed ? negated_if(x.is_negative(), x) : x;
  const Int zeros = leading_zeros(size);
  Wide bits = packed(kDouble.bias + 63 - zeros, shifted_right_sticky(shifted_left(size, zeros), 1), kDouble);
  if (is_signed) bits[1] |= x[1] & kSignBit;
  return join(choose(x.is_zero(), x, bits), ir::Type::F64);
}

ir::Value float_to_double(const ir::Inst& f2f) {
  const Unpacked a = unpack_any_float(f2f.args[0]);
  Wide magnitude = shifted_right(a.normal, 11);
  magnitude[1] += convert<u32>(a.exponent + (kDouble.bias - 1)) << 20;
  return join(finished(a.sign, magnitude, {a.is_zero, a.is_infinite, a.is_nan}), ir::Type::F64);
}

ir::Value double_to_float(const ir::Inst& f2f) {
  const FloatFormat format(ir::bit_width(f2f.type));
  const Fields a(split(f2f.args[0]));
  // A subnormal double lacks the hidden bit, but it rounds to zero all the same.
  const Wide top = shifted_left(a.significand, 10);
  const Words<1> magnitude = rounded(a.field - kDouble.bias, sticky(Words<1>::low(top[1]), top[0]), format);
  const UInt bits = finished(a.sign >> (32 - ir::bit_width(f2f.type)), magnitude, {false, false, a.is_nan}, format)[0];
  if (f2f.type == ir::Type::F32) return lang::unwrap(bit_cast<float>(bits));
  return lang::unwrap(convert<jit::Half>(lang::emit<Float>(ir::Op::UnpackHalf, bits)));
}

ir::Value float_to_integer(const ir::Inst& f2i_or_f2u) {
  const ir::Type type = f2i_or_f2u.type;
  const bool is_signed = f2i_or_f2u.op == ir::Op::F2i;
  const FloatFormat format(lang::builder().type(f2i_or_f2u.args[0]) == ir::Type::F64 ? 64 : 32);
  const Fields a = unpack_any_float(f2i_or_f2u.args[0]);
  const Int exponent = a.field - format.bias;
  const Bool is_negative = a.sign != 0;

  Wide result = shifted_right(shifted_left(a.significand, 31 - top_fraction_bits(format)), 63 - exponent);
  Wide limit = wide_constant(ir::all_ones(type));
  Bool is_zero = exponent < 0 || a.is_nan;
  if (is_signed) {
    result = negated_if(is_negative, result);
    limit = choose(is_negative, wide_constant(ir::sign_bit(type)), wide_constant(ir::sign_bit(type) - 1));
  } else {
    is_zero |= is_negative;
  }
  return narrowed(choose(is_zero, Wide::all(0), choose(exponent >= ir::bit_width(type) - is_signed, limit, result)),
                  type);
}

ir::Value resize_integer(const ir::Inst& i2i_or_u2u) {
  return narrowed(extended(i2i_or_u2u.args[0], i2i_or_u2u.op == ir::Op::I2i), i2i_or_u2u.type);
}

}  // namespace weft::builtins::soft

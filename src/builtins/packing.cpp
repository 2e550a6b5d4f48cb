// Several numbers in one word, and dot products of integers.
#include "builtins/call.h"

namespace weft::builtins {
namespace {

using lang::Bits;
using lang::Float;
using lang::Int;
using lang::SignedBits;
using lang::UInt;

/// Field `index` of a word, extended as V's sign says.
template <class V>
V field_of(const V& word, u32 index, u32 bits) {
  if constexpr (std::is_signed_v<typename V::Scalar>) return word << (32 - bits - index * bits) >> (32 - bits);
  return word >> (index * bits) & ((1U << bits) - 1);
}

Scalars pack_normalised(const Call& call, bool is_signed) {
  const Operands in(call);
  const u32 count = call.args[0].size(), bits = 32 / count, mask = (1U << bits) - 1;
  Int word = 0;
  for (u32 i = 0; i < count; ++i) {
    const Float scaled = clamp(in.scalar<Float>(0, i), is_signed ? -1 : 0, 1) * (mask >> is_signed);
    const Int field = convert<i32>(round_even(scaled));
    word |= (is_signed ? field & mask : field) << (i * bits);
  }
  return {lang::unwrap(word)};
}

template <class V>
Scalars unpack_normalised(const Call& call, u32 bits) {
  constexpr bool kIsSigned = std::is_signed_v<typename V::Scalar>;
  const Operands in(call);
  const double exact = 1.0 / (((1U << bits) - 1) >> kIsSigned);
  const auto reciprocal = static_cast<float>(exact);
  Scalars result;
  for (u32 i = 0; i < 32 / bits; ++i) {
    const Float field = convert<float>(convert<i32>(field_of(in.scalar<V>(0), i, bits)));
    // With the reciprocal in two parts, the product rounds as the quotient does.
    const Float value = fma(field, reciprocal, field * (exact - reciprocal));
    result.push_back(lang::unwrap(kIsSigned ? max(value, -1) : value));
  }
  return result;
}

/// A component of an operand, extended to the width of the current scope.
Bits dot_factor(const Call& call, u32 operand, u32 component, bool is_signed) {
  const Scalars& scalars = call.args[operand];
  ir::Value value = scalars[scalars.size() == 1 ? 0 : component];
  if (scalars.size() == 1)
    value = is_signed ? lang::unwrap(field_of(lang::wrap<Int>(value), component, 8))
                      : lang::unwrap(field_of(lang::wrap<UInt>(value), component, 8));
  if (call.builder.type(value) != call.result)
    value = call.builder.alu(is_signed ? ir::Op::I2i : ir::Op::U2u, call.result, {value});
  return lang::wrap<Bits>(value);
}

SignedBits add_saturating(const SignedBits& a, const SignedBits& b) {
  const u64 least = ir::sign_bit(lang::type_of<Bits>());
  const SignedBits sum = a + b, limit = (a >> (lang::width() - 1)) ^ (least - 1);
  return select(((a ^ sum) & (b ^ sum)) < 0, limit, sum);
}

Scalars integer_dot(const Call& call, bool is_first_signed, bool is_second_signed) {
  const lang::Scope scope(call.builder, ir::bit_width(call.result));
  const u32 count = call.args[0].size() == 1 ? 4 : call.args[0].size();
  Bits sum;
  for (u32 i = 0; i < count; ++i) {
    const Bits first = dot_factor(call, 0, i, is_first_signed);
    const Bits product = first * dot_factor(call, 1, i, is_second_signed);
    sum = i == 0 ? product : sum + product;
  }
  if (call.args.size() == 2) return {lang::unwrap(sum)};
  const auto total = lang::wrap<Bits>(call.args[2][0]);
  if (!is_first_signed) return {lang::unwrap(total + min(sum, ~total))};
  return {lang::unwrap(add_saturating(convert<lang::AnySigned>(total), convert<lang::AnySigned>(sum)))};
}

}  // namespace

Scalars pack_snorm(const Call& call) { return pack_normalised(call, true); }
Scalars pack_unorm(const Call& call) { return pack_normalised(call, false); }
Scalars unpack_snorm_4x8(const Call& call) { return unpack_normalised<Int>(call, 8); }
Scalars unpack_unorm_4x8(const Call& call) { return unpack_normalised<UInt>(call, 8); }
Scalars unpack_snorm_2x16(const Call& call) { return unpack_normalised<Int>(call, 16); }
Scalars unpack_unorm_2x16(const Call& call) { return unpack_normalised<UInt>(call, 16); }

Scalars pack_half_2x16(const Call& call) {
  const Operands in(call);
  const auto low = lang::emit<UInt>(ir::Op::PackHalf, in.scalar<Float>(0, 0));
  return {lang::unwrap(low | lang::emit<UInt>(ir::Op::PackHalf, in.scalar<Float>(0, 1)) << 16)};
}

Scalars unpack_half_2x16(const Call& call) {
  const Operands in(call);
  const auto word = in.scalar<UInt>(0);
  return {lang::unwrap(lang::emit<Float>(ir::Op::UnpackHalf, word)),
          lang::unwrap(lang::emit<Float>(ir::Op::UnpackHalf, word >> 16))};
}

Scalars pack_double_2x32(const Call& call) { return {call.builder.alu(ir::Op::Pack64, ir::Type::F64, call.args[0])}; }

Scalars unpack_double_2x32(const Call& call) {
  return {call.builder.alu(ir::Op::Unpack64X, call.args[0]), call.builder.alu(ir::Op::Unpack64Y, call.args[0])};
}

Scalars signed_dot(const Call& call) { return integer_dot(call, true, true); }
Scalars unsigned_dot(const Call& call) { return integer_dot(call, false, false); }
Scalars mixed_dot(const Call& call) { return integer_dot(call, true, false); }

}  // namespace weft::builtins

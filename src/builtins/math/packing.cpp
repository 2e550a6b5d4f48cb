// Several numbers in one word, and dot products of integers.
#include "builtins/call.h"
#include "builtins/math/float_format.h"
#include "builtins/math/integer.h"

namespace weft::builtins {
namespace {

using lang::Bits;
using lang::Float;
using lang::Int;
using lang::SignedBits;
using lang::UInt;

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
  Scalars result;
  for (u32 i = 0; i < 32 / bits; ++i) {
    const Float field = convert<float>(convert<i32>(integer::field_of(in.scalar<V>(0), i, bits)));
    const Float value = divided_exactly(field, ((1U << bits) - 1) >> kIsSigned);
    result.push_back(lang::unwrap(kIsSigned ? max(value, -1) : value));
  }
  return result;
}

bool is_four_bytes(const Call& call) {
  const Scalars& operand = call.args[0];
  return operand.size() == 1 || (operand.size() == 4 && call.builder.type(operand[0]) == ir::Type::I8);
}

UInt packed_bytes(const Scalars& operand) {
  if (operand.size() == 1) return lang::wrap<UInt>(operand[0]);
  const auto byte = [&](u32 i) { return convert<u32>(lang::wrap<jit::Varying<u8>>(operand[i])); };
  UInt word = byte(0);
  for (u32 i = 1; i < 4; ++i) word |= byte(i) << (8 * i);
  return word;
}

/// As wide as the current scope.
Bits resized(ir::Value value, bool is_signed) {
  ir::Builder& b = lang::builder();
  const ir::Type type = lang::type_of<Bits>();
  return lang::wrap<Bits>(b.type(value) == type ? value : b.alu(is_signed ? ir::Op::I2i : ir::Op::U2u, type, {value}));
}

Bits sum_of_products(const Call& call, bool is_first_signed, bool is_second_signed) {
  if (is_four_bytes(call)) {
    const ir::Op op = is_second_signed ? ir::Op::Sdot4x8 : is_first_signed ? ir::Op::Sudot4x8 : ir::Op::Udot4x8;
    const UInt first = packed_bytes(call.args[0]);
    return resized(lang::unwrap(lang::emit<UInt>(op, first, packed_bytes(call.args[1]))), is_first_signed);
  }
  Bits sum;
  for (size_t i = 0; i < call.args[0].size(); ++i) {
    const Bits first = resized(call.args[0][i], is_first_signed);
    const Bits product = first * resized(call.args[1][i], is_second_signed);
    sum = i == 0 ? product : sum + product;
  }
  return sum;
}

SignedBits add_saturating(const SignedBits& a, const SignedBits& b) {
  const u64 least = ir::sign_bit(lang::type_of<Bits>());
  const SignedBits sum = a + b, limit = (a >> (lang::width() - 1)) ^ (least - 1);
  return select(((a ^ sum) & (b ^ sum)) < 0, limit, sum);
}

Scalars integer_dot(const Call& call, bool is_first_signed, bool is_second_signed) {
  const lang::Scope scope(call.builder, ir::bit_width(call.result));
  const Bits sum = sum_of_products(call, is_first_signed, is_second_signed);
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

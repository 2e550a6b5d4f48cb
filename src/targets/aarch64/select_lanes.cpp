// Conversions, and other ops that move bits between lanes or change their width.
#include <algorithm>

#include "base/fail.h"
#include "ir/evaluate.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {

using namespace ir;

// The instructions from floats to integers saturate and give 0 for NaN, just as the ops do.
void Selector::convert(Value value) {
  const Inst& inst = in_[value];
  const Value x = inst.operand();
  const bool from_wide = bit_width(in_.type(x)) == 64, to_wide = bit_width(inst.type) == 64;
  const bool is_signed = inst.op == Op::I2i || inst.op == Op::I2f || inst.op == Op::F2i;
  const auto source = [&] { return Pair{vec(x, 0), vec(x, 1)}; };
  const auto define = [&](Pair regs) { define_vector(value, regs); };
  const auto each = [&](M mnemonic, Pair wide) { return Pair{v(mnemonic, {wide[0]}, 8), v(mnemonic, {wide[1]}, 8)}; };
  const auto widened = [&](M low, M high) { return from_wide ? source() : Pair{v(low, {vec(x)}), v(high, {vec(x)})}; };
  const auto narrowed = [&](M low, M high, Pair wide) {
    return to_wide ? wide : Pair{v(high, {v(low, {wide[0]}), wide[1]})};
  };
  const auto wide_integers = [&] {
    return is_signed ? widened(M::sxtl_2d, M::sxtl2_2d) : widened(M::uxtl_2d, M::uxtl2_2d);
  };
  switch (inst.op) {
    case Op::Bitcast: return define(source());
    case Op::I2i:
    case Op::U2u: return define(to_wide ? wide_integers() : from_wide ? Pair{low_words(source())} : source());
    case Op::Unpack64X: return define({low_words(source())});
    case Op::Unpack64Y: return define({high_words(source())});
    case Op::Pack64: {
      const bool is_record = forms_[x].wide[0] && inst.right().index == x.index + 1;
      return define(is_record ? forms_[x].wide : interleave(vec(x), vec(inst.right())));
    }
    case Op::B2i:
    case Op::B2f: {
      const Reg one = repeated(inst.op == Op::B2i ? 1 : float_bits(inst.type, 1), bit_width(inst.type));
      if (to_wide) return define({v(M::vand, {wide_mask(x, 0), one}), v(M::vand, {wide_mask(x, 1), one})});
      return define({forms_[x].inverse ? v(M::vbic, {one, forms_[x].inverse}) : v(M::vand, {one, vec(x)})});
    }
    case Op::I2f:
    case Op::U2f: {
      const M to_float = is_signed ? M::scvtf : M::ucvtf;
      return define(to_wide ? each(to_float, wide_integers()) : Pair{v(to_float, {vec(x)})});
    }
    case Op::F2i:
    case Op::F2u: {
      const M to_integer = is_signed ? M::fcvtzs : M::fcvtzu;
      if (!from_wide && !to_wide) return define({v(to_integer, {vec(x)})});
      const Pair wide = each(to_integer, widened(M::fcvtl_2d, M::fcvtl2_2d));
      return define(is_signed ? narrowed(M::sqxtn_2s, M::sqxtn2_4s, wide) : narrowed(M::uqxtn_2s, M::uqxtn2_4s, wide));
    }
    case Op::F2f:
      if (from_wide == to_wide) return define(source());
      return define(narrowed(M::fcvtn_2s, M::fcvtn2_4s, widened(M::fcvtl_2d, M::fcvtl2_2d)));
    case Op::PackHalf: return define({v(M::uxtl_4s, {forms_[value].shorts = packed_halves(x)})});
    case Op::UnpackHalf: return define({v(M::fcvtl_4s, {shorts(x)})});
    default: fail_internal("AArch64 has no vector pattern for {}", name_of(inst.op));
  }
}

// A float has over twice a half's digits, so rounding one of these ops to a float first changes nothing (Figueroa,
// "When Is Double Rounding Innocuous?", 1995).
Reg Selector::packed_halves(Value real) {
  const Inst& inst = in_[real];
  const bool is_basic = inst.op == Op::Fadd || inst.op == Op::Fsub || inst.op == Op::Fmul || inst.op == Op::Fdiv;
  if (features_.has_halves && is_basic && inst.region == region_) {
    const M mnemonic = inst.op == Op::Fadd   ? M::fadd_4h
                       : inst.op == Op::Fsub ? M::fsub_4h
                       : inst.op == Op::Fmul ? M::fmul_4h
                                             : M::fdiv_4h;
    if (const Reg x = as_halves(inst.left()), y = as_halves(inst.right()); x && y) return v(mnemonic, {x, y});
  }
  return v(M::fcvtn_4h, {vec(real)});
}

// Nothing unless the float is known to be a half.
Reg Selector::as_halves(Value real) {
  if (in_[real].op == Op::UnpackHalf) return shorts(in_[real].operand());
  const std::optional<u64> bits = in_.constant(real);
  const u64 half = evaluate(Op::PackHalf, Type::F32, Type::I32, {bits.value_or(0)});
  return bits == evaluate(Op::UnpackHalf, Type::I32, Type::F32, {half}) ? repeated(half << 16 | half) : Reg();
}

Reg Selector::shorts(Value value) {
  if (forms_[value].shorts) return forms_[value].shorts;
  // A mask or shift that picks one half of the word becomes part of the shuffle.
  const Inst& inst = in_[value];
  const bool is_high = inst.op == Op::Ushr && in_.is_constant(inst.right(), 16);
  const bool is_low = inst.op == Op::Iand && in_.is_constant(inst.right(), 0xffff);
  const Reg words = vec(is_high || is_low ? inst.left() : value);
  return is_high ? v(M::uzp2, {words, words}, 2) : v(M::xtn_4h, {words});
}

Reg Selector::extract(Value vector, u32 lane) {
  if (!lives_in_vectors(vector)) return gpr(vector);
  const Type type = in_.type(vector);
  const u32 in_register = kVectorBytes / register_bytes(type);
  const Reg source = vec(vector, lane / in_register);
  if (lane % in_register == 0) return first_lane(source, type);
  const Reg scalar = g(M::umov, type, {source}, lane % in_register);
  return type == Type::Bool ? g(M::and_imm, type, {scalar}, 1) : scalar;
}

void Selector::select_extract(Value value) {
  const Inst& inst = in_[value];
  const Value vector = inst.operand();
  Forms& forms = forms_[value];
  if (!in_[vector].is_vector) {
    if (is_float(inst.type)) return define_vector(value, {vec(vector)});
    forms.gpr = gpr(vector);
    return;
  }
  const u32 bytes = register_bytes(inst.type), in_register = kVectorBytes / bytes;
  if (const auto known = in_.constant(inst.index())) {
    const u32 lane = *known % kLanes;
    forms.gpr = extract(vector, lane);
    forms.vector.fill(v(M::dup_lane, {vec(vector, lane / in_register)}, bytes, lane % in_register));
    return;
  }
  const Reg lane = g(M::and_imm, Type::I32, {gpr(inst.index())}, kLanes - 1);
  const auto word_of = [&](Reg words) { return g(M::any_lane, Type::I32, {words, lane}); };
  if (bytes == 8) {
    const Pair halves{vec(vector, 0), vec(vector, 1)};
    const Reg high = g(M::lsl_imm, Type::I64, {word_of(high_words(halves))}, 32);
    forms.gpr = g(M::add_uxtw, Type::I64, {high, word_of(low_words(halves))});
  } else {
    forms.gpr = word_of(vec(vector));
  }
  if (inst.type == Type::Bool) forms.gpr = g(M::and_imm, Type::I32, {forms.gpr}, 1);
  if (is_float(inst.type)) forms.vector.fill(broadcast(forms.gpr, inst.type));
}

// `tbl` picks bytes, and lane n's are these two numbers' n * first + second.
constexpr u32 kLaneToBytes = 0x04040404, kBytesOfLane = 0x03020100;

Reg Selector::permute(Value vector, Value lanes) {
  const Reg source = vec(vector);
  if (!in_[vector].is_vector) return source;
  if (const std::optional<VectorBits> table = constant_lanes(lanes)) return permute(source, *table);
  const Reg firsts = v(M::vmul, {v(M::vand, {vec(lanes), repeated(kLanes - 1)}), repeated(kLaneToBytes)});
  return v(M::tbl, {source, v(M::vadd, {firsts, repeated(kBytesOfLane)})});
}

Reg Selector::permute(Reg source, VectorBits lanes) {
  struct Shuffle {
    VectorBits lanes;
    M mnemonic;
    u32 bytes;
  };
  constexpr Shuffle kShuffles[] = {{{0, 0, 2, 2}, M::trn1, 4}, {{1, 1, 3, 3}, M::trn2, 4}, {{0, 0, 1, 1}, M::zip1, 4},
                                   {{2, 2, 3, 3}, M::zip2, 4}, {{0, 1, 0, 1}, M::zip1, 8}, {{2, 3, 2, 3}, M::zip2, 8},
                                   {{0, 2, 0, 2}, M::uzp1, 4}, {{1, 3, 1, 3}, M::uzp2, 4}, {{1, 0, 3, 2}, M::rev64, 4},
                                   {{2, 3, 0, 1}, M::ext_8, 4}};
  for (u32& lane : lanes) lane %= kLanes;
  if (lanes == VectorBits{0, 1, 2, 3}) return source;
  if (std::ranges::count(lanes, lanes[0]) == kLanes) return v(M::dup_lane, {source}, 4, lanes[0]);
  for (const Shuffle& shuffle : kShuffles)
    if (shuffle.lanes == lanes) return v(shuffle.mnemonic, {source, source}, shuffle.bytes);
  for (u32& lane : lanes) lane = lane * kLaneToBytes + kBytesOfLane;
  return v(M::tbl, {source, constant(lanes)});
}

}  // namespace weft::aarch64

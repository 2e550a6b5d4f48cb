// Conversions, and other ops that move bits between lanes or change their width.
#include <algorithm>

#include "base/fail.h"
#include "targets/x86/float_range.h"
#include "targets/x86/selector.h"

namespace weft::x86 {
namespace {

using namespace ir;

constexpr u8 kSwapMiddleQuarters = 0xd8;  // for vpermq

bool is_below_2_31(const FloatRange& range) {
  constexpr double kWithRoomForRounding = 0x1.8p30;
  return range.most < kWithRoomForRounding;
}

}  // namespace

void Selector::convert(Value value) {
  const Inst& inst = in_[value];
  const Value x = inst.operand();
  const bool from_wide = bit_width(in_.type(x)) == 64, to_wide = bit_width(inst.type) == 64;
  const auto source = [&] { return Pair{vec(x, 0), vec(x, 1)}; };
  const auto define = [&](Pair regs) { define_vector(value, regs); };
  switch (inst.op) {
    case Op::Bitcast: return define(source());
    case Op::I2i:
    case Op::U2u:
      if (from_wide == to_wide) return define(source());
      if (from_wide) return define({low_words(source())});
      return define(widen_words(vec(x), inst.op == Op::I2i ? v(M::vpsrad, {vec(x)}, 31) : repeated(0)));
    case Op::Unpack64X: return define({low_words(source())});
    case Op::Unpack64Y: return define({high_words(source())});
    case Op::Pack64: {
      const bool is_record = forms_[x].wide[0] && inst.right().index == x.index + 1;
      return define(is_record ? forms_[x].wide : widen_words(vec(x), vec(inst.right())));
    }
    case Op::B2i:
    case Op::B2f: {
      const Reg one = repeated(inst.op == Op::B2i ? 1 : float_bits(inst.type, 1), bit_width(inst.type));
      if (to_wide) return define({v(M::vpand, {wide_mask(x, 0), one}), v(M::vpand, {wide_mask(x, 1), one})});
      return define({forms_[x].inverse ? v(M::vpandn, {forms_[x].inverse, one}) : v(M::vpand, {vec(x), one})});
    }
    case Op::I2f: return define(to_wide ? to_doubles(M::vcvtdq2pd, x) : Pair{v(M::vcvtdq2ps, {vec(x)})});
    case Op::F2i: return define({float_to_word(x)});
    case Op::F2u: return define({float_to_unsigned(x)});
    case Op::F2f:
      if (from_wide == to_wide) return define(source());
      return define(to_wide ? to_doubles(M::vcvtps2pd, x) : Pair{from_doubles(M::vcvtpd2ps, source())});
    case Op::PackHalf:
      forms_[value].shorts = v(M::vcvtps2ph, {vec(x)}, 0);
      return define({v(M::vpmovzxwd, {forms_[value].shorts})});
    case Op::UnpackHalf: return define({v(M::vcvtph2ps, {shorts(x)})});
    default: fail_internal("x86-64 has no vector pattern for {}", name_of(inst.op));
  }
}

Reg Selector::insert(Reg whole, Reg piece, u32 bytes, u32 place) {
  Instr& instr = add(M::vinsert, {whole, piece}, place);
  instr.bytes = bytes;
  return result(instr, Bank::Vector);
}

Reg Selector::piece_of(Reg whole, u32 bytes, u32 place) {
  if (place == 0) return whole;
  Instr& instr = add(M::vextract, {whole}, place);
  instr.bytes = bytes;
  return result(instr, Bank::Vector);
}

/// Brings each block's first two words to the low half and its last two to the high half, or takes them back.
Reg Selector::reorder_pairs(Reg vector, bool gathers_even) {
  if (!has_evex()) return v(M::vpermq, {vector}, kSwapMiddleQuarters);
  VectorBits sources;
  for (u32 lane = 0; lane < lanes_; ++lane) {
    const u32 gathered = lane / 4 * 2 + lane % 2 + lane / 2 % 2 * (lanes_ / 2);
    (gathers_even ? sources[gathered] : sources[lane]) = gathers_even ? lane : gathered;
  }
  return v(M::vpermd, {constant(sources), vector});
}

Selector::Pair Selector::to_doubles(M mnemonic, Value source) {
  if (!in_[source].is_vector) return {v(mnemonic, {vec(source)})};
  const Reg ordered = reorder_pairs(vec(source), true);
  return {v(mnemonic, {ordered}), v(mnemonic, {piece_of(ordered, vector_bytes() / 2, 1)})};
}

Reg Selector::from_doubles(M mnemonic, Pair source) {
  const Reg first = v(mnemonic, {source[0]});
  if (source[0] == source[1]) return insert(first, first, vector_bytes() / 2, 1);
  return reorder_pairs(insert(first, v(mnemonic, {source[1]}), vector_bytes() / 2, 1), false);
}

// The instruction gives the least integer for whatever does not fit, and for NaN.
Reg Selector::float_to_word(Value source) {
  if (in_.type(source) == Type::F32) {
    const Reg x = vec(source);
    const FloatRange range = range_of(in_, facts_, source);
    Reg word = v(M::vcvttps2dq, {x});
    if (!is_below_2_31(range))
      word = v(M::vpxor, {word, v(M::vcmpps, {x, repeated(float_bits(Type::F32, 0x1p31))}, kOrderedNotLess)});
    return range.is_never_nan ? word : v(M::vpand, {word, v(M::vcmpps, {x, x}, kOrdered)});
  }
  const auto clamped = [&](u32 half) {
    const Reg x = vec(source, half);
    const Reg number = v(M::vpand, {x, v(M::vcmppd, {x, x}, kOrdered)});
    return v(M::vminpd, {number, repeated(float_bits(Type::F64, 0x1p31 - 1), 64)});
  };
  const Reg first = clamped(0);
  return from_doubles(M::vcvttpd2dq, {first, in_[source].is_vector ? clamped(1) : first});
}

// From 2^31 up the conversion gives just the top bit, and a second one supplies the rest.
Reg Selector::float_to_unsigned(Value source) {
  const auto real = [&](double value) { return repeated(float_bits(Type::F32, value)); };
  const FloatRange range = range_of(in_, facts_, source);
  const bool is_number_from_zero = range.is_never_nan && has_trait(source, rules::kNeverNegative);
  const Reg x = is_number_from_zero ? vec(source) : v(M::vmaxps, {vec(source), real(0)});
  if (is_below_2_31(range)) return v(M::vcvttps2dq, {x});
  const Reg rest = v(M::vpmaxsd, {v(M::vcvttps2dq, {v(M::vsubps, {x, real(0x1p31)})}), repeated(0)});
  const Reg is_too_large = v(M::vcmpps, {x, real(0x1p32)}, kOrderedNotLess);
  return v(M::vpor, {v(M::vpor, {v(M::vcvttps2dq, {x}), is_too_large}), rest});
}

Reg Selector::shorts(Value value) {
  if (forms_[value].shorts) return forms_[value].shorts;
  // A mask or shift that picks one half of the word becomes part of the shuffle.
  const Inst& inst = in_[value];
  const bool is_high = inst.op == Op::Ushr && in_.is_constant(inst.right(), 16);
  const bool is_low = inst.op == Op::Iand && in_.is_constant(inst.right(), 0xffff);
  if (has_evex()) return v(M::vpmovdw, {vec(is_low ? inst.left() : value)});
  const u32 first = is_high ? 0x07060302 : 0x05040100, second = first + 0x08080808;
  const Reg packed = v(M::vpshufb, {vec(is_high || is_low ? inst.left() : value),
                                    constant({first, second, first, second, first, second, first, second})});
  return inst.is_vector ? v(M::vpermq, {packed}, 0x08) : packed;
}

Reg Selector::extract(Value vector, u32 lane) {
  const Type type = in_.type(vector);
  if (!lives_in_vectors(vector)) return gpr(vector);
  if (lane == 0) return g(M::vmov_to_gpr, type, {vec(vector)});
  if (bit_width(type) == 64) return g(M::lane, type, {vec(vector, lane / 2 % 2)}, lane / 4 * 2 + lane % 2);
  return g(M::lane, type, {vec(vector)}, lane);
}

void Selector::select_extract(Value value) {
  const Inst& inst = in_[value];
  const Value vector = inst.operand(), lane = inst.index();
  if (!in_[vector].is_vector && is_float(inst.type)) return define_vector(value, {vec(vector)});
  Reg scalar;
  if (const auto known = in_.constant(lane); known || !in_[vector].is_vector) {
    scalar = extract(vector, known.value_or(0) % lanes_);
  } else if (bit_width(inst.type) < 64) {
    scalar = g(M::lane, inst.type, {vec(vector), g(M::and_, Type::I32, {gpr(lane)}, lanes_ - 1)});
  } else {
    const Pair halves{vec(vector, 0), vec(vector, 1)};
    const Reg index = g(M::and_, Type::I32, {gpr(lane)}, lanes_ - 1);
    const Reg low = g(M::movzx, Type::I64, {g(M::lane, Type::I32, {low_words(halves), index})});
    scalar =
        g(M::or_, Type::I64, {low, g(M::shl, Type::I64, {g(M::lane, Type::I32, {high_words(halves), index})}, 32)});
  }
  if (inst.type == Type::Bool) scalar = g(M::and_, Type::I32, {scalar}, 1);
  forms_[value].gpr = scalar;
  if (in_[vector].is_vector && bit_width(inst.type) < 64 && in_.constant(lane)) {
    forms_[value].vector.fill(permute(vector, lane));
  } else if (is_float(inst.type)) {
    forms_[value].vector.fill(broadcast(scalar, inst.type));
  }
}

Reg Selector::permute(Value vector, Value lanes) {
  const Reg source = vec(vector);
  if (!in_[vector].is_vector) return source;
  const std::optional<VectorBits> table = constant_lanes(lanes);
  if (!table) return v(M::vpermd, {vec(lanes), source});
  const auto every_lane = [&](auto holds) {
    for (u32 lane = 0; lane < lanes_; ++lane)
      if (!holds(lane, (*table)[lane] % lanes_)) return false;
    return true;
  };
  const auto selectors = [&](u32 step) {
    u32 imm = 0;
    for (u32 i = 0; i < 4; ++i) imm |= (*table)[i * step] / step % 4 << 2 * i;
    return imm;
  };
  if (every_lane([](u32, u32 from) { return from == 0; })) return v(M::vpbroadcastd, {source});
  if (every_lane([&](u32 lane, u32 from) { return from == lane / 4 * 4 + (*table)[lane % 4] % 4; }))
    return v(M::vpshufd, {source}, selectors(1));
  if (!has_evex() &&
      every_lane([&](u32 lane, u32 from) { return from == (*table)[lane & ~1U] % lanes_ / 2 * 2 + lane % 2; }))
    return v(M::vpermq, {source}, selectors(2));
  return v(M::vpermd, {constant(*table), source});
}

}  // namespace weft::x86

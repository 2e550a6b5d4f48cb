// Arithmetic, comparisons and logic in vector registers.
#include <algorithm>

#include "base/fail.h"
#include "targets/x86/selector.h"

namespace weft::x86 {
namespace {

using namespace ir;

FloatTest predicate_of(Op op) {
  switch (op) {
    case Op::Feq: return kOrderedEqual;
    case Op::Fneo: return kOrderedUnequal;
    case Op::Flt: return kOrderedLess;
    case Op::Fge: return kOrderedNotLess;
    case Op::Ford: return kOrdered;
    case Op::Fequ: return kUnorderedEqual;
    case Op::Fneu: return kUnorderedUnequal;
    case Op::Fltu: return kUnorderedLess;
    case Op::Fgeu: return kUnorderedNotLess;
    default: return kUnordered;
  }
}

// These give their second operand when either is NaN, or both are zero.
Mnemonic extreme_of(bool is_min, bool is_wide) {
  if (is_min) return is_wide ? Mnemonic::vminpd : Mnemonic::vminps;
  return is_wide ? Mnemonic::vmaxpd : Mnemonic::vmaxps;
}

// vroundps's modes, with the inexact exception off.
enum Rounding : u8 { kToEven = 8, kDown, kUp, kTowardZero };

}  // namespace

void Selector::vector_alu(Value value) {
  const Inst& inst = in_[value];
  const std::string_view signature = info(inst.op).signature;
  if (signature[0] == 'b') return vector_compare(value);
  if (inst.type == Type::Bool && inst.op != Op::Bcsel) return mask_logic(value);
  if (signature.back() != signature[0] && signature != "i:iw") return convert(value);
  if (inst.op == Op::Idiv || inst.op == Op::Udiv || inst.op == Op::Irem || inst.op == Op::Umod)
    return lane_by_lane(value);
  define_vector(value, {lanewise(inst, 0), register_count(value) == 2 ? lanewise(inst, 1) : Reg()});
}

Reg Selector::lanewise(const Inst& inst, u32 half) {
  const u32 width = bit_width(inst.type);
  const auto pick = [&](M narrow, M wide) { return width == 64 ? wide : narrow; };
  const auto unary = [&](M mnemonic, i64 imm = 0) { return v(mnemonic, {vec(inst.operand(), half)}, imm); };
  const auto binary = [&](M mnemonic) { return v(mnemonic, {vec(inst.left(), half), vec(inst.right(), half)}); };
  const auto with = [&](M mnemonic, u64 bits) {
    return v(mnemonic, {vec(inst.operand(), half), repeated(bits, width)});
  };
  // The operand of a `op` among the two operands, and the other one.
  const auto match = [&](Op op) -> std::optional<std::array<Value, 2>> {
    for (const u32 i : {0U, 1U})
      if (in_[inst.args[i]].op == op && in_[inst.args[i]].is_vector)
        return std::array{in_[inst.args[i]].operand(), inst.args[1 - i]};
    return std::nullopt;
  };
  switch (inst.op) {
    case Op::Iadd:
      if (const auto count = match(Op::B2i); count && width == 32 && !forms_[(*count)[0]].inverse)
        return v(M::vpsubd, {vec((*count)[1]), vec((*count)[0])});
      return binary(pick(M::vpaddd, M::vpaddq));
    case Op::Isub: return binary(pick(M::vpsubd, M::vpsubq));
    case Op::Ineg:
      if (in_[inst.operand()].op == Op::B2i && width == 32) return vec(in_[inst.operand()].operand());
      return v(pick(M::vpsubd, M::vpsubq), {repeated(0), vec(inst.operand(), half)});
    case Op::Imul: return multiply(inst, half);
    case Op::ImulHigh:
    case Op::UmulHigh: return multiply_high(inst);
    case Op::Iabs: return unary(M::vpabsd);
    case Op::Imin: return binary(M::vpminsd);
    case Op::Imax: return binary(M::vpmaxsd);
    case Op::Umin: return binary(M::vpminud);
    case Op::Umax: return binary(M::vpmaxud);
    case Op::Iand:
      if (const auto inverted = match(Op::Inot))
        return v(M::vpandn, {vec((*inverted)[0], half), vec((*inverted)[1], half)});
      if (const Reg spread = spread_bytes(inst)) return spread;
      if (const Reg byte = inner_byte(inst)) return byte;
      return binary(M::vpand);
    case Op::Ior: return binary(M::vpor);
    case Op::Ixor: return binary(M::vpxor);
    case Op::Inot: return with(M::vpxor, ~u64{0});
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return shift(inst, half);
    case Op::Bcsel: return blend(inst, half);
    case Op::Fadd: return binary(pick(M::vaddps, M::vaddpd));
    case Op::Fsub: return binary(pick(M::vsubps, M::vsubpd));
    case Op::Fmul: return binary(pick(M::vmulps, M::vmulpd));
    case Op::Fdiv: return binary(pick(M::vdivps, M::vdivpd));
    case Op::Ffma: return fused_multiply_add(inst, half);
    case Op::Fsqrt: return unary(pick(M::vsqrtps, M::vsqrtpd));
    case Op::Fneg: return with(M::vpxor, sign_bit(inst.type));
    case Op::Fabs: return with(M::vpand, sign_bit(inst.type) - 1);
    case Op::Ffloor: return unary(pick(M::vroundps, M::vroundpd), kDown);
    case Op::Fceil: return unary(pick(M::vroundps, M::vroundpd), kUp);
    case Op::Ftrunc: return unary(pick(M::vroundps, M::vroundpd), kTowardZero);
    case Op::FroundEven: return unary(pick(M::vroundps, M::vroundpd), kToEven);
    case Op::Fmin:
    case Op::Fmax: return float_extreme(inst, half);
    default: fail_internal("x86-64 has no vector pattern for {}", name_of(inst.op));
  }
}

Reg Selector::multiply(const Inst& inst, u32 half) {
  const Reg x = vec(inst.left(), half), y = vec(inst.right(), half);
  if (inst.type == Type::I32) return v(M::vpmulld, {x, y});
  Reg product = v(M::vpmuludq, {x, y});
  for (const u32 i : {0U, 1U}) {
    const Inst& factor = in_[inst.args[i]];
    if (factor.op == Op::U2u || (factor.op == Op::Const && factor.imm >> 32 == 0)) continue;
    const Reg cross = v(M::vpmuludq, {v(M::vpsrlq, {i == 0 ? x : y}, 32), i == 0 ? y : x});
    product = v(M::vpaddq, {product, v(M::vpsllq, {cross}, 32)});
  }
  return product;
}

Reg Selector::odd_lanes(Value value) {
  if (!in_[value].is_vector) return vec(value);
  Reg& shared = odd_lanes_.grow_to(value);
  if (in_[value].region != region_) return v(M::vpshufd, {vec(value)}, 0xf5);
  return shared ? shared : shared = v(M::vpshufd, {vec(value)}, 0xf5);
}

Reg Selector::multiply_high(const Inst& inst) {
  const M widening = inst.op == Op::ImulHigh ? M::vpmuldq : M::vpmuludq;
  const Reg even = v(widening, {vec(inst.left()), vec(inst.right())});
  const Reg odd = v(widening, {odd_lanes(inst.left()), odd_lanes(inst.right())});
  return blend_lanes(v(M::vpshufd, {even}, 0xf5), odd, 0xaaaa);
}

Reg Selector::shift(const Inst& inst, u32 half) {
  const u32 width = bit_width(inst.type);
  const std::optional<u64> fixed = in_.constant(inst.right());
  Reg counts;
  if (const auto lanes = constant_lanes(inst.right()); lanes && std::ranges::max(*lanes) < width) {
    counts = constant(*lanes);
  } else {
    counts = v(M::vpand, {vec(inst.right()), repeated(width - 1)});
  }
  if (width == 64) counts = widen_words(counts, repeated(0))[half];
  const auto by_count = [&](M by_imm, M by_vector, Reg x) {
    return fixed ? v(by_imm, {x}, static_cast<i64>(*fixed % width)) : v(by_vector, {x, counts});
  };

  const Reg x = vec(inst.left(), half);
  if (inst.op == Op::Ishl) return width == 32 ? by_count(M::vpslld, M::vpsllvd, x) : by_count(M::vpsllq, M::vpsllvq, x);
  if (width == 32) return inst.op == Op::Ushr ? by_count(M::vpsrld, M::vpsrlvd, x) : by_count(M::vpsrad, M::vpsravd, x);
  const Reg shifted = by_count(M::vpsrlq, M::vpsrlvq, x);
  if (inst.op == Op::Ushr) return shifted;
  const Reg sign = by_count(M::vpsrlq, M::vpsrlvq, repeated(sign_bit(Type::I64), 64));
  return v(M::vpsubq, {v(M::vpxor, {shifted, sign}), sign});
}

Reg Selector::fused_multiply_add(const Inst& inst, u32 half) {
  std::array<Reg, 3> sources;
  std::array<bool, 3> is_negated{};
  for (u32 i = 0; i < 3; ++i) {
    is_negated[i] = in_[inst.args[i]].op == Op::Fneg;
    sources[i] = vec(is_negated[i] ? in_[inst.args[i]].operand() : inst.args[i], half);
  }
  constexpr M kBySigns[2][2] = {{M::vfmadd, M::vfmsub}, {M::vfnmadd, M::vfnmsub}};
  Instr& fma = add(kBySigns[is_negated[0] != is_negated[1]][is_negated[2]], {sources[0], sources[1], sources[2]});
  fma.bytes = byte_size(inst.type);
  return result(fma, Bank::Vector);
}

Reg Selector::float_extreme(const Inst& inst, u32 half) {
  const bool is_wide = inst.type == Type::F64;
  const M mnemonic = extreme_of(inst.op == Op::Fmin, is_wide);
  const Reg x = vec(inst.left(), half), y = vec(inst.right(), half);
  if (has_trait(inst.right(), rules::kNeverNan) || (inst.flags & kNoNan) != 0) return v(mnemonic, {x, y});
  // The operands may trade places unless they could be zeros of different signs.
  const auto known = in_.constant(inst.left());
  const bool zeros_agree =
      (inst.flags & kNoSignedZero) != 0 || (known && float_value(inst.type, *known) != 0) ||
      (has_trait(inst.left(), rules::kNeverMinusZero) && has_trait(inst.right(), rules::kNeverMinusZero));
  if (zeros_agree && has_trait(inst.left(), rules::kNeverNan)) return v(mnemonic, {y, x});
  return blend(v(mnemonic, {x, y}), x, v(is_wide ? M::vcmppd : M::vcmpps, {y, y}, kUnordered));
}

Reg Selector::wide_mask(Value mask, u32 half) {
  if (!in_[mask].is_vector) return vec(mask);
  if (forms_[mask].wide[0]) return forms_[mask].wide[half];
  return v(half == 0 ? M::vunpcklps : M::vunpckhps, {vec(mask), vec(mask)});
}

// Some instructions look only at the top bit of each lane, and so need no comparison with zero.
Reg Selector::signs_behind(Value mask) {
  const Inst& test = in_[mask];
  const bool tests_sign =
      test.op == Op::Ilt && test.is_vector && in_.type(test.left()) == Type::I32 && in_.is_constant(test.right(), 0);
  return tests_sign && test.region == region_ ? vec(test.left()) : Reg();
}

Reg Selector::blend(const Inst& inst, u32 half) {
  Value yes = inst.if_true(), no = inst.if_false();
  const bool is_wide = bit_width(inst.type) == 64;
  if (const Inst& less = in_[inst.condition()]; less.op == Op::Flt) {
    const bool is_min = less.left() == yes && less.right() == no, is_max = less.left() == no && less.right() == yes;
    if (is_min || is_max) return v(extreme_of(is_min, is_wide), {vec(yes, half), vec(no, half)});
  }
  if (const auto lanes = constant_lanes(inst.condition()); lanes && !is_wide) {
    u32 bits = 0;
    for (u32 lane = 0; lane < lanes_; ++lane) bits |= ((*lanes)[lane] & 1) << lane;
    return blend_lanes(vec(no), vec(yes), bits);
  }
  Reg mask = is_wide ? wide_mask(inst.condition(), half) : forms_[inst.condition()].inverse;
  if (mask && !is_wide) std::swap(yes, no);
  if (const Reg signs = signs_behind(inst.condition());
      signs && !mask && !has_evex() && !in_.is_constant(yes, 0) && !in_.is_constant(no, 0))
    mask = signs;
  if (!mask) mask = vec(inst.condition());
  if (in_.is_constant(no, 0)) return v(M::vpand, {mask, vec(yes, half)});
  if (in_.is_constant(yes, 0)) return v(M::vpandn, {mask, vec(no, half)});
  return blend(vec(no, half), vec(yes, half), mask);
}

/// `lanes` has a bit for each that takes `yes`.
Reg Selector::blend_lanes(Reg no, Reg yes, u32 lanes) {
  if (!has_evex()) return v(M::vpblendd, {no, yes}, lanes & all_lanes());
  VectorBits mask;
  for (u32 lane = 0; lane < mask.size(); ++lane) mask[lane] = -(lanes >> lane & 1);
  return blend(no, yes, constant(mask));
}

void Selector::vector_compare(Value value) {
  const Inst& inst = in_[value];
  const Op op = inst.op;
  const Value x = inst.left(), y = inst.right();
  const Type type = in_.type(x);
  const bool is_wide = bit_width(type) == 64, is_unsigned = op == Op::Ult || op == Op::Uge;
  const auto compare_half = [&](u32 half) {
    const Reg a = vec(x, half), b = vec(y, half);
    if (is_float(type)) return v(is_wide ? M::vcmppd : M::vcmpps, {a, b}, predicate_of(op));
    if (op == Op::Ieq || op == Op::Ine) return v(is_wide ? M::vpcmpeqq : M::vpcmpeqd, {a, b});
    if (!is_unsigned) return v(is_wide ? M::vpcmpgtq : M::vpcmpgtd, {b, a});
    if (!is_wide) return v(M::vpcmpeqd, {v(M::vpmaxud, {a, b}), a});
    const Reg sign = repeated(sign_bit(type), 64);
    return v(M::vpcmpgtq, {v(M::vpxor, {b, sign}), v(M::vpxor, {a, sign})});
  };
  const bool is_inverted = op == Op::Ine || op == Op::Ige || op == (is_wide ? Op::Uge : Op::Ult);
  define_comparison(value, is_inverted, compare_half);
}

void Selector::lane_by_lane(Value value) {
  const Inst& inst = in_[value];
  const bool is_wide = inst.type == Type::I64;
  Pair halves;
  for (u32 lane = 0; lane < lanes_; ++lane) {
    const Reg own =
        broadcast(scalar_division(inst, extract(inst.left(), lane), extract(inst.right(), lane)), inst.type);
    Reg& half = halves[is_wide ? lane / 2 % 2 : 0];
    half = half ? blend_lanes(half, own, is_wide ? 3 << (lane / 4 * 4 + lane % 2 * 2) : 1 << lane) : own;
  }
  define_vector(value, halves);
}

}  // namespace weft::x86

// Arithmetic, comparisons and logic in vector registers.
#include <algorithm>
#include <cmath>

#include "ir/fail.h"
#include "x86/selector.h"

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
  const auto unary = [&](M mnemonic, i64 imm = 0) { return v(mnemonic, {vec(inst.args[0], half)}, imm); };
  const auto binary = [&](M mnemonic) { return v(mnemonic, {vec(inst.args[0], half), vec(inst.args[1], half)}); };
  const auto with = [&](M mnemonic, u64 bits) { return v(mnemonic, {vec(inst.args[0], half), repeated(bits, width)}); };
  // The operand of a `op` among the two operands, and the other one.
  const auto match = [&](Op op) -> std::optional<std::array<Value, 2>> {
    for (const u32 i : {0U, 1U})
      if (in_[inst.args[i]].op == op && in_[inst.args[i]].is_vector)
        return std::array{in_[inst.args[i]].args[0], inst.args[1 - i]};
    return std::nullopt;
  };
  switch (inst.op) {
    case Op::Iadd:
      if (const auto count = match(Op::B2i); count && width == 32 && !forms_[(*count)[0]].inverse)
        return v(M::vpsubd, {vec((*count)[1]), vec((*count)[0])});
      return binary(pick(M::vpaddd, M::vpaddq));
    case Op::Isub: return binary(pick(M::vpsubd, M::vpsubq));
    case Op::Ineg:
      if (in_[inst.args[0]].op == Op::B2i && width == 32) return vec(in_[inst.args[0]].args[0]);
      return v(pick(M::vpsubd, M::vpsubq), {repeated(0), vec(inst.args[0], half)});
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
  const Reg x = vec(inst.args[0], half), y = vec(inst.args[1], half);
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
  Reg& shared = forms_[value].odd_lanes;
  if (in_[value].region != region_) return v(M::vpshufd, {vec(value)}, 0xf5);
  return shared ? shared : shared = v(M::vpshufd, {vec(value)}, 0xf5);
}

Reg Selector::multiply_high(const Inst& inst) {
  const M widening = inst.op == Op::ImulHigh ? M::vpmuldq : M::vpmuludq;
  const Reg even = v(widening, {vec(inst.args[0]), vec(inst.args[1])});
  const Reg odd = v(widening, {odd_lanes(inst.args[0]), odd_lanes(inst.args[1])});
  return v(M::vpblendd, {v(M::vpshufd, {even}, 0xf5), odd}, 0xaa);
}

Reg Selector::shift(const Inst& inst, u32 half) {
  const u32 width = bit_width(inst.type);
  const std::optional<u64> fixed = in_.constant(inst.args[1]);
  Reg counts;
  if (const auto lanes = constant_lanes(inst.args[1]); lanes && std::ranges::max(*lanes) < width) {
    counts = constant(*lanes);
  } else {
    counts = v(M::vpand, {vec(inst.args[1]), repeated(width - 1)});
  }
  if (width == 64) counts = widen_words(counts, repeated(0))[half];
  const auto by_count = [&](M by_imm, M by_vector, Reg x) {
    return fixed ? v(by_imm, {x}, static_cast<i64>(*fixed % width)) : v(by_vector, {x, counts});
  };

  const Reg x = vec(inst.args[0], half);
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
    sources[i] = vec(is_negated[i] ? in_[inst.args[i]].args[0] : inst.args[i], half);
  }
  constexpr M kBySigns[2][2] = {{M::vfmadd, M::vfmsub}, {M::vfnmadd, M::vfnmsub}};
  Instr& fma = add(kBySigns[is_negated[0] != is_negated[1]][is_negated[2]], {sources[0], sources[1], sources[2]});
  fma.bytes = byte_size(inst.type);
  return result(fma, Bank::Vector);
}

Reg Selector::float_extreme(const Inst& inst, u32 half) {
  const bool is_wide = inst.type == Type::F64;
  const M mnemonic = extreme_of(inst.op == Op::Fmin, is_wide);
  const Reg x = vec(inst.args[0], half), y = vec(inst.args[1], half);
  const auto number = [&](u32 i) {
    return in_[inst.args[i]].op == Op::Const ? float_value(inst.type, in_[inst.args[i]].imm) : NAN;
  };
  if (!std::isnan(number(1)) || (inst.flags & kNoNan) != 0) return v(mnemonic, {x, y});
  if (std::fabs(number(0)) > 0) return v(mnemonic, {y, x});
  return v(M::vblendvps, {v(mnemonic, {x, y}), x, v(is_wide ? M::vcmppd : M::vcmpps, {y, y}, kUnordered)});
}

Reg Selector::wide_mask(Value mask, u32 half) {
  if (!in_[mask].is_vector) return vec(mask);
  if (forms_[mask].wide[0]) return forms_[mask].wide[half];
  return v(half == 0 ? M::vunpcklps : M::vunpckhps, {vec(mask), vec(mask)});
}

Reg Selector::blend(const Inst& inst, u32 half) {
  Value yes = inst.args[1], no = inst.args[2];
  const bool is_wide = bit_width(inst.type) == 64;
  if (const Inst& test = in_[inst.args[0]]; test.op == Op::Flt) {
    const bool is_min = test.args[0] == yes && test.args[1] == no, is_max = test.args[0] == no && test.args[1] == yes;
    if (is_min || is_max) return v(extreme_of(is_min, is_wide), {vec(yes, half), vec(no, half)});
  }
  if (const auto lanes = constant_lanes(inst.args[0]); lanes && !is_wide) {
    u32 bits = 0;
    for (u32 lane = 0; lane < kLanes; ++lane) bits |= ((*lanes)[lane] & 1) << lane;
    return v(M::vpblendd, {vec(no), vec(yes)}, bits);
  }
  Reg mask = is_wide ? wide_mask(inst.args[0], half) : forms_[inst.args[0]].inverse;
  if (mask && !is_wide) std::swap(yes, no);
  if (!mask) mask = vec(inst.args[0]);
  if (in_.is_constant(no, 0)) return v(M::vpand, {mask, vec(yes, half)});
  if (in_.is_constant(yes, 0)) return v(M::vpandn, {mask, vec(no, half)});
  return v(M::vblendvps, {vec(no, half), vec(yes, half), mask});
}

void Selector::mask_logic(Value value) {
  const Inst& inst = in_[value];
  Value x = inst.args[0], y = inst.args.back();
  if (inst.op == Op::Inot) {
    if (forms_[x].inverse) return define_vector(value, {forms_[x].inverse});
    return define_inverse(value, vec(x));
  }
  if (!forms_[x].inverse) std::swap(x, y);
  const Reg not_x = forms_[x].inverse, not_y = forms_[y].inverse;
  if (inst.op == Op::Ixor || !not_x)
    return define_vector(value, {v(inst.op == Op::Iand  ? M::vpand
                                   : inst.op == Op::Ior ? M::vpor
                                                        : M::vpxor,
                                   {vec(x), vec(y)})});
  if (not_y) return define_inverse(value, v(inst.op == Op::Iand ? M::vpor : M::vpand, {not_x, not_y}));
  if (inst.op == Op::Iand) return define_vector(value, {v(M::vpandn, {not_x, vec(y)})});
  define_inverse(value, v(M::vpandn, {vec(y), not_x}));
}

void Selector::vector_compare(Value value) {
  const Inst& inst = in_[value];
  const Op op = inst.op;
  const Value x = inst.args[0], y = inst.args[1];
  const Type type = in_.type(x);
  const bool is_wide = bit_width(type) == 64, is_unsigned = op == Op::Ult || op == Op::Uge;
  const auto test = [&](u32 half) {
    const Reg a = vec(x, half), b = vec(y, half);
    if (is_float(type)) return v(is_wide ? M::vcmppd : M::vcmpps, {a, b}, predicate_of(op));
    if (op == Op::Ieq || op == Op::Ine) return v(is_wide ? M::vpcmpeqq : M::vpcmpeqd, {a, b});
    if (!is_unsigned) return v(is_wide ? M::vpcmpgtq : M::vpcmpgtd, {b, a});
    if (!is_wide) return v(M::vpcmpeqd, {v(M::vpmaxud, {a, b}), a});
    const Reg sign = repeated(sign_bit(type), 64);
    return v(M::vpcmpgtq, {v(M::vpxor, {b, sign}), v(M::vpxor, {a, sign})});
  };
  const bool is_inverted = op == Op::Ine || op == Op::Ige || op == (is_wide ? Op::Uge : Op::Ult);

  Pair halves{test(0)};
  const bool has_halves = is_wide && inst.is_vector;
  if (has_halves) halves[1] = test(1);
  const Reg mask = has_halves ? low_words(halves) : halves[0];
  if (is_inverted) return define_inverse(value, mask);
  define_vector(value, {mask});
  if (has_halves) forms_[value].wide = halves;
}

void Selector::lane_by_lane(Value value) {
  const Inst& inst = in_[value];
  const bool is_wide = inst.type == Type::I64;
  Pair halves;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const Reg own =
        broadcast(scalar_division(inst, extract(inst.args[0], lane), extract(inst.args[1], lane)), inst.type);
    Reg& half = halves[is_wide ? lane / 2 % 2 : 0];
    half = half ? v(M::vpblendd, {half, own}, is_wide ? 3 << (lane / 4 * 4 + lane % 2 * 2) : 1 << lane) : own;
  }
  define_vector(value, halves);
}

}  // namespace weft::x86

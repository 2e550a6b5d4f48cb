// Arithmetic, comparisons and logic in vector registers.
#include <algorithm>

#include "base/fail.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {
namespace {

using namespace ir;

// Whether its instruction turns a signalling NaN into a quiet one.
bool quietens(Op op) {
  return op == Op::Fadd || op == Op::Fsub || op == Op::Fmul || op == Op::Fdiv || op == Op::Ffma || op == Op::Fsqrt ||
         op == Op::Ffloor || op == Op::Fceil || op == Op::Ftrunc || op == Op::FroundEven || op == Op::UnpackHalf;
}

}  // namespace

void Selector::vector_alu(Value value) {
  const Inst& inst = in_[value];
  const std::string_view signature = info(inst.op).signature;
  if (signature[0] == 'b') return vector_compare(value);
  if (inst.type == Type::Bool && inst.op != Op::Bcsel) return mask_logic(value);
  if (signature.back() != signature[0] && signature != "i:iw" && signature != "w:i") return convert(value);
  if (inst.op == Op::Idiv || inst.op == Op::Udiv || inst.op == Op::Irem || inst.op == Op::Umod)
    return lane_by_lane(value);
  define_vector(value, {lanewise(inst, 0), register_count(value) == 2 ? lanewise(inst, 1) : Reg()});
}

Reg Selector::lanewise(const Inst& inst, u32 half) {
  const u32 bytes = register_bytes(inst.type);
  const auto unary = [&](M mnemonic) { return v(mnemonic, {vec(inst.operand(), half)}, bytes); };
  const auto binary = [&](M mnemonic) { return v(mnemonic, {vec(inst.left(), half), vec(inst.right(), half)}, bytes); };
  const auto or_with_inverse = [&](M plain, M inverting) {
    for (const u32 i : {0U, 1U})
      if (const Inst& operand = in_[inst.args[i]]; operand.op == Op::Inot && operand.is_vector)
        return v(inverting, {vec(inst.args[1 - i], half), vec(operand.operand(), half)});
    return binary(plain);
  };
  switch (inst.op) {
    case Op::Iadd: return sum(inst, half);
    case Op::Isub: return binary(M::vsub);
    case Op::Ineg: return unary(M::vneg);
    case Op::Imul: return bytes == 4 ? binary(M::vmul) : wide_product(inst, half);
    case Op::ImulHigh: return high_words({binary(M::smull_2d), binary(M::smull2_2d)});
    case Op::UmulHigh: return high_words({binary(M::umull_2d), binary(M::umull2_2d)});
    case Op::Iabs: return unary(M::vabs);
    case Op::Imin: return binary(M::smin);
    case Op::Imax: return binary(M::smax);
    case Op::Umin: return binary(M::umin);
    case Op::Umax: return binary(M::umax);
    case Op::Iand: return or_with_inverse(M::vand, M::vbic);
    case Op::Ior: return or_with_inverse(M::vorr, M::vorn);
    case Op::Ixor: return binary(M::veor);
    case Op::Inot: return unary(M::vmvn);
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return shift(inst, half);
    case Op::BitCount: return v(M::uaddlp_4s, {v(M::uaddlp_8h, {unary(M::cnt)})});
    case Op::BitfieldReverse: return v(M::rev32, {unary(M::vrbit)});
    case Op::UfindMsb: return v(M::vsub, {repeated(31), unary(M::vclz)});
    case Op::Bcsel: return blend(inst, half);
    case Op::Fadd: return binary(M::fadd);
    case Op::Fsub: return binary(M::fsub);
    case Op::Fmul:
    case Op::Ffma: return float_product(inst, half);
    case Op::Fdiv: return binary(M::fdiv);
    case Op::Fsqrt: return unary(M::fsqrt);
    case Op::Fneg: return unary(M::fneg);
    case Op::Fabs: return unary(M::fabs);
    case Op::Ffloor: return unary(M::frintm);
    case Op::Fceil: return unary(M::frintp);
    case Op::Ftrunc: return unary(M::frintz);
    case Op::FroundEven: return unary(M::frintn);
    case Op::Fmin:
    case Op::Fmax: return float_extreme(inst, half);
    default: fail_internal("AArch64 has no vector pattern for {}", name_of(inst.op));
  }
}

Reg Selector::sum(const Inst& inst, u32 half) {
  for (const u32 i : {1U, 0U}) {
    const Inst& term = in_[inst.args[i]];
    const bool is_dot = term.op == Op::Sdot4x8 || term.op == Op::Udot4x8 || term.op == Op::Sudot4x8;
    if (is_dot && features_.has_dot_products && term.region == region_) return dot_product(term, vec(inst.args[1 - i]));
    if (term.op == Op::B2i && term.is_vector && inst.type == Type::I32 && !forms_[term.operand()].inverse)
      return v(M::vsub, {vec(inst.args[1 - i]), vec(term.operand())});
  }
  return v(M::vadd, {vec(inst.left(), half), vec(inst.right(), half)}, register_bytes(inst.type));
}

// NEON multiplies nothing wider than words.
Reg Selector::wide_product(const Inst& inst, u32 half) {
  const auto as_words = [&](Value factor) {
    const Inst& wide = in_[factor];
    if (wide.op == Op::U2u && in_.type(wide.operand()) == Type::I32) return vec(wide.operand());
    return wide.op == Op::Const && wide.imm >> 32 == 0 ? repeated(wide.imm) : Reg();
  };
  if (const Reg x = as_words(inst.left()), y = as_words(inst.right()); x && y)
    return v(half == 0 ? M::umull_2d : M::umull2_2d, {x, y});
  const Reg x = vec(inst.left(), half), y = vec(inst.right(), half);
  const Reg crossed = v(M::shl, {v(M::uaddlp_2d, {v(M::vmul, {x, v(M::rev64, {y})})})}, 8, 32);
  return v(M::umlal_2d, {crossed, v(M::xtn_2s, {x}), v(M::xtn_2s, {y})});
}

Reg Selector::dot_product(const Inst& inst, Reg addend) {
  const bool is_signed = inst.op != Op::Udot4x8;
  const auto dot = [&](Reg x, Reg y, Reg onto) {
    if (features_.has_dot_products) return v(is_signed ? M::sdot : M::udot, {onto ? onto : repeated(0), x, y});
    const M add_pairs = is_signed ? M::saddlp_4s : M::uaddlp_4s;
    return v(M::addp, {v(add_pairs, {v(is_signed ? M::smull_8h : M::umull_8h, {x, y})}),
                       v(add_pairs, {v(is_signed ? M::smull2_8h : M::umull2_8h, {x, y})})});
  };
  constexpr u32 kTopBits = 0x80808080;
  const Reg x = vec(inst.left()), y = vec(inst.right());
  if (inst.op != Op::Sudot4x8 || (facts_.of(in_, inst.right()).maybe_ones & kTopBits) == 0) return dot(x, y, addend);
  // An unsigned byte is the signed one with its top bit flipped, less -128.
  const Reg flipped = dot(x, v(M::veor, {y, repeated(kTopBits)}), addend);
  return v(M::vsub, {flipped, dot(x, repeated(kTopBits), {})});
}

// `sqrdmulh` would be the whole product, but it saturates where the op wraps.
Reg Selector::mix_of_shorts(const Inst& inst) {
  const Reg first = vec(inst.left()), weights = vec(inst.args.back());
  const Reg difference = v(M::vsub, {vec(inst.right()), first}, 2);
  const Reg low = v(M::rshrn_15, {v(M::smull_4s, {difference, weights})});
  return v(M::vadd, {first, v(M::rshrn2_15, {low, v(M::smull2_4s, {difference, weights})})}, 2);
}

// A shift by a vector goes right where the count is negative, and reads only each lane's lowest byte.
Reg Selector::shift(const Inst& inst, u32 half) {
  const u32 bytes = register_bytes(inst.type), width = 8 * bytes;
  const bool is_left = inst.op == Op::Ishl, is_signed = inst.op == Op::Ishr;
  const Reg x = vec(inst.left(), half);
  if (const auto fixed = in_.constant(inst.right())) {
    const auto count = static_cast<i64>(*fixed % width);
    return count == 0 ? x : v(is_left ? M::shl : is_signed ? M::sshr : M::ushr, {x}, bytes, count);
  }
  Reg counts;
  if (auto lanes = constant_lanes(inst.right())) {
    for (u32& count : *lanes) count = is_left ? count % width : -(count % width);
    counts = constant(*lanes);
  } else {
    counts = vec(inst.right());
    if (facts_.of(in_, inst.right()).umax >= width) counts = v(M::vand, {counts, repeated(width - 1)});
    if (!is_left) counts = v(M::vneg, {counts});
  }
  return v(is_signed ? M::sshl : M::ushl, {x, bytes == 8 ? interleave(counts, counts)[half] : counts}, bytes);
}

// Of `fmul` or `ffma`.
Reg Selector::float_product(const Inst& inst, u32 half) {
  const bool is_fused = inst.op == Op::Ffma;
  std::array factors{inst.left(), inst.right()};
  bool is_negated = false;
  for (Value& factor : factors) {
    if (!is_fused || in_[factor].op != Op::Fneg) continue;
    factor = in_[factor].operand();
    is_negated = !is_negated;
  }
  if (in_first_lane_[factors[0]]) std::swap(factors[0], factors[1]);
  const Reg lane = in_first_lane_[factors[1]], x = vec(factors[0], half), y = lane ? lane : vec(factors[1], half);
  const u32 bytes = byte_size(inst.type);
  if (!is_fused) return v(lane ? M::fmul_lane : M::fmul, {x, y}, bytes);
  const M mnemonic = lane ? (is_negated ? M::fmls_lane : M::fmla_lane) : (is_negated ? M::fmls : M::fmla);
  return v(mnemonic, {vec(inst.args.back(), half), x, y}, bytes);
}

// `fminnm` takes -0 as less than +0, where `fmin` gives its second operand, and it passes over only a quiet NaN.
Reg Selector::float_extreme(const Inst& inst, u32 half) {
  const bool is_min = inst.op == Op::Fmin;
  const u32 bytes = byte_size(inst.type);
  const Value first = inst.left(), second = inst.right();
  const auto is_number = [&](Value real) { return (inst.flags & kNoNan) != 0 || has_trait(real, rules::kNeverNan); };
  const auto is_never_plus_zero = [&](Value real) { return in_.constant(real).value_or(0) != 0; };
  const bool zeros_agree =
      has_trait(is_min ? first : second, rules::kNeverMinusZero) || is_never_plus_zero(is_min ? second : first);
  if (zeros_agree) {
    const M mnemonic = is_min ? M::fminnm : M::fmaxnm;
    const auto quiet = [&](Value real) {
      const Reg own = vec(real, half);
      return is_number(real) || quietens(in_[real].op) ? own : v(mnemonic, {own, own}, bytes);
    };
    return v(mnemonic, {quiet(first), quiet(second)}, bytes);
  }
  const Reg x = vec(first, half), y = vec(second, half);
  Reg takes_first = v(M::fcmgt, {is_min ? y : x, is_min ? x : y}, bytes);
  if (!is_number(second)) takes_first = v(M::vorn, {takes_first, v(M::fcmeq, {y, y}, bytes)});
  return v(M::blend, {takes_first, x, y});
}

Reg Selector::wide_mask(Value mask, u32 half) {
  if (!in_[mask].is_vector) return vec(mask);
  return forms_[mask].wide[0] ? forms_[mask].wide[half] : v(half == 0 ? M::zip1 : M::zip2, {vec(mask), vec(mask)});
}

Reg Selector::blend(const Inst& inst, u32 half) {
  Value yes = inst.if_true(), no = inst.if_false();
  const bool is_wide = bit_width(inst.type) == 64;
  Reg mask = is_wide ? wide_mask(inst.condition(), half) : forms_[inst.condition()].inverse;
  if (mask && !is_wide) std::swap(yes, no);
  if (!mask) mask = vec(inst.condition());
  if (in_.is_constant(no, 0))
    return in_.constant(yes) == all_ones(inst.type) ? mask : v(M::vand, {vec(yes, half), mask});
  if (in_.is_constant(yes, 0)) return v(M::vbic, {vec(no, half), mask});
  return v(M::blend, {mask, vec(yes, half), vec(no, half)});
}

void Selector::vector_compare(Value value) {
  const Inst& inst = in_[value];
  const Op op = inst.op;
  const Value x = inst.left(), y = inst.right();
  const u32 bytes = register_bytes(in_.type(x));
  const bool tests_bits =
      (op == Op::Ieq || op == Op::Ine) && in_.is_constant(y, 0) && in_[x].op == Op::Iand && in_[x].is_vector;
  const auto compare_half = [&](u32 half) {
    if (tests_bits) return v(M::cmtst, {vec(in_[x].left(), half), vec(in_[x].right(), half)}, bytes);
    const Reg a = vec(x, half), b = vec(y, half);
    switch (op) {
      case Op::Ieq:
      case Op::Ine: return v(M::cmeq, {a, b}, bytes);
      case Op::Ilt: return v(M::cmgt, {b, a}, bytes);
      case Op::Ige: return v(M::cmge, {a, b}, bytes);
      case Op::Ult: return v(M::cmhi, {b, a}, bytes);
      case Op::Uge: return v(M::cmhs, {a, b}, bytes);
      case Op::Feq:
      case Op::Fneu: return v(M::fcmeq, {a, b}, bytes);
      case Op::Flt:
      case Op::Fgeu: return v(M::fcmgt, {b, a}, bytes);
      case Op::Fge:
      case Op::Fltu: return v(M::fcmge, {a, b}, bytes);
      case Op::Fneo:
      case Op::Fequ: return v(M::vorr, {v(M::fcmgt, {a, b}, bytes), v(M::fcmgt, {b, a}, bytes)});
      case Op::Ford:
      case Op::Funord: return v(M::vorr, {v(M::fcmge, {a, b}, bytes), v(M::fcmgt, {b, a}, bytes)});
      default: fail_internal("AArch64 has no vector pattern for {}", name_of(op));
    }
  };
  const bool is_inverted = op == (tests_bits ? Op::Ieq : Op::Ine) || op == Op::Fneu || op == Op::Fgeu ||
                           op == Op::Fltu || op == Op::Fequ || op == Op::Funord;
  define_comparison(value, is_inverted, compare_half);
}

void Selector::lane_by_lane(Value value) {
  const Inst& inst = in_[value];
  const u32 bytes = byte_size(inst.type), in_register = kVectorBytes / bytes;
  Pair halves;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const Reg dividend = extract(inst.left(), lane), own = scalar_division(inst, dividend, extract(inst.right(), lane));
    Reg& half = halves[lane / in_register];
    half = half ? v(M::ins, {half, own}, bytes, lane % in_register) : broadcast(own, inst.type);
  }
  define_vector(value, halves);
}

}  // namespace weft::aarch64

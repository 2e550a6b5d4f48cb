// How each integer op carries known bits and ranges from its operands to its result.
#include <algorithm>
#include <bit>

#include "rules/facts.h"

namespace weft::rules {
namespace {

__extension__ using Exact = __int128;

/// Gathers true statements about one result.
class Claims {
 public:
  explicit Claims(ir::Type type) : type_(type), facts_(Facts::unknown(type)) {}
  Facts facts() const { return facts_.tightened(type_); }

  Claims& bits(u64 known_ones, u64 maybe_ones) {
    facts_.known_ones |= known_ones & ir::all_ones(type_);
    facts_.maybe_ones &= maybe_ones;
    return *this;
  }

  /// The result is a number in this range, wrapped to the type.
  Claims& range(Exact least, Exact greatest) {
    const u64 ones = ir::all_ones(type_);
    if (greatest - least > Exact{ones}) return *this;
    const u64 low = static_cast<u64>(least) & ones, high = static_cast<u64>(greatest) & ones;
    if (low <= high) {
      facts_.umin = std::max(facts_.umin, low);
      facts_.umax = std::min(facts_.umax, high);
    }
    if (ir::sign_extend(type_, low) <= ir::sign_extend(type_, high)) {
      facts_.imin = std::max(facts_.imin, ir::sign_extend(type_, low));
      facts_.imax = std::min(facts_.imax, ir::sign_extend(type_, high));
    }
    return *this;
  }

 private:
  ir::Type type_;
  Facts facts_;
};

u64 unknown_bits(const Facts& a) { return a.maybe_ones ^ a.known_ones; }
bool is_exact(const Facts& a) { return a.umin == a.umax; }
u64 ones_below(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// A carry is known where it is the same in the least and the greatest sum.
Claims sum_bits(ir::Type type, u64 least, u64 greatest, u64 unknown_operand_bits) {
  const u64 unknown = (least ^ greatest) | unknown_operand_bits;
  return Claims(type).bits(least & ~unknown, least | unknown);
}

Facts facts_of_sum(ir::Type type, const Facts& a, const Facts& b) {
  return sum_bits(type, a.known_ones + b.known_ones, a.maybe_ones + b.maybe_ones, unknown_bits(a) | unknown_bits(b))
      .range(Exact{a.umin} + b.umin, Exact{a.umax} + b.umax)
      .range(Exact{a.imin} + b.imin, Exact{a.imax} + b.imax)
      .facts();
}

Facts facts_of_difference(ir::Type type, const Facts& a, const Facts& b) {
  return sum_bits(type, a.known_ones - b.maybe_ones, a.maybe_ones - b.known_ones, unknown_bits(a) | unknown_bits(b))
      .range(Exact{a.umin} - b.umax, Exact{a.umax} - b.umin)
      .range(Exact{a.imin} - b.imax, Exact{a.imax} - b.imin)
      .facts();
}

Claims product_claims(ir::Type type, const Facts& a, const Facts& b) {
  const auto [least, greatest] =
      std::minmax({Exact{a.imin} * b.imin, Exact{a.imin} * b.imax, Exact{a.imax} * b.imin, Exact{a.imax} * b.imax});
  Claims claims(type);
  if (type != ir::Type::I64) claims.range(Exact{a.umin} * b.umin, Exact{a.umax} * b.umax);
  return claims.range(least, greatest)
      .bits(0, ~ones_below(std::countr_zero(a.maybe_ones) + std::countr_zero(b.maybe_ones)));
}

Facts facts_of_shift(ir::Op op, ir::Type type, const Facts& a, const Facts& count) {
  const u32 last = ir::bit_width(type) - 1;
  const u64 least = count.umax <= last ? count.umin : is_exact(count) ? count.umin & last : 0;
  const u64 most = count.umax <= last ? count.umax : is_exact(count) ? least : last;
  const bool is_fixed = least == most;
  if (op == ir::Op::Ishl) {
    const Facts scale = Claims(type).range(Exact{1} << least, Exact{1} << most).facts();
    Claims claims = product_claims(type, a, scale);
    if (is_fixed) claims.bits(a.known_ones << least, a.maybe_ones << least);
    return claims.facts();
  }
  Claims claims(type);
  if (op == ir::Op::Ushr) {
    if (is_fixed) claims.bits(a.known_ones >> least, a.maybe_ones >> least);
    return claims.range(a.umin >> most, a.umax >> least).facts();
  }
  if (is_fixed) claims.bits(ir::sign_extend(type, a.known_ones) >> least, ir::sign_extend(type, a.maybe_ones) >> least);
  return claims.range(std::min(a.imin >> least, a.imin >> most), std::max(a.imax >> least, a.imax >> most)).facts();
}

Facts facts_of_division(ir::Op op, ir::Type type, const Facts& a, const Facts& b) {
  Claims claims(type);
  if (op == ir::Op::Umod) return claims.range(0, b.umin == 0 ? a.umax : std::min(a.umax, b.umax - 1)).facts();
  if (op == ir::Op::Udiv && b.umin != 0) return claims.range(a.umin / b.umax, a.umax / b.umin).facts();
  if (b.imin <= 0) return claims.facts();
  if (op == ir::Op::Imod) return claims.range(0, b.imax - 1).facts();
  if (op == ir::Op::Irem) return claims.range(a.imin < 0 ? 1 - b.imax : 0, b.imax - 1).facts();
  return claims.range(std::min<i64>(a.imin / b.imin, 0), std::max<i64>(a.imax / b.imin, 0)).facts();
}

Facts facts_of_extremum(ir::Op op, ir::Type type, const Facts& a, const Facts& b) {
  const Facts both = a.either(b);
  Claims claims = Claims(type).bits(both.known_ones, both.maybe_ones);
  claims.range(both.umin, both.umax).range(both.imin, both.imax);
  switch (op) {
    case ir::Op::Imin: return claims.range(both.imin, std::min(a.imax, b.imax)).facts();
    case ir::Op::Imax: return claims.range(std::max(a.imin, b.imin), both.imax).facts();
    case ir::Op::Umin: return claims.range(both.umin, std::min(a.umax, b.umax)).facts();
    default: return claims.range(std::max(a.umin, b.umin), both.umax).facts();
  }
}

}  // namespace

Facts integer_facts(ir::Op op, ir::Type source, ir::Type result, std::span<const Facts> operands) {
  using ir::Op;
  const Facts &a = operands[0], &b = operands[1], &c = operands[2];
  const u32 width = ir::bit_width(source);
  Claims it(result);
  switch (op) {
    case Op::Iadd: return facts_of_sum(result, a, b);
    case Op::Isub: return facts_of_difference(result, a, b);
    case Op::Ineg: return facts_of_difference(result, Facts::exactly(result, 0), a);
    case Op::Imul: return product_claims(result, a, b).facts();
    case Op::Iabs: return it.range(0, std::max(-Exact{a.imin}, Exact{a.imax})).facts();
    case Op::Isign: return it.range(-1, 1).facts();
    case Op::UmulHigh: return it.range(0, width == 64 ? std::min(a.umax, b.umax) : a.umax * b.umax >> width).facts();
    case Op::Imin:
    case Op::Imax:
    case Op::Umin:
    case Op::Umax: return facts_of_extremum(op, result, a, b);
    case Op::Sdot4x8: return it.range(Exact{4} * -128 * 127, Exact{4} * -128 * -128).facts();
    case Op::Udot4x8: return it.range(0, Exact{4} * 255 * 255).facts();
    case Op::Sudot4x8: return it.range(Exact{4} * -128 * 255, Exact{4} * 127 * 255).facts();
    case Op::Idiv:
    case Op::Udiv:
    case Op::Irem:
    case Op::Imod:
    case Op::Umod: return facts_of_division(op, result, a, b);
    case Op::Iand:
      return it.bits(a.known_ones & b.known_ones, a.maybe_ones & b.maybe_ones)
          .range(0, std::min(a.umax, b.umax))
          .facts();
    case Op::Ior: return it.bits(a.known_ones | b.known_ones, a.maybe_ones | b.maybe_ones).facts();
    case Op::Ixor: {
      const u64 unknown = unknown_bits(a) | unknown_bits(b), known = a.known_ones ^ b.known_ones;
      return it.bits(known & ~unknown, known | unknown).facts();
    }
    case Op::Inot: return it.bits(~a.maybe_ones, ~a.known_ones).range(~a.imax, ~a.imin).facts();
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return facts_of_shift(op, result, a, b);
    case Op::BitCount: return it.range(std::popcount(a.known_ones), std::popcount(a.maybe_ones)).facts();
    case Op::FindLsb:
    case Op::UfindMsb: return it.range(a.umin == 0 ? -1 : 0, width - 1).facts();
    case Op::IfindMsb: return it.range(-1, width - 2).facts();
    case Op::UbitfieldExtract: return it.range(0, std::min(a.umax, ones_below(c.umax))).facts();
    case Op::IbitfieldExtract: return it.range(~Exact{ones_below(c.umax) >> 1}, ones_below(c.umax) >> 1).facts();
    case Op::Bcsel: return b.either(c);
    case Op::UaddCarry:
    case Op::UsubBorrow:
    case Op::B2i: return it.range(0, 1).facts();
    case Op::I2i:
      return it.bits(ir::sign_extend(source, a.known_ones), ir::sign_extend(source, a.maybe_ones))
          .range(a.imin, a.imax)
          .facts();
    case Op::U2u:
    case Op::Unpack64X: return it.bits(a.known_ones, a.maybe_ones).range(a.umin, a.umax).facts();
    case Op::Unpack64Y: return it.bits(a.known_ones >> 32, a.maybe_ones >> 32).facts();
    case Op::Pack64: return it.bits(a.known_ones | b.known_ones << 32, a.maybe_ones | b.maybe_ones << 32).facts();
    default: return it.facts();
  }
}

}  // namespace weft::rules

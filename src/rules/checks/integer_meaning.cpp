#include <bit>

#include "base/fail.h"
#include "rules/checks/meaning.h"

namespace weft::rules {
namespace {

u32 size_of(const z3::expr& bits) { return bits.get_sort().bv_size(); }
z3::expr number_like(const z3::expr& bits, int number) { return bits.ctx().bv_val(number, size_of(bits)); }
z3::expr is_bit_set(const z3::expr& bits, u32 at) { return bits.extract(at, at) == 1; }

z3::expr one_if(const z3::expr& condition, u32 width) {
  return z3::ite(condition, condition.ctx().bv_val(1, width), condition.ctx().bv_val(0, width));
}

z3::expr shift_count(const z3::expr& count, u32 width) {
  return resized(count.extract(std::countr_zero(width) - 1, 0), width);
}

z3::expr count_of_ones(const z3::expr& bits) {
  const u32 size = size_of(bits);
  if (size == 1) return bits;
  return z3::zext(count_of_ones(bits.extract(size - 1, size / 2)), 1) +
         z3::zext(count_of_ones(bits.extract(size / 2 - 1, 0)), 1);
}

z3::expr reversed_bits(const z3::expr& bits) {
  z3::expr_vector parts(bits.ctx());
  for (u32 i = 0; i < size_of(bits); ++i) parts.push_back(bits.extract(i, i));
  return z3::concat(parts);
}

z3::expr place_of_one(const z3::expr& bits, bool wants_highest, u32 width) {
  z3::expr place = bits.ctx().bv_val(-1, width);
  for (u32 i = 0; i < size_of(bits); ++i) {
    const u32 at = wants_highest ? i : size_of(bits) - 1 - i;
    place = z3::ite(is_bit_set(bits, at), bits.ctx().bv_val(at, width), place);
  }
  return place;
}

// Ones below `count`, which may be past the width.
z3::expr field_mask(const z3::expr& count, u32 width) {
  const z3::expr ones = count.ctx().bv_val(-1, width);
  return z3::ite(z3::uge(count, static_cast<int>(width)), ones, ~z3::shl(ones, shift_count(count, width)));
}

z3::expr extracted_field(bool is_signed, const z3::expr& bits, const z3::expr& offset, const z3::expr& count) {
  const u32 width = size_of(bits);
  const z3::expr mask = field_mask(count, width), shift = shift_count(offset, width);
  if (!is_signed) return z3::lshr(bits, shift) & mask;
  const z3::expr field = z3::ashr(bits, shift), sign = mask ^ z3::lshr(mask, 1);
  return z3::ite((field & sign) != 0, field | ~mask, field & mask);
}

z3::expr high_half(const z3::expr& wide) { return wide.extract(size_of(wide) - 1, size_of(wide) / 2); }

z3::expr dot_of_quarters(const z3::expr& a, bool is_a_signed, const z3::expr& b, bool is_b_signed) {
  const u32 size = size_of(a) / 4;
  const auto quarter = [size](const z3::expr& bits, u32 i, bool is_signed) {
    const z3::expr part = bits.extract(size * (i + 1) - 1, size * i);
    return is_signed ? z3::sext(part, 3 * size) : z3::zext(part, 3 * size);
  };
  z3::expr sum = number_like(a, 0);
  for (u32 i = 0; i < 4; ++i) sum = sum + quarter(a, i, is_a_signed) * quarter(b, i, is_b_signed);
  return sum;
}

z3::expr mix_of_halves(const z3::expr& a, const z3::expr& b, const z3::expr& weights) {
  const u32 size = size_of(a) / 2;
  const auto mixed = [&](u32 low) {
    const auto half = [&](const z3::expr& bits) { return bits.extract(low + size - 1, low); };
    const z3::expr product = z3::sext(half(b) - half(a), size) * z3::sext(half(weights), size);
    return half(a) + (product + (1 << (size - 2))).extract(2 * size - 2, size - 1);
  };
  return z3::concat(mixed(size), mixed(0));
}

z3::expr logic_meaning(ir::Op op, const z3::expr& a, const z3::expr& b) {
  switch (op) {
    case ir::Op::Iand: return a && b;
    case ir::Op::Ior: return a || b;
    case ir::Op::Inot: return !a;
    case ir::Op::Ieq: return a == b;
    default: return a != b;
  }
}

}  // namespace

z3::expr resized(const z3::expr& bits, u32 width) {
  return width <= size_of(bits) ? bits.extract(width - 1, 0) : z3::zext(bits, width - size_of(bits));
}

z3::expr wide_quotient(const z3::expr& high, const z3::expr& divisor) {
  const u32 width = size_of(high);
  return resized(z3::udiv(z3::concat(high, number_like(high, 0)), z3::zext(divisor, width)), width);
}

z3::expr integer_meaning(ir::Op op, u32 width, Symbols operands) {
  using ir::Op;
  const auto operand = [&](size_t i) { return operands[std::min(i, operands.size() - 1)].bits; };
  const z3::expr a = operand(0), b = operand(1), c = operand(2), d = operand(3);
  if (a.is_bool()) return op == Op::B2i ? one_if(a, width) : logic_meaning(op, a, b);
  const u32 size = size_of(a);
  switch (op) {
    case Op::Iadd: return a + b;
    case Op::Isub: return a - b;
    case Op::Imul: return a * b;
    case Op::Ineg: return -a;
    case Op::Iabs: return z3::ite(a < 0, -a, a);
    case Op::Isign: return z3::ite(a < 0, number_like(a, -1), one_if(a != 0, size));
    case Op::ImulHigh: return high_half(z3::sext(a, size) * z3::sext(b, size));
    case Op::UmulHigh: return high_half(z3::zext(a, size) * z3::zext(b, size));
    case Op::UaddCarry: return one_if(is_bit_set(z3::zext(a, 1) + z3::zext(b, 1), size), size);
    case Op::UsubBorrow: return one_if(z3::ult(a, b), size);
    case Op::Imin: return z3::ite(a < b, a, b);
    case Op::Imax: return z3::ite(a < b, b, a);
    case Op::Umin: return z3::ite(z3::ult(a, b), a, b);
    case Op::Umax: return z3::ite(z3::ult(a, b), b, a);
    case Op::Sdot4x8:
    case Op::Udot4x8:
    case Op::Sudot4x8: return dot_of_quarters(a, op != Op::Udot4x8, b, op == Op::Sdot4x8);
    case Op::Mix2x16: return mix_of_halves(a, b, c);
    case Op::Idiv: return z3::ite(b == 0, number_like(a, -1), a / b);
    case Op::Udiv: return z3::udiv(a, b);
    case Op::Irem: return z3::srem(a, b);
    case Op::Imod: return z3::smod(a, b);
    case Op::Umod: return z3::urem(a, b);
    case Op::Iand: return a & b;
    case Op::Ior: return a | b;
    case Op::Ixor: return a ^ b;
    case Op::Inot: return ~a;
    case Op::Ishl: return z3::shl(a, shift_count(b, size));
    case Op::Ishr: return z3::ashr(a, shift_count(b, size));
    case Op::Ushr: return z3::lshr(a, shift_count(b, size));
    case Op::BitCount: return resized(count_of_ones(a), width);
    case Op::BitfieldReverse: return reversed_bits(a);
    case Op::FindLsb: return place_of_one(a, false, width);
    case Op::UfindMsb: return place_of_one(a, true, width);
    case Op::IfindMsb: return place_of_one(z3::ite(a < 0, ~a, a), true, width);
    case Op::UbitfieldExtract: return extracted_field(false, a, b, c);
    case Op::IbitfieldExtract: return extracted_field(true, a, b, c);
    case Op::BitfieldInsert: {
      const z3::expr shift = shift_count(c, size), mask = z3::shl(field_mask(d, size), shift);
      return (a & ~mask) | (z3::shl(b, shift) & mask);
    }
    case Op::Ieq: return a == b;
    case Op::Ine: return a != b;
    case Op::Ilt: return a < b;
    case Op::Ige: return a >= b;
    case Op::Ult: return z3::ult(a, b);
    case Op::Uge: return z3::uge(a, b);
    case Op::I2i: return width > size ? z3::sext(a, width - size) : resized(a, width);
    case Op::U2u:
    case Op::Bitcast:
    case Op::Unpack64X: return resized(a, width);
    case Op::Unpack64Y: return high_half(a);
    case Op::Pack64: return z3::concat(b, a);
    default: fail_internal("the solver has no meaning for {}", ir::name_of(op));
  }
}

}  // namespace weft::rules

// Integer and boolean ops in general registers.
#include "base/fail.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {

using namespace ir;

Reg Selector::scalar_alu(const Inst& inst) {
  const Value x = inst.left(), y = inst.args.back();
  const Type type = inst.type, source = in_.type(x);
  switch (inst.op) {
    case Op::Iadd: return scalar_sum(inst);
    case Op::Isub: return g(M::sub, type, {gpr(x), gpr(y)});
    case Op::Imul: return g(M::mul, type, {gpr(x), gpr(y)});
    case Op::Iand: return scalar_logic(M::and_, M::and_imm, inst);
    case Op::Ior: return scalar_logic(M::orr, M::orr_imm, inst);
    case Op::Ixor: return scalar_logic(M::eor, M::eor_imm, inst);
    case Op::Ishl: return scalar_shift(M::lsl, M::lsl_imm, inst);
    case Op::Ishr: return scalar_shift(M::asr, M::asr_imm, inst);
    case Op::Ushr: return scalar_shift(M::lsr, M::lsr_imm, inst);
    case Op::Inot: return type == Type::Bool ? g(M::eor_imm, type, {gpr(x)}, 1) : g(M::mvn, type, {Reg(), gpr(x)});
    case Op::Ineg: return g(M::neg, type, {Reg(), gpr(x)});
    case Op::Iabs: {
      const Reg number = gpr(x);
      add(M::cmp_imm, {number}, register_bytes(type));
      return choose(M::csneg, kGreater, type, number, number);
    }
    case Op::ImulHigh:
    case Op::UmulHigh: {
      const bool is_signed = inst.op == Op::ImulHigh;
      if (type == Type::I64) return g(is_signed ? M::smulh : M::umulh, type, {gpr(x), gpr(y)});
      return g(M::lsr_imm, Type::I64, {g(is_signed ? M::smull : M::umull, Type::I64, {gpr(x), gpr(y)})}, 32);
    }
    case Op::Idiv:
    case Op::Udiv:
    case Op::Irem:
    case Op::Umod: return scalar_division(inst, gpr(x), gpr(y));
    case Op::Imin:
    case Op::Imax:
    case Op::Umin:
    case Op::Umax: {
      const Reg first = gpr(x), second = gpr(y);
      const Condition is_less = inst.op == Op::Imin || inst.op == Op::Imax ? kLess : kLower;
      add(M::cmp, {first, second}, register_bytes(type));
      return choose(M::csel, inst.op == Op::Imin || inst.op == Op::Umin ? is_less : opposite(is_less), type, first,
                    second);
    }
    case Op::Bcsel: {
      const auto or_zero = [&](Value arm) { return in_.is_constant(arm, 0) ? Reg() : gpr(arm); };
      const Reg yes = or_zero(inst.if_true()), no = or_zero(inst.if_false());
      return choose(M::csel, test(inst.condition()), type, yes, no);
    }
    case Op::Ieq:
    case Op::Ine:
    case Op::Ilt:
    case Op::Ige:
    case Op::Ult:
    case Op::Uge: return choose(M::csinc, opposite(compare(inst.op, x, y)), type, {}, {});
    case Op::I2i:
    case Op::U2u:
    case Op::B2i:
    case Op::Bitcast:
    case Op::Unpack64X: return register_bytes(type) <= register_bytes(source) ? gpr(x) : widen_scalar(inst);
    case Op::BitCount:
      return first_lane(v(M::addv_16b, {v(M::cnt, {v(source == Type::I64 ? M::fmov_d : M::fmov_s, {gpr(x)})})}), type);
    case Op::BitfieldReverse: return g(M::rbit, type, {gpr(x)});
    case Op::UfindMsb:
      return g(M::sub, type, {load_immediate(type, bit_width(source) - 1), g(M::clz, source, {gpr(x)})});
    case Op::FindLsb: {
      const Reg bits = gpr(x), zeros = g(M::clz, source, {g(M::rbit, source, {bits})});
      add(M::cmp_imm, {bits}, register_bytes(source));
      return choose(M::csinv, kNotEqual, type, zeros, {});
    }
    case Op::Unpack64Y: return g(M::lsr_imm, Type::I64, {gpr(x)}, 32);
    case Op::Pack64: return g(M::add_uxtw, type, {g(M::lsl_imm, type, {gpr(y)}, 32), gpr(x)});
    default: fail_internal("AArch64 has no scalar pattern for {}", name_of(inst.op));
  }
}

// A word is widened as it is added, unless that would undo the widening's move out of a loop.
Reg Selector::scalar_sum(const Inst& inst) {
  if (const auto constant = immediate(inst.right())) return plus(gpr(inst.left()), inst.type, *constant);
  for (const u32 i : {1U, 0U}) {
    const Inst& term = in_[inst.args[i]];
    const bool is_widened =
        (term.op == Op::I2i || term.op == Op::U2u) && term.type == Type::I64 && in_.type(term.operand()) == Type::I32;
    if (is_widened && in_[term.region].loop_depth == in_[region_].loop_depth)
      return g(term.op == Op::I2i ? M::add_sxtw : M::add_uxtw, inst.type, {gpr(inst.args[1 - i]), gpr(term.operand())});
  }
  return g(M::add, inst.type, {gpr(inst.left()), gpr(inst.right())});
}

Reg Selector::plus(Reg x, Type type, i64 constant) {
  if (constant == 0) return x;
  if (is_arithmetic_immediate(constant)) return g(M::add_imm, type, {x}, constant);
  if (is_arithmetic_immediate(-constant)) return g(M::sub_imm, type, {x}, -constant);
  return g(M::add, type, {x, load_immediate(type, constant)});
}

Reg Selector::scalar_logic(M by_register, M by_immediate, const Inst& inst) {
  if (const auto bits = in_.constant(inst.right()); bits && logical_immediate(*bits, register_bytes(inst.type)))
    return g(by_immediate, inst.type, {gpr(inst.left())}, static_cast<i64>(*bits));
  return g(by_register, inst.type, {gpr(inst.left()), gpr(inst.right())});
}

Reg Selector::scalar_shift(M by_register, M by_immediate, const Inst& inst) {
  if (const auto count = in_.constant(inst.right()))
    return g(by_immediate, inst.type, {gpr(inst.left())}, static_cast<i64>(*count % bit_width(inst.type)));
  return g(by_register, inst.type, {gpr(inst.left()), gpr(inst.right())});
}

// The instruction gives 0 for a divisor of 0, which suits the remainder but not the quotient.
Reg Selector::scalar_division(const Inst& inst, Reg dividend, Reg divisor) {
  const Reg quotient =
      g(inst.op == Op::Idiv || inst.op == Op::Irem ? M::sdiv : M::udiv, inst.type, {dividend, divisor});
  if (inst.op == Op::Irem || inst.op == Op::Umod) return g(M::msub, inst.type, {quotient, divisor, dividend});
  add(M::cmp_imm, {divisor}, register_bytes(inst.type));
  return choose(M::csinv, kNotEqual, inst.type, quotient, {});
}

// From a word or a bool to 64 bits.
Reg Selector::widen_scalar(const Inst& inst) {
  const Inst& word = in_[inst.operand()];
  const Reg narrow = gpr(inst.operand());
  if (inst.op == Op::I2i) return g(M::sxtw, Type::I64, {narrow});
  // The instructions for these write 32 bits, which clears the rest.
  const bool clears_high_half = word.op == Op::LoadAt || word.op == Op::Iand || word.op == Op::Ishl ||
                                word.op == Op::Ushr || (word.op == Op::Iadd && !in_.is_constant(word.right(), 0));
  return clears_high_half ? narrow : g(M::mov, Type::I32, {Reg(), narrow});
}

Condition Selector::is_not_zero(Reg word) {
  add(M::cmp_imm, {word}, 4);
  return kNotEqual;
}

Condition Selector::compare(Op op, Value x, Value y) {
  // Whether no lane is on, or all are, needs no sum across the lanes.
  const bool wants_all = in_.is_constant(y, (1 << kLanes) - 1);
  if (in_[x].op == Op::MaskBits && (wants_all || in_.is_constant(y, 0)) && (op == Op::Ieq || op == Op::Ine)) {
    const Value mask = in_[x].operand();
    const Reg inverse = forms_[mask].inverse, packed = packed_mask(inverse ? inverse : vec(mask));
    wants_all == static_cast<bool>(inverse) ? add(M::cmp_imm, {packed}) : add(M::cmn_imm, {packed}, 8, 1);
    return op == Op::Ieq ? kEqual : kNotEqual;
  }
  const bool is_swapped = in_.constant(x).has_value();
  if (is_swapped) std::swap(x, y);
  const u32 bytes = register_bytes(in_.type(x));
  const std::optional<i32> constant = immediate(y);
  if (constant && is_arithmetic_immediate(*constant)) {
    add(M::cmp_imm, {gpr(x)}, bytes, *constant);
  } else if (constant && is_arithmetic_immediate(-i64{*constant})) {
    add(M::cmn_imm, {gpr(x)}, bytes, -i64{*constant});
  } else {
    add(M::cmp, {gpr(x), gpr(y)}, bytes);
  }
  const Condition less = is_swapped ? kGreater : kLess, lower = is_swapped ? kHigher : kLower;
  switch (op) {
    case Op::Ieq: return kEqual;
    case Op::Ine: return kNotEqual;
    case Op::Ilt: return less;
    case Op::Ige: return opposite(less);
    case Op::Ult: return lower;
    default: return opposite(lower);
  }
}

Reg Selector::choose(M mnemonic, Condition condition, Type type, Reg yes, Reg no) {
  Instr& instr = add(mnemonic, {yes, no}, register_bytes(type));
  instr.condition = condition;
  return result(instr, Bank::General);
}

}  // namespace weft::aarch64

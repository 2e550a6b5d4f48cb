// Integer and boolean ops in general registers. The high half of a word's register is unspecified.
#include "ir/fail.h"
#include "x86/selector.h"

namespace weft::x86 {

using namespace ir;

Reg Selector::scalar_alu(const Inst& inst) {
  const Value x = inst.args[0], y = inst.args.back();
  const Type type = inst.type;
  switch (inst.op) {
    case Op::Iadd: return scalar_binary(M::add, inst);
    case Op::Isub: return scalar_binary(M::sub, inst);
    case Op::Imul: return scalar_binary(M::imul, inst);
    case Op::Iand: return scalar_binary(M::and_, inst);
    case Op::Ior: return scalar_binary(M::or_, inst);
    case Op::Ixor: return scalar_binary(M::xor_, inst);
    case Op::Ishl: return scalar_binary(M::shl, inst);
    case Op::Ishr: return scalar_binary(M::sar, inst);
    case Op::Ushr: return scalar_binary(M::shr, inst);
    case Op::Inot: return g(M::xor_, type, {gpr(x)}, type == Type::Bool ? 1 : -1);
    case Op::Ineg: return g(M::imul, type, {gpr(x)}, -1);
    case Op::Iabs: {
      const Reg sign = g(M::sar, type, {gpr(x)}, 31);
      return g(M::sub, type, {g(M::xor_, type, {gpr(x), sign}), sign});
    }
    case Op::ImulHigh:
    case Op::UmulHigh: {
      const M extend = inst.op == Op::ImulHigh ? M::movsxd : M::movzx;
      return g(M::shr, Type::I64,
               {g(M::imul, Type::I64, {g(extend, Type::I64, {gpr(x)}), g(extend, Type::I64, {gpr(y)})})}, 32);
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
      const Condition is_less = compare(inst.op == Op::Imin || inst.op == Op::Imax ? Op::Ilt : Op::Ult, x, y);
      return choose(inst.op == Op::Imin || inst.op == Op::Umin ? is_less : opposite(is_less), type, first, second);
    }
    case Op::Bcsel: {
      const Reg yes = gpr(inst.args[1]), no = gpr(y);
      return choose(compare(x), type, yes, no);
    }
    case Op::Ieq:
    case Op::Ine:
    case Op::Ilt:
    case Op::Ige:
    case Op::Ult:
    case Op::Uge: {
      const Condition condition = compare(inst.op, x, y);
      Instr& set = add(M::setcc);
      set.condition = condition;
      return result(set, Bank::Gpr);
    }
    case Op::I2i:
    case Op::U2u:
    case Op::B2i:
    case Op::Bitcast:
    case Op::Unpack64X:
      if (byte_size(type) <= byte_size(in_.type(x))) return gpr(x);
      if (const Inst& word = in_[x]; word.op == Op::Extract && word.type == Type::I32 && in_.constant(word.args[1]))
        return g(inst.op == Op::I2i ? M::lane : M::ulane, Type::I32, {vec(word.args[0])},
                 *immediate(word.args[1]) % kLanes);
      return g(inst.op == Op::I2i ? M::movsxd : M::movzx, type, {gpr(x)});
    case Op::Unpack64Y: return g(M::shr, Type::I64, {gpr(x)}, 32);
    case Op::Pack64: return g(M::or_, type, {g(M::movzx, type, {gpr(x)}), g(M::shl, type, {gpr(y)}, 32)});
    default: fail_internal("x86-64 has no scalar pattern for {}", name_of(inst.op));
  }
}

Reg Selector::scalar_binary(M mnemonic, const Inst& inst) {
  if (const auto imm = immediate(inst.args[1])) return g(mnemonic, inst.type, {gpr(inst.args[0])}, *imm);
  return g(mnemonic, inst.type, {gpr(inst.args[0]), gpr(inst.args[1])});
}

Reg Selector::scalar_division(const Inst& inst, Reg dividend, Reg divisor) {
  const bool is_signed = inst.op == Op::Idiv || inst.op == Op::Irem;
  return g(is_signed ? M::idiv : M::udiv, inst.type, {dividend, divisor}, inst.op == Op::Irem || inst.op == Op::Umod);
}

// Compares again rather than test the comparison's stored result, unless that would undo its move out of a loop.
Condition Selector::compare(Value condition) {
  const Inst& inst = in_[condition];
  if (inst.op == Op::Inot) return opposite(compare(inst.args[0]));
  const bool is_comparison = has(inst.op, kAlu) && info(inst.op).result() == 'b' && !is_float(in_.type(inst.args[0]));
  if (is_comparison && in_[inst.region].loop_depth == in_[region_].loop_depth)
    return compare(inst.op, inst.args[0], inst.args[1]);
  add(M::cmp, {gpr(condition)}, 0);
  return Condition::NotEqual;
}

Condition Selector::compare(Op op, Value x, Value y) {
  const bool is_swapped = immediate(x).has_value();
  if (is_swapped) std::swap(x, y);
  const auto imm = immediate(y);
  add(M::cmp, {gpr(x), imm ? Reg() : gpr(y)}, imm.value_or(0)).bytes = byte_size(in_.type(x));
  const Condition less = is_swapped ? Condition::Greater : Condition::Less;
  const Condition below = is_swapped ? Condition::Above : Condition::Below;
  switch (op) {
    case Op::Ieq: return Condition::Equal;
    case Op::Ine: return Condition::NotEqual;
    case Op::Ilt: return less;
    case Op::Ige: return opposite(less);
    case Op::Ult: return below;
    default: return opposite(below);
  }
}

Reg Selector::choose(Condition condition, Type type, Reg yes, Reg no) {
  const Reg chosen = g(M::cmov, type, {no, yes});
  code_.blocks[block_].instrs.back().condition = condition;
  return chosen;
}

}  // namespace weft::x86

// Integer and boolean ops in general registers. The high half of a word's register is unspecified.
#include "base/fail.h"
#include "targets/x86/selector.h"

namespace weft::x86 {

using namespace ir;

Reg Selector::scalar_alu(const Inst& inst) {
  const Value x = inst.left(), y = inst.args.back();
  const Type type = inst.type;
  switch (inst.op) {
    case Op::Iadd: return scalar_binary(M::add, inst);
    case Op::Isub: return scalar_binary(M::sub, inst);
    case Op::Imul: return scalar_binary(M::imul, inst);
    case Op::Iand:
      for (const auto& [whole, less] : {std::pair(x, y), std::pair(y, x)})
        if (in_[less].op == Op::Iadd && in_[less].left() == whole && immediate(in_[less].right()) == -1)
          return g(M::blsr, type, {gpr(whole)});
      return scalar_binary(M::and_, inst);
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
      const Reg yes = gpr(inst.if_true()), no = gpr(y);
      return choose(test(x), type, yes, no);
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
      return result(set, Bank::General);
    }
    case Op::I2i:
    case Op::U2u:
    case Op::B2i:
    case Op::Bitcast:
    case Op::Unpack64X: return byte_size(type) <= byte_size(in_.type(x)) ? gpr(x) : widen_scalar(inst);
    case Op::BitCount: return g(M::popcnt, in_.type(x), {gpr(x)});
    case Op::UfindMsb: {
      const Reg zeros = g(M::lzcnt, in_.type(x), {gpr(x)});
      return g(M::sub, type, {g(M::mov, type, {}, bit_width(in_.type(x)) - 1), zeros});
    }
    case Op::FindLsb: {
      const Reg bits = gpr(x), zeros = g(M::tzcnt, in_.type(x), {bits}), none = g(M::mov, type, {}, -1);
      add(M::cmp, {bits}, 0).bytes = byte_size(in_.type(x));
      return choose(kEqual, type, none, zeros);
    }
    case Op::Unpack64Y: return g(M::shr, Type::I64, {gpr(x)}, 32);
    case Op::Pack64: return g(M::or_, type, {g(M::movzx, type, {gpr(x)}), g(M::shl, type, {gpr(y)}, 32)});
    default: fail_internal("x86-64 has no scalar pattern for {}", name_of(inst.op));
  }
}

// From a word or a bool to 64 bits.
Reg Selector::widen_scalar(const Inst& inst) {
  const Value x = inst.operand();
  const Inst& word = in_[x];
  const bool is_signed = inst.op == Op::I2i;
  if (word.op == Op::Extract && word.type == Type::I32 && in_.constant(word.index()))
    return g(is_signed ? M::lane : M::ulane, Type::I32, {vec(word.operand())}, *immediate(word.index()) % lanes_);
  // The instructions for these write 32 bits, which clears the rest.
  const bool is_shift = (word.op == Op::Ishl || word.op == Op::Ushr) && immediate(word.right()).value_or(0) % 32 != 0;
  const bool clears_high_half = is_shift || word.op == Op::LoadAt || word.op == Op::Iand || word.op == Op::Iadd ||
                                word.op == Op::Imul || word.op == Op::Isub || word.op == Op::Ior ||
                                word.op == Op::MaskBits || word.op == Op::FirstBit;
  if (clears_high_half && word.type == Type::I32 && (!is_signed || facts_.of(in_, x).imin >= 0)) return gpr(x);
  // Only where no other thread can write, or the word that was tested might not be the one that is used.
  const bool is_just_loaded = word.op == Op::LoadAt && word.next && &in_[word.next] == &inst;
  if (is_signed && is_just_loaded && word.as<Access>().bytes == 4 && simd::is_scratch(word.as<Access>().space))
    return result(add_access(M::load_signed, address(word), 4), Bank::General);
  return g(is_signed ? M::movsxd : M::movzx, Type::I64, {gpr(x)});
}

void Selector::select_mask_bits(Value value) {
  const Value mask = in_[value].operand();
  Forms& forms = forms_[value];
  if (const Reg signs = signs_behind(mask)) return void(forms.gpr = g(M::vmovmskps, Type::I32, {signs}));
  if (forms_[mask].inverse) forms.inverse = g(M::vmovmskps, Type::I32, {forms_[mask].inverse});
  forms.gpr =
      forms.inverse ? g(M::xor_, Type::I32, {forms.inverse}, all_lanes()) : g(M::vmovmskps, Type::I32, {vec(mask)});
}

Reg Selector::scalar_binary(M mnemonic, const Inst& inst) {
  if (const auto imm = immediate(inst.right())) return g(mnemonic, inst.type, {gpr(inst.left())}, *imm);
  return g(mnemonic, inst.type, {gpr(inst.left()), gpr(inst.right())});
}

Reg Selector::scalar_division(const Inst& inst, Reg dividend, Reg divisor) {
  const bool is_signed = inst.op == Op::Idiv || inst.op == Op::Irem;
  return g(is_signed ? M::idiv : M::udiv, inst.type, {dividend, divisor}, inst.op == Op::Irem || inst.op == Op::Umod);
}

Condition Selector::is_not_zero(Reg word) {
  add(M::cmp, {word}, 0);
  return kNotEqual;
}

Condition Selector::compare(Op op, Value x, Value y) {
  // Whether no lane is on, or all are, shows as well in the inverse of a mask.
  if (in_[x].op == Op::MaskBits && forms_[x].inverse && immediate(y) && (op == Op::Ieq || op == Op::Ine)) {
    add(M::cmp, {forms_[x].inverse}, *immediate(y) ^ all_lanes());
    return op == Op::Ieq ? kEqual : kNotEqual;
  }
  const bool is_swapped = immediate(x).has_value();
  if (is_swapped) std::swap(x, y);
  const auto imm = immediate(y);
  add(M::cmp, {gpr(x), imm ? Reg() : gpr(y)}, imm.value_or(0)).bytes = byte_size(in_.type(x));
  const Condition less = is_swapped ? kGreater : kLess;
  const Condition below = is_swapped ? kAbove : kBelow;
  switch (op) {
    case Op::Ieq: return kEqual;
    case Op::Ine: return kNotEqual;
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

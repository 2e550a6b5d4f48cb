#include "base/fail.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {

using namespace ir;

MachineCode select_instructions(const Function& function, Features features) {
  return Selector(function, features).run();
}

void Selector::select(Value value) {
  const Inst& inst = in_[value];
  Forms& forms = forms_[value];
  if (inst.op == Op::Sdot4x8 || inst.op == Op::Udot4x8 || inst.op == Op::Sudot4x8)
    return define_vector(value, {dot_product(inst, {})});
  if (inst.op == Op::Mix2x16) return define_vector(value, {mix_of_shorts(inst)});
  if (has(inst.op, kAlu)) {
    const bool is_on_floats = is_float(inst.type) || is_float(in_.type(inst.operand()));
    if (inst.is_vector || is_on_floats) return vector_alu(value);
    forms.gpr = scalar_alu(inst);
    return;
  }
  switch (inst.op) {
    case Op::Fence: {
      const bool only_acquires =
          (inst.as<Fence>().semantics & (kAcquire | kRelease | kAcquireRelease | kSequential)) == kAcquire;
      add(only_acquires ? M::dmb_loads : M::dmb);
      return;
    }
    case Op::Prefetch: add(M::prfm, {pointer_to(address(inst))}); return;
    case Op::CallRoutine:
    case Op::CallPure: return select_call(inst);
    case Op::LoadAt:
    case Op::StoreAt:
    case Op::Gather:
    case Op::Scatter: return select_access(value);
    case Op::AtomicAt: forms.gpr = select_atomic(inst); return;
    case Op::Extract: return select_extract(value);
    case Op::Permute: return define_vector(value, {permute(inst.operand(), inst.index())});
    case Op::Build: return define_vector(value, {constant(constant_lanes(value).value())});
    case Op::Splat: return define_vector(value, {vec(inst.operand(), 0), vec(inst.operand(), 1)});
    case Op::DataBase: forms.gpr = g(M::data, Type::I64, {}); return;
    case Op::FirstBit: forms.gpr = g(M::clz, Type::I32, {g(M::rbit, Type::I32, {gpr(inst.operand())})}); return;
    case Op::MaskBits:
      forms.gpr = first_lane(v(M::addv_4s, {v(M::vand, {vec(inst.operand()), constant({1, 2, 4, 8})})}), Type::I32);
      return;
    default: fail_internal("AArch64 has no instruction for {}", name_of(inst.op));
  }
}

Reg Selector::broadcast(Reg scalar, Type type) {
  if (type == Type::Bool) scalar = g(M::neg, type, {Reg(), scalar});
  return v(bit_width(type) == 64 ? M::dup_x : M::dup_w, {scalar});
}

Reg Selector::first_lane(Reg vector, Type type) {
  const Reg lane = g(bit_width(type) == 64 ? M::fmov_x : M::fmov_w, type, {vector});
  return type == Type::Bool ? g(M::and_imm, type, {lane}, 1) : lane;
}

Reg Selector::logic(Logic op, Pair operands) {
  const M mnemonic = op == Logic::And ? M::vand : op == Logic::Or ? M::vorr : op == Logic::Xor ? M::veor : M::vbic;
  return v(mnemonic, {operands[0], operands[1]});
}

Instr& Selector::add(M mnemonic, Sources sources, u32 bytes, i64 imm) {
  Instr& instr = append(static_cast<codegen::Opcode>(mnemonic), sources);
  instr.bytes = bytes;
  instr.imm = imm;
  return instr;
}

}  // namespace weft::aarch64

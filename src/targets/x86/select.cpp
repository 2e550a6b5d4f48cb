#include "base/fail.h"
#include "targets/x86/selector.h"
#include "targets/x86/x86.h"

namespace weft::x86 {

using namespace ir;

MachineCode select_instructions(const codegen::Architecture& architecture, const Function& function) {
  return Selector(architecture, function).run();
}

void Selector::select(Value value) {
  const Inst& inst = in_[value];
  Forms& forms = forms_[value];
  is_volatile_ = (inst.flags & kVolatile) != 0;
  const bool may_be_stale = std::exchange(last_region_, region_) != region_ || has(inst.op, kEffect);
  if (may_be_stale && !still_in_memory_.empty()) still_in_memory_ = {};
  if (inst.op == Op::Sdot4x8 || inst.op == Op::Udot4x8 || inst.op == Op::Sudot4x8)
    return define_vector(value, {dot_product(inst)});
  if (inst.op == Op::Mix2x16) return define_vector(value, {mix_of_shorts(inst)});
  if (has(inst.op, kAlu)) {
    const bool is_on_floats = is_float(inst.type) || is_float(in_.type(inst.operand()));
    if (inst.is_vector || is_on_floats) return vector_alu(value);
    forms.gpr = scalar_alu(inst);
    return;
  }
  switch (inst.op) {
    case Op::Fence: return;  // x86 orders memory as strongly as Vulkan asks
    case Op::Prefetch: add_access(M::prefetchw, address(inst), 1); return;
    case Op::CallRoutine:
    case Op::CallPure: return select_call(inst);
    case Op::LoadAt: return select_load(value);
    case Op::StoreAt: return select_store(value);
    case Op::AtomicAt: return select_atomic(value);
    case Op::Gather: return select_gather(inst);
    case Op::Scatter: return select_scatter(inst);
    case Op::Extract: return select_extract(value);
    case Op::Permute: return define_vector(value, {permute(inst.operand(), inst.index())});
    case Op::Build: return define_vector(value, {constant(constant_lanes(value).value())});
    case Op::Splat: return define_vector(value, {vec(inst.operand(), 0), vec(inst.operand(), 1)});
    case Op::DataBase: forms.gpr = g(M::data_address, Type::I64, {}); return;
    case Op::FirstBit: forms.gpr = g(M::tzcnt, Type::I32, {gpr(inst.operand())}); return;
    case Op::MaskBits: return select_mask_bits(value);
    default: fail_internal("x86-64 has no instruction for {}", name_of(inst.op));
  }
}

Reg Selector::broadcast(Reg scalar, Type type) {
  if (type == Type::Bool) scalar = g(M::imul, Type::I32, {scalar}, -1);
  Instr& moved = add(M::vmov_to_xmm, {scalar});
  moved.bytes = byte_size(type);
  return v(moved.bytes == 8 ? M::vpbroadcastq : M::vpbroadcastd, {result(moved, Bank::Vector)});
}

Reg Selector::first_lane(Reg vector, Type type) {
  const Reg lane = g(M::vmov_to_gpr, type, {vector});
  return type == Type::Bool ? g(M::and_, Type::I32, {lane}, 1) : lane;
}

Reg Selector::logic(Logic op, Pair operands) {
  const auto [x, y] = operands;
  if (op == Logic::AndNot) return v(M::vpandn, {y, x});
  return v(op == Logic::And ? M::vpand : op == Logic::Or ? M::vpor : M::vpxor, {x, y});
}

Instr& Selector::add(M mnemonic, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = append(static_cast<codegen::Opcode>(mnemonic), sources);
  instr.imm = imm;
  return instr;
}

Reg Selector::g(M mnemonic, Type type, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = add(mnemonic, sources, imm);
  instr.bytes = byte_size(type);
  return result(instr, Bank::General);
}

}  // namespace weft::x86

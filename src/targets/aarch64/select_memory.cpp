// Scalar accesses, atomics, and the order of memory.
#include "base/fail.h"
#include "targets/aarch64/selector.h"

namespace weft::aarch64 {

using namespace ir;

// An address has an index or a displacement, but not both. A gang's vectors share a sum and differ by displacements.
Selector::Address Selector::address(const Inst& access) {
  i32 displacement = immediate(access.offset()).value();
  const Value pointer = without_constant(access.base(), displacement);
  return {gpr(pointer), Reg(), displacement};
}

// A pair of vectors reaches less far than one does, so the accesses of a block share a pointer into each KiB.
Selector::Address Selector::within_reach_of_pairs(const Address& at) {
  const i32 start = at.displacement & -kPairReach;
  if (start <= 0) return at;
  Reg& anchor = anchors_[{block_, at.base, start}];
  if (!anchor) anchor = plus(at.base, Type::I64, start);
  return {anchor, Reg(), at.displacement - start};
}

Instr& Selector::add_access(M mnemonic, const Address& at, u32 bytes, Sources sources, i64 imm) {
  Instr& instr = add(mnemonic, sources, bytes, imm);
  instr.base() = at.base;
  instr.index() = at.index;
  instr.displacement = at.displacement;
  return instr;
}

// Only an access of a general register can carry its own order. Any other gets a barrier.
void Selector::select_access(Value value) {
  const Inst& inst = in_[value];
  const bool acquires = (inst.flags & kAcquires) != 0, releases = (inst.flags & kReleases) != 0;
  const u32 bytes = inst.as<Access>().bytes;
  if (inst.op == Op::LoadAt && acquires && !is_float(inst.type)) {
    forms_[value].gpr = result(add(M::ldar, {pointer_to(address(inst))}, bytes), Bank::General);
    return;
  }
  if (inst.op == Op::StoreAt && releases && !is_float(in_.type(inst.stored()))) {
    add(M::stlr, {pointer_to(address(inst)), gpr(inst.stored())}, bytes);
    return;
  }
  if (releases) add(M::dmb);
  switch (inst.op) {
    case Op::LoadAt: select_load(value); break;
    case Op::StoreAt: select_store(inst); break;
    case Op::Gather: select_gather(inst); break;
    default: select_scatter(inst);
  }
  if (acquires) add(M::dmb_loads);
}

void Selector::select_load(Value value) {
  const Inst& inst = in_[value];
  const auto how = inst.as<Access>();
  const Address at = address(inst);
  Forms& forms = forms_[value];
  if (!is_float(inst.type)) forms.gpr = result(add_access(M::load, at, how.bytes), Bank::General);
  // Loading again is cheaper than crossing between the banks, if the memory cannot have changed.
  if (!is_float(inst.type) && how.is_coherent != 0) return;
  const Reg loaded = vload(at, how.bytes);
  forms.vector.fill(v(M::dup_lane, {loaded}, register_bytes(inst.type)));
  if (inst.type == Type::F32) in_first_lane_[value] = loaded;
  if (how.bytes == 2) forms.shorts = v(M::dup_lane, {loaded}, 2);
}

void Selector::select_store(const Inst& inst) {
  const Value value = inst.stored();
  const Address at = address(inst);
  const Reg source = in_.is_constant(value, 0) ? Reg() : is_float(in_.type(value)) ? vec(value) : gpr(value);
  add_access(M::store, at, inst.as<Access>().bytes, {source});
}

Reg Selector::select_atomic(const Inst& inst) {
  const AtomicKind kind = inst.as<Access>().atomic;
  const bool has_lse = features_.has_atomics;
  const Reg pointer = pointer_to(address(inst)), operand = gpr(inst.stored());
  const auto update = [&](M mnemonic, Reg value, Reg comparand = {}) {
    return g(mnemonic, inst.type, {pointer, value, comparand}, (inst.flags & (kAcquires | kReleases)) != 0 ? 1 : 0);
  };
  switch (kind) {
    case AtomicKind::Exchange: return update(has_lse ? M::swp : M::swp_loop, operand);
    case AtomicKind::CompareExchange: return update(has_lse ? M::cas : M::cas_loop, operand, gpr(inst.comparand()));
    case AtomicKind::Add: return update(has_lse ? M::ldadd : M::add_loop, operand);
    case AtomicKind::Sub: return update(has_lse ? M::ldadd : M::add_loop, g(M::neg, inst.type, {Reg(), operand}));
    case AtomicKind::And: return update(M::ldclr, g(M::mvn, inst.type, {Reg(), operand}));
    case AtomicKind::Or: return update(M::ldset, operand);
    case AtomicKind::Xor: return update(M::ldeor, operand);
    default: fail_internal("AArch64 has no instruction for atomic {}", static_cast<u32>(kind));
  }
}

}  // namespace weft::aarch64

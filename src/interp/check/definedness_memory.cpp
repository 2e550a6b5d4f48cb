// Undefined bits in shared and private memory.
#include <algorithm>
#include <cstring>

#include "check/definedness.h"
#include "check/doubt.h"

namespace weft::check {

using interp::Action;
using ir::AtomicKind;
using ir::Op;

void Definedness::set_memory(const std::byte* at, size_t bytes, bool is_defined) {
  if (bytes == 0) return;
  const size_t offset = machine_.memory().scratch_offset(at);
  std::memset(&memory_bits_[offset], is_defined ? 0 : 0xff, bytes);
  std::fill_n(&memory_origins_[offset / 4], (bytes + 3) / 4, Origin());
}

// The zeroed come last, since they may overlay others.
void Definedness::start_workgroup() {
  const ir::Module& module = findings_.plan.module;
  for (const bool is_zeroed : {false, true}) {
    for (const ir::VariableId id : module.variables.ids()) {
      const ir::Variable& variable = module.variables[id];
      const bool is_scratch = variable.storage == ir::Storage::Shared || variable.storage == ir::Storage::Private;
      if (!is_scratch || !variable.table.empty() || variable.is_zeroed != is_zeroed) continue;
      const interp::Object& object = machine_.memory()[interp::ObjectId(id.index)];
      set_memory(object.data, std::max(object.size, object.lane_stride * invocations_), is_zeroed);
    }
  }
}

void Definedness::follow_temporary(const Action& action) {
  clear(action.result);
  const interp::Object& object = machine_.memory()[action.object];
  const ir::Variable& variable = findings_.plan.module.variables[object.variable];
  for (const interp::Lanes::Run run : machine_.active().runs())
    set_memory(object.data + size_t{run.begin} * object.lane_stride, size_t{run.end - run.begin} * object.lane_stride,
               variable.is_zeroed);
}

Definedness::Doubt Definedness::read(const Action& action, size_t offset, u32 lane) {
  u64 bits = 0;
  std::memcpy(&bits, &memory_bits_[offset], sizeof bits);
  bits &= ~u64{0} >> (64 - 8 * action.bytes());
  if (bits == 0) return {};
  Origin origin = memory_origins_[(offset + std::countr_zero(bits) / 8) / 4];
  if (origin.cause == 0) {
    const interp::Ref ref{machine_.row(action.args[0])[lane]};
    origin = origin_at({action.inst, machine_.memory()[ref.object()].variable}, lane, ref.offset());
  }
  return {action.type == ir::Type::Bool ? 1 : bits, origin};
}

void Definedness::write(size_t offset, u32 bytes, Doubt doubt) {
  std::memcpy(&memory_bits_[offset], &doubt.bits, bytes);
  if (doubt.bits != 0) std::fill_n(&memory_origins_[offset / 4], (bytes + 3) / 4, doubt.origin);
}

/// Returns the doubt in the old value.
Definedness::Doubt Definedness::update(const Action& action, size_t offset, u32 lane) {
  const AtomicKind kind = action.inst->as<ir::Atomic>().kind;
  const Doubt old = read(action, offset, lane), value = doubt(action.args[1], lane);
  if (kind == AtomicKind::Load) return old;
  Doubt updated = value;
  if (kind != AtomicKind::Store && kind != AtomicKind::Exchange) {
    // Only the operand's bits are known here: for the old ones, take those that settle nothing.
    const Op op = kind == AtomicKind::And ? Op::Iand : kind == AtomicKind::Or ? Op::Ior : Op::Umin;
    const ir::Operands values{kind == AtomicKind::And ? ~u64{0} : 0, machine_.row(action.args[1])[lane]};
    updated = {doubt_after(op, action.type, action.type, values, {old.bits, value.bits}),
               old.bits != 0 ? old.origin : value.origin};
  }
  write(offset, action.bytes(), updated);
  return old;
}

/// Takes the common case, in which one object is accessed and nothing is in doubt. Returns false for any other.
bool Definedness::follow_defined_words(const Action& action) {
  if (!machine_.common_target() || has_doubt(action.args[action.op == Op::Load ? 0 : 1])) return false;
  if (action.result) clear(action.result);
  const interp::Memory& memory = machine_.memory();
  std::byte* const* targets = machine_.targets();
  if (memory.scratch_offset(targets[machine_.active().front()]) >= memory.scratch_bytes()) return true;
  if (action.bytes() != 4) return false;

  u8* const bits = memory_bits_.data();
  if (action.op == Op::Store) {
    machine_.active().for_each([&](u32 lane) { std::memset(bits + memory.scratch_offset(targets[lane]), 0, 4); });
    return true;
  }
  u32 any = 0;
  machine_.active().for_each([&](u32 lane) {
    u32 word = 0;
    std::memcpy(&word, bits + memory.scratch_offset(targets[lane]), 4);
    any |= word;
  });
  return any == 0;
}

void Definedness::follow_access(const Action& action) {
  require(action, 0, "an address");
  if (action.op == Op::Atomic && action.inst->as<ir::Atomic>().kind == AtomicKind::CompareExchange)
    require(action, 2, "a compare-and-swap");
  if (follow_defined_words(action)) return;
  const interp::Memory& memory = machine_.memory();
  const u32 bytes = action.bytes();
  const auto offset_in = [&](u32 lane) { return memory.scratch_offset(machine_.targets()[lane]); };
  if (action.op == Op::Load) {
    return set_result(action, [&](u32 lane) {
      const size_t offset = offset_in(lane);
      return offset < memory.scratch_bytes() ? read(action, offset, lane) : Doubt();
    });
  }
  const bool has_value = action.op == Op::Store || action.inst->as<ir::Atomic>().kind != AtomicKind::Load;
  const auto store = [&](u32 lane) {
    const size_t offset = offset_in(lane);
    const Doubt value = doubt(action.args[1], lane);
    if (offset >= memory.scratch_bytes()) {
      if (has_value && (value.bits & ~u64{0} >> (64 - 8 * bytes)) != 0) report(value.origin, action, lane, "a store");
    } else if (action.op == Op::Store) {
      write(offset, bytes, value);
    } else {
      return update(action, offset, lane);
    }
    return Doubt();
  };
  if (action.op == Op::Store) return machine_.active().for_each(store);
  set_result(action, store);
}

}  // namespace weft::check

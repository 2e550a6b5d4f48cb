#include "check/definedness.h"

#include <algorithm>

#include "check/doubt.h"

namespace weft::check {

using interp::Action;
using interp::Row;
using ir::Op;

Definedness::Definedness(Findings& findings)
    : findings_(findings),
      machine_(findings.machine),
      invocations_(findings.plan.invocations),
      rows_(size_t{findings.plan.first_bits.size()} * invocations_),
      may_doubt_(findings.plan.first_bits.size()),
      memory_bits_(machine_.memory().scratch_bytes() + sizeof(u64)),
      memory_origins_(memory_bits_.size() / 4) {
  std::fill_n(doubts(interp::Plan::kUndefined), invocations_, Doubt{~u64{0}});
  may_doubt_[interp::Plan::kUndefined] = 1;
  if (findings.around.written != nullptr) sampled_gaps_.emplace(findings, *findings.around.written);
}

void Definedness::before(const Action& action) {
  if (has(action.op, ir::kAlu)) return follow_alu(action);
  switch (action.op) {
    case Op::Set: return follow_copy(action);
    case Op::If: return require(action, 0, "a branch");
    case Op::Temporary: return follow_temporary(action);
    case Op::Load:
    case Op::Store:
    case Op::Atomic:
      follow_access(action);
      return findings_.around.written != nullptr ? follow_device_access(action) : void();
    case Op::LoadAt:
    case Op::StoreAt:
    case Op::AtomicAt:
      follow_other(action);
      return findings_.around.written != nullptr ? follow_device_access(action) : void();
    case Op::CallPure:
      follow_other(action);
      return findings_.around.written != nullptr ? follow_sampling(action) : void();
    case Op::Ballot:
    case Op::ReadFirst:
    case Op::Shuffle:
    case Op::Reduce:
    case Op::InclusiveScan:
    case Op::ExclusiveScan: return follow_subgroup_op(action);
    default: return follow_other(action);
  }
}

// Where subgroups take turns, the others' entries of the row may still be in use.
void Definedness::clear(Row row) {
  if (!findings_.plan.start.waiting.may_spin) may_doubt_[row] = 0;
  if (may_doubt_[row] != 0) machine_.active().for_each([&](u32 lane) { doubts(row)[lane] = {}; });
}

bool Definedness::has_doubt(Row row) {
  if (may_doubt_[row] == 0) return false;
  const Doubt* all = doubts(row);
  u64 any = 0;
  machine_.active().for_each([&](u32 lane) { any |= all[lane].bits; });
  return any != 0;
}

bool Definedness::has_doubtful_operand(const Action& action) {
  return std::any_of(action.args.begin(), action.args.end(), [&](Row row) { return has_doubt(row); });
}

Definedness::Origin Definedness::origin_at(Cause cause, u32 lane, u32 detail) {
  const auto [number, is_new] = cause_numbers_.try_emplace(cause, causes_.size());
  if (is_new) causes_.push_back(cause);
  return {number->second, lane, detail};
}

void Definedness::follow_copy(const Action& action) {
  const Row from = action.args[0], to = action.result;
  const Op op = action.inst->op;
  // Otherwise the inactive lanes of the row hold values that are still to be used.
  const bool is_new =
      op == Op::Local || op == Op::Get || op == Op::Loop || op == Op::Call || machine_.is_everyone_active();
  if (!has_doubt(from)) {
    if (is_new) return clear(to);
    if (may_doubt_[to] != 0) machine_.active().for_each([&](u32 lane) { doubts(to)[lane] = {}; });
    return;
  }
  if (!is_new && may_doubt_[to] == 0) std::fill_n(doubts(to), invocations_, Doubt());
  const Mark mark = findings_.marked.mark_of(*action.inst);
  set_result(action, [&](u32 lane) {
    Doubt doubt = doubts(from)[lane];
    if (op == Op::Get && doubt.origin.cause == 0)
      doubt.origin = origin_at({action.inst, mark.variable}, lane, mark.offset);
    return doubt;
  });
}

// A conversion that is out of range is undefined too, but every GPU clamps it and shaders count on that.
bool Definedness::may_be_undefined(const Action& action) const {
  if (!has(action.op, ir::kUndefinedOnGpus) || action.op == Op::F2i || action.op == Op::F2u) return false;
  if (findings_.marked.mark_of(*action.inst).was != Mark::Was::Itself) return false;
  // Given the dividend that is hardest to divide, operands that all lanes share may settle it.
  ir::Operands operands{sign_bit(action.source)};
  for (size_t i = action.op == Op::BitfieldInsert ? 2 : 1; i < action.args.size(); ++i) {
    const u64* row = machine_.row(action.args[i]);
    u64 differences = 0;
    operands[i] = row[machine_.active().front()];
    machine_.active().for_each([&](u32 lane) { differences |= row[lane] ^ operands[i]; });
    if (differences != 0) return true;
  }
  return !is_defined_on_gpus(action.op, action.source, action.type, operands);
}

void Definedness::follow_alu(const Action& action) {
  clear(action.result);
  const bool is_risky = may_be_undefined(action);
  if (!is_risky && !has_doubtful_operand(action)) return;
  set_result(action, [&](u32 lane) {
    ir::Operands values{}, bits{};
    Origin origin;
    for (size_t i = action.args.size(); i-- > 0;) {
      const Doubt operand = doubt(action.args[i], lane);
      values[i] = machine_.row(action.args[i])[lane];
      bits[i] = operand.bits;
      if (operand.bits != 0) origin = operand.origin;
    }
    if (action.op == Op::Bcsel && bits[0] == 0) return doubt(action.args[values[0] != 0 ? 1 : 2], lane);
    if (is_risky && !is_defined_on_gpus(action.op, action.source, action.type, values)) {
      const size_t last = action.args.size() - 1;
      const u64 detail = last == 1 ? values[1] : values[last - 1] + values[last];
      return Doubt{all_ones(action.type),
                   (bits[0] | bits[1] | bits[2] | bits[3]) == 0 ? origin_at({action.inst}, lane, detail) : origin};
    }
    return Doubt{doubt_after(action.op, action.source, action.type, values, bits), origin};
  });
}

Definedness::Doubt Definedness::doubt_in_subgroup(const Action& action, u32 lane) {
  const u32 size = findings_.plan.module.subgroup_size, first = lane & -size;
  const interp::Lanes& active = machine_.active().set();
  const Row values = action.args[0];
  if (action.op == Op::ReadFirst) return doubt(values, first + std::countr_zero(active.subgroup(first, size)));
  if (action.op == Op::Shuffle) {
    const u64 source = machine_.row(action.args[1])[lane];
    if (const Doubt which = doubt(action.args[1], lane); which.bits != 0) return {all_ones(action.type), which.origin};
    if (source < size && active.contains(first + source)) return doubt(values, first + source);
    return {all_ones(action.type), origin_at({action.inst}, lane, source)};
  }

  u32 begin = first + 32 * action.inst->imm, end = std::min(begin + 32, first + size);
  if (action.op != Op::Ballot) {
    const u32 given = action.inst->as<ir::Reduction>().cluster, cluster = given == 0 ? size : std::min(given, size);
    begin = lane & -cluster;
    end = action.op == Op::Reduce ? begin + cluster : lane + (action.op == Op::InclusiveScan);
  }
  Doubt result;
  for (u32 other = begin; other < end; ++other) {
    if (!active.contains(other) || doubt(values, other).bits == 0) continue;
    result = {action.op == Op::Ballot ? result.bits | u64{1} << (other - begin) : all_ones(action.type),
              doubt(values, other).origin};
  }
  return result;
}

void Definedness::follow_subgroup_op(const Action& action) {
  clear(action.result);
  if (action.op == Op::Shuffle || has_doubt(action.args[0]))
    set_result(action, [&](u32 lane) { return doubt_in_subgroup(action, lane); });
}

// Shaders often fill only part of a structure of varyings, so one that is merely uninitialised is no fault yet.
void Definedness::follow_output(const Action& store) {
  using Output = StageWork::Output;
  if (may_doubt_[store.args[3]] == 0) return;
  machine_.active().for_each([&](u32 lane) {
    const auto operand = [&](u32 number) { return machine_.row(store.args[number])[lane]; };
    const Doubt value = doubt(store.args[3], lane);
    if (value.bits == 0 || operand(2) == 0) return;
    const Output output =
        findings_.around.stage->output_at(reinterpret_cast<const std::byte*>(operand(0)), static_cast<i32>(operand(1)));
    if (output == Output::Unused ||
        (output == Output::Varying && causes_[value.origin.cause].kind() == Kind::Uninitialised))
      return;
    report(value.origin, store, lane, "an output");
  });
}

// Steps of paths, ids and the accesses of expanded image ops.
void Definedness::follow_other(const Action& action) {
  const bool is_at = action.op == Op::LoadAt || action.op == Op::StoreAt || action.op == Op::AtomicAt;
  if (is_at && findings_.marked.mark_of(*action.inst).was == Mark::Was::TexelAccess) {
    if (action.inst->as<ir::Access>().object) require(action, 1, "an address");  // and not a format's table
    const ir::AtomicKind kind = action.inst->as<ir::Access>().atomic;
    if (action.op == Op::StoreAt || kind != ir::AtomicKind::Load) require(action, 3, "a store");
    if (kind == ir::AtomicKind::CompareExchange) require(action, 4, "a compare-and-swap");
  } else if (action.op == Op::StoreAt && findings_.around.stage != nullptr) {
    follow_output(action);
  }
  for (const Row result : action.results)
    follow_other({.op = action.op, .result = result, .args = action.args, .inst = action.inst});
  if (!action.result) return;
  clear(action.result);
  if (action.op == Op::AtomicAt || !has_doubtful_operand(action)) return;
  set_result(action, [&](u32 lane) {
    for (const Row arg : action.args)
      if (const Doubt operand = doubt(arg, lane); operand.bits != 0) return Doubt{~u64{0}, operand.origin};
    return Doubt();
  });
}

}  // namespace weft::check

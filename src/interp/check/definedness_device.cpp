// Undefined bits in buffers and images, where the driver knows what has been written.
#include <algorithm>

#include "check/definedness.h"

namespace weft::check {

using interp::Action;
using ir::AtomicKind;
using ir::Op;

std::span<std::byte> Definedness::marks_of(const std::byte* at, u32 bytes) {
  if (!recent_regions_[0].holds(at)) {
    const auto found = std::ranges::find_if(recent_regions_, [&](const auto& region) { return region.holds(at); });
    const auto chosen = std::min(found, recent_regions_.end() - 1);
    if (chosen != found) *chosen = findings_.around.written->region_of(at);
    std::rotate(recent_regions_.begin(), chosen, chosen + 1);
  }
  return recent_regions_[0].marks_of(at, bytes);
}

/// Null where the lane touches nothing.
const std::byte* Definedness::address_in(const Action& action, u32 lane) const {
  if (action.op == Op::Load || action.op == Op::Store || action.op == Op::Atomic) return machine_.targets()[lane];
  const auto operand = [&](u32 number) { return machine_.row(action.args[number])[lane]; };
  return operand(2) != 0 ? reinterpret_cast<const std::byte*>(operand(0) + static_cast<i32>(operand(1))) : nullptr;
}

Definedness::Origin Definedness::origin_of_gap(const Action& action, u32 lane, const std::byte* at) {
  Cause cause{.inst = action.inst, .why = findings_.around.written->explanation_of(at)};
  if (action.op != Op::Load && action.op != Op::Atomic) {
    cause.variable = findings_.marked.mark_of(*action.inst).variable;
    return origin_at(cause, lane, 0);
  }
  const interp::Ref ref{machine_.row(action.args[0])[lane]};
  if (ref.is_in_object()) cause.variable = machine_.memory()[ref.object()].variable;
  return origin_at(cause, lane, ref.offset());
}

// It adds to what is already known of the result.
void Definedness::follow_device_access(const Action& action) {
  const bool is_raw = action.op == Op::LoadAt || action.op == Op::StoreAt || action.op == Op::AtomicAt;
  if (!is_raw && machine_.common_target() &&
      !has_descriptor(findings_.plan.module.variables[machine_.memory()[machine_.common_target()].variable].storage))
    return;
  const u32 bytes = is_raw ? std::min<u32>(action.inst->as<ir::Access>().bytes, action.bytes()) : action.bytes();
  AtomicKind kind = action.result ? AtomicKind::Load : AtomicKind::Store;
  if (action.op == Op::Atomic) kind = action.inst->as<ir::Atomic>().kind;
  if (action.op == Op::AtomicAt) kind = action.inst->as<ir::Access>().atomic;

  std::vector<Doubt> found;
  machine_.active().for_each([&](u32 lane) {
    const std::byte* at = address_in(action, lane);
    const std::span marks = at != nullptr ? marks_of(at, bytes) : std::span<std::byte>();
    u64 bits = 0;
    for (size_t i = 0; kind != AtomicKind::Store && i < marks.size(); ++i)
      if (marks[i] == std::byte{}) bits |= u64{0xff} << 8 * i;
    if (kind != AtomicKind::Load) std::ranges::fill(marks, WrittenMemory::kWritten);
    if (bits == 0) return;
    const Origin origin = origin_of_gap(action, lane, at);
    if (kind != AtomicKind::Load && kind != AtomicKind::Exchange) return report(origin, action, lane, "an atomic");
    found.resize(invocations_);
    found[lane] = {bits, origin};
  });
  if (!found.empty())
    set_result(action, [&](u32 lane) { return found[lane].bits != 0 ? found[lane] : doubt(action.result, lane); });
}

void Definedness::follow_sampling(const Action& action) {
  if (findings_.marked.mark_of(*action.inst).was != Mark::Was::Sampling) return;
  const std::vector<SampledGaps::Gap> gaps = sampled_gaps_->find(action);
  for (u32 i = 0; !gaps.empty() && i < action.results.size(); ++i) {
    const interp::Row result = action.results[i];
    set_result({.result = result}, [&](u32 lane) {
      if ((gaps[lane].results >> i & 1) == 0) return doubt(result, lane);
      return Doubt{all_ones(ir::Type::I32), origin_of_gap(action, lane, gaps[lane].near)};
    });
  }
}

}  // namespace weft::check

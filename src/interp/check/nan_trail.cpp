#include "check/nan_trail.h"

namespace weft::check {
namespace {

using interp::Action;
using ir::Op;
using ir::Type;

bool is_nan(Type type, u64 bits) {
  const u64 infinity = type == Type::F16 ? 0x7c00 : type == Type::F32 ? 0x7f800000 : 0x7ff0000000000000;
  return is_float(type) && (bits & (sign_bit(type) - 1)) > infinity;
}

}  // namespace

void NanTrail::before(const Action& action) {
  if (last_ != nullptr) look_back_at(*last_);
  last_ = action.result || !action.results.empty() ? &action : nullptr;
  if (action.op == Op::StoreAt) return check_output(action);
  if (action.op == Op::Store && is_float(action.source)) {
    machine_.active().for_each([&](u32 lane) {
      if (is_nan(action.source, machine_.row(action.args[1])[lane]))
        stored_[machine_.targets()[lane]] = inherited(action, lane);
    });
  }
  if (origins_.empty()) return;
  if (action.op == Op::Set)
    machine_.active().for_each([&](u32 lane) { origin(action.result, lane) = origin(action.args[0], lane); });
  // By the time that its result is there, the machine has forgotten its targets.
  if (action.op == Op::Load && is_float(action.type)) {
    machine_.active().for_each([&](u32 lane) {
      const auto found = stored_.find(machine_.targets()[lane]);
      origin(action.result, lane) = found != stored_.end() ? found->second : action.inst;
    });
    last_ = nullptr;
  }
}

// No action that has results is the last of its region, so the same lanes are still active.
void NanTrail::look_back_at(const Action& action) {
  if (action.result)
    follow_result(action, action.result,
                  action.op == Op::Bitcast && !is_float(action.type) ? action.source : action.type);
  for (u32 i = 0; i < action.results.size(); ++i)
    follow_result(action, action.results[i], action.function->type(action.inst->results[i]));
}

void NanTrail::follow_result(const Action& action, interp::Row result, Type type) {
  if (!is_float(type)) return;
  const u64* values = machine_.row(result);
  machine_.active().for_each([&](u32 lane) {
    if (!is_nan(type, values[lane])) return;
    const ir::Inst* first = inherited(action, lane);
    origin(result, lane) = first;
  });
}

/// The origin of an operand that is a NaN, or else the action itself.
const ir::Inst* NanTrail::inherited(const Action& action, u32 lane) {
  origins_.resize(size_t{findings_.plan.first_bits.size()} * findings_.plan.invocations);
  const auto value = [&](size_t i) { return machine_.row(action.args[i])[lane]; };
  for (size_t i = 0; i < action.args.size(); ++i) {
    if (action.op == Op::Bcsel && i != (value(0) != 0 ? 1 : 2)) continue;
    if (is_nan(action.function->type(action.inst->args[i]), value(i)) && origin(action.args[i], lane) != nullptr)
      return origin(action.args[i], lane);
  }
  return action.inst;
}

void NanTrail::check_output(const Action& store) {
  const StageWork& stage = *findings_.around.stage;
  machine_.active().for_each([&](u32 lane) {
    const auto operand = [&](u32 number) { return machine_.row(store.args[number])[lane]; };
    if (!is_nan(Type::F32, operand(3))) return;
    const auto* base = reinterpret_cast<const std::byte*>(operand(0));
    const auto offset = static_cast<i32>(operand(1));
    if (stage.output_at(base, offset) != StageWork::Output::RealColor) return;
    const ir::Inst* inst = origins_.empty() ? nullptr : origin(store.args[3], lane);
    if (inst == nullptr) inst = store.inst;
    const auto [site, is_new] = sites_.try_emplace(inst);
    if (is_new) {
      const bool is_read = has(inst->op, ir::kReads) ||
                           (inst->op == Op::Bitcast && findings_.marked.mark_of(*inst).was == Mark::Was::Itself);
      site->second = findings_.site_of(findings_.event(inst, is_read ? "read" : "computed", lane));
    }
    stage.note_nan(base + offset, site->second);
  });
}

}  // namespace weft::check

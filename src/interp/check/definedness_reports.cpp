// What to say when undefined bits are used.
#include <fmt/core.h>

#include "check/definedness.h"

namespace weft::check {
namespace {

std::string describe_result(const ir::Inst& inst, u32 detail, u32 subgroup_size) {
  using ir::Op;
  const u32 width = bit_width(inst.type);
  switch (inst.op) {
    case Op::Shuffle:
      if (detail < subgroup_size) return fmt::format("a value from inactive lane {}", detail);
      return fmt::format("a value from lane {} of a subgroup of {}", static_cast<i32>(detail), subgroup_size);
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return fmt::format("a shift of {} bits by {}", width, static_cast<i32>(detail));
    case Op::UbitfieldExtract:
    case Op::IbitfieldExtract:
    case Op::BitfieldInsert: return fmt::format("a field that ends at bit {} of {}", static_cast<i32>(detail), width);
    default: return detail == 0 ? "a division by zero" : "a division of the least integer by -1";
  }
}

}  // namespace

void Definedness::require(const interp::Action& action, u32 operand, const char* use) {
  const interp::Row row = action.args[operand];
  if (may_doubt_[row] == 0) return;
  machine_.active().for_each([&](u32 lane) {
    if (doubts(row)[lane].bits != 0) report(doubts(row)[lane].origin, action, lane, use);
  });
}

Kind Definedness::Cause::kind() const {
  if (why != nullptr) return Kind::Unwritten;
  return inst == nullptr || has(inst->op, ir::kReads) ? Kind::Uninitialised : Kind::UndefinedResult;
}

Description Definedness::describe(const Cause& cause, u32 detail, const char* use) const {
  const ir::Module& module = findings_.plan.module;
  if (cause.kind() == Kind::UndefinedResult) {
    if (findings_.marked.mark_of(*cause.inst).was == Mark::Was::Derivative)
      return {fmt::format("a derivative where part of the quad is not running reaches {}", use)};
    return {fmt::format("{} reaches {}", describe_result(*cause.inst, detail, module.subgroup_size), use)};
  }
  const auto of = [&](const std::string& subject, Name name = {}) {
    const char* why = cause.why != nullptr ? cause.why : "was never written";
    return Description{fmt::format("{} {}, and reaches {}", subject, why, use), std::move(name)};
  };
  if (!cause.variable && cause.why == nullptr)
    return {fmt::format("a variable that was never written reaches {}", use)};
  if (!cause.variable)
    return of(cause.inst->op == ir::Op::LoadAt ? "a vertex attribute" : "memory at a device address");
  if (module.variables[cause.variable].storage == ir::Storage::Resource) {
    const Name name{name_of(module, cause.variable)};
    return of(fmt::format("a texel of `{}`", name.path), name);
  }
  const Name name = name_at(findings_.plan, cause.variable, detail);
  return of(fmt::format("`{}`", name.path), name);
}

void Definedness::report(Origin origin, const interp::Action& action, u32 lane, const char* use) {
  const Cause cause = causes_[origin.cause];
  const bool is_read = cause.kind() != Kind::UndefinedResult;
  findings_.add(cause.kind(), cause.variable, findings_.event(cause.inst, is_read ? "read" : "computed", origin.lane),
                findings_.event(action.inst, "used", lane), [&] { return describe(cause, origin.detail, use); });
}

}  // namespace weft::check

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

void Definedness::report(Origin origin, const interp::Action& action, u32 lane, const char* use) {
  const Cause cause = causes_[origin.cause];
  const bool is_read = cause.inst == nullptr || has(cause.inst->op, ir::kReads);
  findings_.add(is_read ? Kind::Uninitialised : Kind::UndefinedResult, cause.variable,
                findings_.event(cause.inst, is_read ? "read" : "computed", origin.lane),
                findings_.event(action.inst, "used", lane), [&] {
                  if (!is_read) {
                    const std::string what =
                        describe_result(*cause.inst, origin.detail, findings_.plan.module.subgroup_size);
                    return Description{fmt::format("{} reaches {}", what, use)};
                  }
                  if (!cause.variable)
                    return Description{fmt::format("a variable that was never written reaches {}", use)};
                  const Name name = name_at(findings_.plan, cause.variable, origin.detail);
                  return Description{fmt::format("`{}` was never written, and reaches {}", name.path, use), name};
                });
}

}  // namespace weft::check

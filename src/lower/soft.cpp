#include "lower/soft.h"

#include "base/fail.h"
#include "builtins/lowerings.h"
#include "lower/expand.h"
#include "lower/soft_passes.h"
#include "opt/passes.h"

namespace weft::lower {
namespace {

/// `name` or `name:type`. The type is that of the first operand.
void add_named_op(ir::OpSet& ops, std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon), only = colon == text.npos ? "" : text.substr(colon + 1);
  const std::optional<ir::Op> op = ir::find_op(name);
  if (!op || !has(*op, ir::kAlu)) fail_invalid("--lower: no arithmetic op is named '{}'", name);
  bool is_any = false;
  ops.insert_if(*op, [&](ir::Type source, ir::Type result) {
    const bool is_wanted = ir::fits(info(*op).operands()[0], source) &&
                           (colon == text.npos || only == name_of(source)) &&
                           builtins::has_lowering(*op, source, result);
    is_any |= is_wanted;
    return is_wanted;
  });
  if (!is_any) fail_unsupported("--lower: there is no lowering for '{}'", text);
}

ir::OpSet ops_on(SoftTypes soft) {
  ir::OpSet ops;
  for (u32 op = 0; op < ir::kOpCount; ++op)
    ops.insert_if(static_cast<ir::Op>(op),
                  [&](ir::Type source, ir::Type result) { return soft.has(source) || soft.has(result); });
  return ops;
}

void refuse_soft_spec_values(const ir::Module& module, SoftTypes soft) {
  for (const ir::SpecValue& value : module.spec_values) {
    if (!soft.has(value.type) || value.op == ir::Op::Const) continue;
    const std::string which = !value.name.empty()        ? "constant '" + value.name + "'"
                              : value.op == ir::Op::Spec ? fmt::format("constant {}", value.constant_id)
                                                         : fmt::format("expression `{}`", name_of(value.op));
    fail_unsupported("{} cannot keep the {} specialisation {}", SoftTypes::flag(value.type), name_of(value.type),
                     which);
  }
}

/// Drops the capabilities and the float controls of the soft types. The numbers are SPIR-V's.
void drop_declarations(ir::Preamble& preamble, SoftTypes soft) {
  constexpr u32 kFloat64 = 10, kInt64 = 11, kInt64Atomics = 12, kDenormPreserve = 4459, kRoundingModeRtz = 4463;
  std::erase_if(preamble.capabilities, [&](u32 capability) {
    return capability == kFloat64 ? soft.fp64 : soft.int64 && (capability == kInt64 || capability == kInt64Atomics);
  });
  std::erase_if(preamble.execution_modes, [&](const ir::Decoration& mode) {
    return soft.fp64 && mode[0] >= kDenormPreserve && mode[0] <= kRoundingModeRtz && mode.back() == 64;
  });
}

void soften(ir::Module& module, SoftTypes soft) {
  refuse_soft_spec_values(module, soft);
  for (ir::Function& function : module.functions) {
    function = opt::simplify(function);
    opt::remove_dead(function);
  }
  split_soft_memory(module, soft);
  split_soft_values(module, soft);
  drop_declarations(module.preamble, soft);
  const ir::OpSet gone = ops_on(soft);
  for (ir::Function& function : module.functions) {
    opt::remove_dead(function);
    function.lowered.merge(gone);
  }
}

}  // namespace

void lower_for_target(ir::Module& module, const Lowerings& lowerings) {
  ir::OpSet ops;
  for (const std::string& name : lowerings.ops) add_named_op(ops, name);
  // Soft types go first: their routines use carries and wide multiplies, which may be among the ops.
  if (lowerings.soft_fp64 || lowerings.soft_int64) soften(module, {lowerings.soft_fp64, lowerings.soft_int64});
  for (ir::Function& function : module.functions) lower_ops(function, ops);
}

}  // namespace weft::lower

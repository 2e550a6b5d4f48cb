#include "builtins/lowerings.h"
#include "ir/fail.h"
#include "ir/rewriter.h"
#include "opt/expand.h"

namespace weft::opt {
namespace {

/// As a peephole it sees the ops that a lowering makes too.
class OpLowerer : public ir::Peephole {
 public:
  ir::Value simplify(ir::Builder& builder, const ir::Inst& inst) override {
    const ir::Type source = builder.type(inst.args[0]);
    if (!builder.function().lowered.contains(inst.op, source, inst.type)) return {};
    const ir::Value result = builtins::lower_alu_op(builder, inst);
    if (!result)
      fail_unsupported("{} from {} to {} has no lowering", name_of(inst.op), name_of(source), name_of(inst.type));
    return result;
  }
};

bool uses_lowered_op(const ir::Function& function) {
  return function.contains([&](const ir::Inst& inst) {
    return has(inst.op, ir::kAlu) && function.lowered.contains(inst.op, function.source_type(inst.args), inst.type);
  });
}

}  // namespace

void lower_ops(ir::Function& function, const ir::OpSet& ops) {
  function.lowered.merge(ops);
  if (!uses_lowered_op(function)) return;
  OpLowerer lowerer;
  ir::Builder builder = ir::Rewriter::builder_like(function);
  builder.peephole = &lowerer;
  builder.float_flags = ir::kPrecise;  // for the lowerings: what is copied keeps its own
  function = ir::Rewriter(function, builder).run();
}

}  // namespace weft::opt

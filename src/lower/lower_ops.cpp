#include "base/fail.h"
#include "builtins/lowerings.h"
#include "ir/rewriter.h"
#include "lower/expand.h"

namespace weft::lower {
namespace {

/// As a peephole it sees the ops that a lowering makes too.
class OpLowerer : public ir::Peephole {
 public:
  explicit OpLowerer(const ir::OpSet& in_vectors) : in_vectors_(in_vectors) {}

  bool must_lower(const ir::Function& function, const ir::Inst& inst) const {
    const ir::Type source = function.source_type(inst.args);
    return function.lowered.contains(inst.op, source, inst.type) ||
           (inst.is_vector && in_vectors_.contains(inst.op, source, inst.type));
  }

  ir::Value simplify(ir::Builder& builder, const ir::Inst& inst) override {
    const ir::Type source = builder.type(inst.operand());
    if (!must_lower(builder.function(), inst)) return {};
    const ir::Value result = builtins::lower_alu_op(builder, inst);
    if (!result)
      fail_unsupported("{} from {} to {} has no lowering", name_of(inst.op), name_of(source), name_of(inst.type));
    return result;
  }

 private:
  const ir::OpSet& in_vectors_;
};

}  // namespace

void lower_ops(ir::Function& function, const ir::OpSet& ops, const ir::OpSet& in_vectors) {
  function.lowered.merge(ops);
  OpLowerer lowerer(in_vectors);
  if (!function.contains(
          [&](const ir::Inst& inst) { return has(inst.op, ir::kAlu) && lowerer.must_lower(function, inst); }))
    return;
  ir::Builder builder = ir::Rewriter::builder_like(function);
  builder.peephole = &lowerer;
  builder.float_flags = ir::kPrecise;  // for the lowerings: what is copied keeps its own
  function = ir::Rewriter(function, builder).run();
}

}  // namespace weft::lower

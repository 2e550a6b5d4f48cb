#include "opt/expand.h"

#include "builtins/expansions.h"
#include "builtins/image.h"
#include "opt/rebuild.h"

namespace weft::opt {
namespace {

class Expander : public ir::Rewriter {
 public:
  Expander(const ir::Function& source, ir::Builder& builder, u32 subgroup_size)
      : Rewriter(source, builder), subgroup_size_(subgroup_size) {}

 private:
  void rewrite(ir::Value value) override {
    ir::Inst inst = in[value];
    if (inst.op == ir::Op::Atomic && in[inst.args[0]].op == ir::Op::Texel) return expand_texel_atomic(value);
    if (!has(inst.op, ir::kExpanded)) return copy(value);
    if (inst.op == ir::Op::Texel) return;
    inst.args = map(inst.args);
    if (has(inst.op, ir::kAlu)) return bind(value, builtins::expand_alu_op(b, inst));
    if (info(inst.op).imm != ir::Imm::Image) return bind(value, builtins::expand_subgroup_op(b, inst, subgroup_size_));

    const builtins::ImageResults results = builtins::expand_image_op(b, inst, inst.args);
    if (inst.type != ir::Type::Void) bind(value, results[0]);
    for (u32 i = 0; i < inst.results.size(); ++i) bind(inst.results[i], results[i]);
  }

  void expand_texel_atomic(ir::Value value) {
    const ir::Inst &atomic = in[value], &texel = in[atomic.args[0]];
    bind(value,
         builtins::expand_image_atomic(b, texel, map(texel.args), atomic, map(atomic.args[1]), map(atomic.args[2])));
  }

  u32 subgroup_size_;
};

}  // namespace

void expand(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    function.lowered = {};  // that was for another target
    if (function.contains([](const ir::Inst& inst) { return has(inst.op, ir::kExpanded); }))
      rebuild<Expander>(function, {}, module.subgroup_size);
  }
}

}  // namespace weft::opt

#include "lower/expand.h"

#include "builtins/expansions.h"
#include "opt/rebuild.h"

namespace weft::lower {
namespace {

class Expander : public ir::Rewriter {
 public:
  Expander(const ir::Function& source, ir::Builder& builder, u32 subgroup_size, const builtins::ImageRoutines& routines)
      : Rewriter(source, builder), subgroup_size_(subgroup_size), routines_(routines) {}

 private:
  void rewrite(ir::Value value) override {
    ir::Inst inst = in[value];
    if (inst.op == ir::Op::Atomic && in[inst.ref()].op == ir::Op::Texel) return expand_texel_atomic(value);
    if (!has(inst.op, ir::kExpanded)) return copy(value);
    if (inst.op == ir::Op::Texel) return;
    inst.args = map(inst.args);
    if (has(inst.op, ir::kAlu)) return bind(value, builtins::expand_alu_op(b, inst));
    if (info(inst.op).imm != ir::Imm::Image) return bind(value, builtins::expand_subgroup_op(b, inst, subgroup_size_));

    const builtins::ImageResults results = builtins::expand_image_op(b, inst, inst.args, used_results(inst), routines_);
    if (inst.type != ir::Type::Void) bind(value, results[0]);
    for (u32 i = 0; i < inst.results.size(); ++i) bind(inst.results[i], results[i]);
  }

  void expand_texel_atomic(ir::Value value) {
    const ir::Inst &atomic = in[value], &texel = in[atomic.ref()];
    bind(value, builtins::expand_image_atomic(b, texel, map(texel.args), atomic, map(atomic.stored()),
                                              map(atomic.comparand())));
  }

  /// A bit for each.
  u8 used_results(const ir::Inst& inst) {
    if (is_used_.empty()) {
      is_used_.resize(in.size());
      for (u32 user = 0; user < in.size(); ++user)
        for (const ir::Value arg : in[ir::Value(user)].args) is_used_[arg.index] = true;
    }
    u8 used = 0;
    for (u32 i = 0; i < inst.results.size(); ++i) used |= is_used_[inst.results[i].index] << i;
    return used;
  }

  u32 subgroup_size_;
  const builtins::ImageRoutines& routines_;
  std::vector<bool> is_used_;
};

}  // namespace

void expand(ir::Module& module, const builtins::ImageRoutines& routines) {
  for (ir::Function& function : module.functions) {
    function.lowered = {};  // that was for another target
    if (function.contains([](const ir::Inst& inst) { return has(inst.op, ir::kExpanded); }))
      opt::rebuild<Expander>(function, {}, module.subgroup_size, routines);
  }
}

}  // namespace weft::lower

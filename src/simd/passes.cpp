#include "simd/passes.h"

#include "opt/passes.h"

namespace weft::simd {
namespace {

void simplify_with(rules::Set set, ir::Module& module, GangPlan& plan) {
  module.main() = opt::simplify(module.main(), opt::rules_for(module, plan.options, set));
  opt::remove_dead(module.main());
  plan.forget_shapes();
}

}  // namespace

const Shapes& GangPlan::shapes(const ir::Module& module) {
  if (!known_shapes) known_shapes = Shapes::of_gang(module.main(), gang_lanes(), target.lanes, module.subgroup_size);
  return *known_shapes;
}

void simplify_gang(ir::Module& module, GangPlan& plan) { simplify_with(rules::Set::Main, module, plan); }
void apply_late_rules(ir::Module& module, GangPlan& plan) { simplify_with(rules::Set::Late, module, plan); }

}  // namespace weft::simd

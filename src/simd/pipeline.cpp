// The order of the passes between the optimiser and instruction selection.
#include "opt/expand.h"
#include "opt/pass_runner.h"
#include "opt/passes.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

void clean(ir::Module& module, const opt::Options& options, rules::Set set = rules::Set::Main) {
  module.main() = opt::simplify(module.main(), opt::rules_for(module, options, set));
  opt::remove_dead(module.main());
}

// Returns the shapes of the function that it leaves.
Shapes prepare_for_phases(ir::Module& module, const opt::Options& options) {
  ir::Function& main = module.main();
  Shapes shapes = Shapes::of_workgroup(main);
  const auto settle = [&] {
    clean(module, options);
    shapes = Shapes::of_workgroup(main);
  };
  if (diverges_around_barriers(main, shapes)) {
    confine_late_exits(main);
    settle();
  }
  if (diverges_around_barriers(main, shapes)) {
    predicate_barriers(module);
    settle();
  } else if (split_inductions(main, shapes)) {
    settle();
  }
  return shapes;
}

}  // namespace

u32 make_vector_code(ir::Module& module, const Target& target, const opt::Options& options) {
  const opt::PassRunner passes(module, options);
  ir::Function& main = module.main();
  const u32 pack = options.runs_one_group ? 1 : groups_to_pack(module, target);
  u32 gang_size = 0;

  // First, since it changes the workgroup's size, on which the layout of private memory depends.
  passes.run("lower-ids", [&] { lower_ids(module, pack); });
  passes.run("lower-memory", [&] { lower_memory(module, target, options); });
  // After lower-memory, which needs the narrow types for its sizes.
  passes.run("widen", [&] { widen_narrow_types(main); });
  const bool has_barriers = main.contains(is_workgroup_barrier);
  passes.run("plan-gangs", [&] {
    if (has_barriers && module.invocation_count() > target.lanes) clean(module, options);
    const Shapes shapes = Shapes::of_gang(main, target.lanes, target.lanes, module.subgroup_size);
    gang_size = choose_gang_size(module, shapes, target);
    // Rows are often a power of two apart, and a set of the cache holds only so many.
    if (unroll_row_walks(main, shapes)) gang_size = least_gang_size(module, target);
  });
  passes.run("gang-loops", [&] {
    std::optional<Shapes> shapes;
    if (has_barriers && module.invocation_count() > gang_size) shapes = prepare_for_phases(module, options);
    loop_over_gangs(module, shapes, gang_size, pack, options.runs_one_group);
  });
  // Before vectorise, which wants each offset as `root + constant`.
  passes.run("simplify", [&] { clean(module, options); });
  passes.run("vectorise", [&] { vectorise(module, target, gang_size); });
  // After vectorise, since these rules hide shapes.
  passes.run("late-rules", [&] { clean(module, options, rules::Set::Late); });
  // After the late rules, which often make a missing op unnecessary.
  passes.run("lower-ops", [&] { opt::lower_ops(main, target.lacks); });
  passes.run_unless_skipped("schedule", [&] { opt::schedule(module, main); });
  return pack;
}

}  // namespace weft::simd

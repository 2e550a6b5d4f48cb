// The order of the passes between the optimiser and instruction selection.
#include "opt/expand.h"
#include "opt/pass_runner.h"
#include "opt/passes.h"
#include "simd/passes.h"

namespace weft::simd {
namespace {

// Returns the shapes of the function that it leaves.
Shapes make_barrier_flow_uniform(ir::Module& module, Shapes shapes, const opt::Rules& rules) {
  ir::Function& main = module.main();
  const auto settle = [&] {
    main = opt::simplify(main, rules);
    opt::remove_dead(main);
    shapes = Shapes::of_workgroup(main);
  };
  if (!diverges_around_barriers(main, shapes)) return shapes;
  confine_late_exits(main);
  settle();
  if (!diverges_around_barriers(main, shapes)) return shapes;
  predicate_barriers(module);
  settle();
  return shapes;
}

}  // namespace

u32 make_vector_code(ir::Module& module, const Target& target, const opt::Options& options) {
  const opt::PassRunner passes(module, options);
  ir::Function& main = module.main();
  const auto rules = [&] { return opt::rules_for(module, options); };
  const auto clean = [&](rules::Set set) {
    main = opt::simplify(main, opt::rules_for(module, options, set));
    opt::remove_dead(main);
  };

  const u32 pack = options.runs_one_group ? 1 : groups_to_pack(module, target);
  passes.run("lower-ids", [&] { lower_ids(module, pack); });                   // first: it changes the workgroup's size
  passes.run("lower-memory", [&] { lower_memory(module, target, options); });  // before widen, which needs no layouts
  passes.run("widen", [&] { widen_narrow_types(main); });
  passes.run("simplify", [&] { clean(rules::Set::Main); });

  u32 gang_size = 0;
  passes.run("gang-loops", [&] {
    Shapes shapes = Shapes::of_workgroup(main);
    gang_size = choose_gang_size(module, shapes, target);
    if (module.invocation_count() > gang_size) shapes = make_barrier_flow_uniform(module, std::move(shapes), rules());
    loop_over_gangs(module, shapes, gang_size, pack, options.runs_one_group);
    clean(rules::Set::Main);  // offsets end as `root + constant`
  });
  passes.run("vectorise", [&] { vectorise(module, target, gang_size); });
  passes.run("late-rules", [&] { clean(rules::Set::Late); });  // after vectorise: they hide shapes
  passes.run("lower-ops", [&] {  // after the late rules, which often make a missing op unnecessary
    opt::lower_ops(main, target.lacks);
  });
  passes.run_unless_skipped("schedule", [&] { opt::schedule(module, main); });
  return pack;
}

}  // namespace weft::simd

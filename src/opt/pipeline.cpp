#include "opt/pipeline.h"

#include "opt/carried_locals.h"
#include "opt/debug.h"
#include "opt/expand.h"
#include "opt/pass_runner.h"
#include "opt/passes.h"

namespace weft::opt {
namespace {

using ir::Function;
using ir::Module;

void inline_everything(Module& module, const Options& /*options*/) { inline_calls(module, Inlining::Everything); }
void inline_worthwhile(Module& module, const Options& /*options*/) { inline_calls(module, Inlining::Worthwhile); }
void split(Module& module, const Options& /*options*/) { split_variables(module); }
void expand_only(Module& module, const Options& /*options*/) { expand(module); }

void simplify_all(Module& module, const Options& options) {
  for (Function& function : module.functions) function = simplify(function, rules_for(module, options));
}

void remove_all_dead(Module& module, const Options& options) {
  // Someone who sets a time limit wants to hear of a loop that never ends, even if it does nothing.
  const IdleLoops idle_loops = options.debug.timeout_seconds != 0 ? IdleLoops::Stay : IdleLoops::Go;
  for (Function& function : module.functions) remove_dead(function, idle_loops);
}

void flatten(Module& module, const Options& options) {
  for (Function& function : module.functions) flatten_branches(module, function, rules_for(module, options));
}

/// Unrolling makes indices constant, and the values that splitting then frees may be trip counts.
void unroll_and_split(Module& module, const Options& options, Splitting splitting) {
  constexpr u32 kMaxRounds = 4;
  for (u32 round = 0; round < kMaxRounds; ++round) {
    bool unrolled = false;
    for (Function& function : module.functions) unrolled |= unroll_loops(module, function, rules_for(module, options));
    const bool freed = split_variables(module, splitting);
    if (unrolled || freed) simplify_all(module, options);
    if (!freed) break;
  }
}

void unroll_for_cpu(Module& module, const Options& options) {
  unroll_and_split(module, options, Splitting::SmallArraysToo);
}

void unroll_for_gpu(Module& module, const Options& options) {
  unroll_and_split(module, options, Splitting::ConstantPaths);
}

void forward(Module& module, const Options& options) {
  for (Function& function : module.functions)
    forward_loads(module, function, options.robust, rules_for(module, options));
}

void schedule_main(Module& module, const Options& /*options*/) { schedule(module, module.main()); }

void expand_and_simplify(Module& module, const Options& options) {
  expand(module);
  // Formulas with no locals can wait for the vectoriser's own simplifying.
  if (!has_locals(module.main())) return;
  simplify_all(module, options);
  remove_all_dead(module, options);
}

constexpr bool kOptional = true;

// clang-format off
constexpr Pass kForCpu[] = {
    {"specialise",  specialise},                   // first: branches that it decides are never inlined
    {"inline",      inline_everything},            // before split: a variable that is passed to a call cannot be split
    {"prints",      lower_prints},                 // before remove-dead: what a dropped print showed dies with it
    {"split",       split, kOptional},
    {"simplify",    simplify_all},                 // after split, whose locals it turns into SSA
    {"remove-dead", remove_all_dead, kOptional},   // before flatten and unroll, which weigh what they see
    {"flatten",     flatten, kOptional},           // before unroll, so that a loop's body is flattened once
    {"unroll",      unroll_for_cpu, kOptional},    // makes selects too, now that the indices left truly vary
    {"forward",     forward, kOptional},           // after unroll, which brings accesses together
    {"remove-dead", remove_all_dead, kOptional},   // before flatten: a dead load would pin its branch
    {"flatten",     flatten, kOptional},           // again: arms that held accesses may now be pure
    {"schedule",    schedule_main, kOptional},     // after flatten, which would undo its sinking
    {"expand",      expand_and_simplify},          // late: a sine is merged and moved while it is one op
    {"polls",       poll_in_loops},                // last: only the loops that are left need to watch the clock
};

// A GPU's own compiler knows better where to place a value, and whether selects beat an array.
constexpr Pass kForAnyTarget[] = {
    {"inline",      inline_worthwhile},
    {"split",       split, kOptional},
    {"simplify",    simplify_all},
    {"remove-dead", remove_all_dead, kOptional},
    {"unroll",      unroll_for_gpu, kOptional},
    {"forward",     forward, kOptional},
    {"flatten",     flatten, kOptional},
    {"remove-dead", remove_all_dead, kOptional},
};

// The oracle must not share the optimiser's faults.
constexpr Pass kForInterpreter[] = {
    {"specialise",  specialise},
    {"prints",      lower_prints},
    {"expand",      expand_only},
    {"polls",       poll_in_loops},
};
// clang-format on

}  // namespace

Rules rules_for(const Module& module, const Options& options, rules::Set set) {
  rules::Options chosen{.set = set, .is_for_gpu = module.subgroup_size == 0, .hits = options.rule_hits};
  if (!chosen.is_for_gpu && module.stage == ir::Stage::Compute)
    chosen.dimensions = {module.local_size(), module.subgroup_size};
  return chosen;
}

void run_passes(std::span<const Pass> passes, Module& module, const Options& options) {
  const PassRunner runner(module, options);
  for (const Pass& pass : passes) {
    const auto body = [&] { pass.run(module, options); };
    pass.is_optional ? runner.run_unless_skipped(pass.name, body) : runner.run(pass.name, body);
  }
}

void optimise(Module& module, const Options& options) { run_passes(kForAnyTarget, module, options); }
void prepare_for_interpreter(Module& module, const Options& options) { run_passes(kForInterpreter, module, options); }
void prepare_for_cpu(Module& module, const Options& options) { run_passes(kForCpu, module, options); }

}  // namespace weft::opt

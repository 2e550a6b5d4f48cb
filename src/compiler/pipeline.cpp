// The one table of passes, and the constraints on its order, which are checked when this file is compiled.
#include "compiler/pipeline.h"

#include <type_traits>

#include "compiler/image_routines.h"
#include "compiler/passes.h"
#include "lower/debug.h"
#include "lower/expand.h"
#include "lower/waits.h"
#include "opt/carried_locals.h"
#include "opt/pass_runner.h"
#include "opt/passes.h"

namespace weft::compiler {
namespace {

using ir::Function;
using ir::Module;
using opt::Options;

void inline_everything(Module& module, const Options& /*options*/) {
  opt::inline_calls(module, opt::Inlining::Everything);
}
void inline_worthwhile(Module& module, const Options& /*options*/) {
  opt::inline_calls(module, opt::Inlining::Worthwhile);
}
void split(Module& module, const Options& /*options*/) { opt::split_variables(module); }
void check_memory(Module& module, const Options& /*options*/) { opt::check_private_memory(module); }
void expand_only(Module& module, const Options& /*options*/) {
  lower::expand(module, {find_image_routines, /*serve_fetches=*/false});
}

void simplify_all(Module& module, const Options& options) {
  for (Function& function : module.functions) function = opt::simplify(function, opt::rules_for(module, options));
}

void remove_all_dead(Module& module, const Options& options) {
  // Someone who sets a time limit wants to hear of a loop that never ends, even if it does nothing.
  const opt::IdleLoops idle_loops = options.debug.timeout_seconds != 0 ? opt::IdleLoops::Stay : opt::IdleLoops::Go;
  for (Function& function : module.functions) opt::remove_dead(function, idle_loops);
}

void flatten(Module& module, const Options& options) {
  for (Function& function : module.functions) opt::flatten_branches(module, function, opt::rules_for(module, options));
}

/// Unrolling makes indices constant, and the values that splitting then frees may be trip counts.
void unroll_and_split(Module& module, const Options& options, opt::Splitting splitting) {
  constexpr u32 kMaxRounds = 4;
  for (u32 round = 0; round < kMaxRounds; ++round) {
    bool unrolled = false;
    for (Function& function : module.functions)
      unrolled |= opt::unroll_loops(module, function, opt::rules_for(module, options));
    const bool freed = opt::split_variables(module, splitting);
    if (unrolled || freed) simplify_all(module, options);
    if (!freed) break;
  }
}

void unroll_for_cpu(Module& module, const Options& options) {
  unroll_and_split(module, options, opt::Splitting::SmallArraysToo);
}

void unroll_for_gpu(Module& module, const Options& options) {
  unroll_and_split(module, options, opt::Splitting::ConstantPaths);
}

void forward(Module& module, const Options& options) {
  for (Function& function : module.functions)
    opt::forward_loads(module, function, options.robust, opt::rules_for(module, options));
}

void schedule_main(Module& module, const Options& /*options*/) { opt::schedule(module, module.main()); }

void expand_and_simplify(Module& module, const Options& options) {
  lower::expand(module, {find_image_routines, /*serve_fetches=*/true});
  // Formulas with no locals can wait for the vectoriser's own simplifying.
  if (!opt::has_locals(module.main())) return;
  simplify_all(module, options);
  remove_all_dead(module, options);
}

void lower_missing_ops(Module& module, simd::GangPlan& plan) {
  lower::lower_ops(module.main(), plan.target.lacks, plan.target.lacks_in_vectors);
}
void yield_in_waits(Module& module, const Options& /*options*/) { lower::yield_in_waits(module.main()); }

/// Gives a pass what it takes.
template <auto kPass>
void run(Compilation& compilation) {
  if constexpr (std::is_invocable_v<decltype(kPass), Module&, const Options&>) {
    kPass(compilation.module, compilation.options);
  } else {
    kPass(compilation.module, *compilation.gangs);
  }
}

constexpr bool kOptional = true;

// A GPU's own compiler knows better where to place a value, and whether selects beat an array. The oracle must not
// share the optimiser's faults.
// clang-format off
constexpr Pass kPasses[] = {
    {"specialise",   run<opt::specialise>,           kScalar | kForOracle},
    {"inline",       run<inline_everything>,         kScalar},
    {"inline",       run<inline_worthwhile>,         kForGpu},
    {"prints",       run<lower::lower_prints>,       kScalar | kForOracle},
    {"split",        run<split>,                     kScalar | kForGpu, kOptional},
    {"simplify",     run<simplify_all>,              kScalar | kForGpu},
    {"remove-dead",  run<remove_all_dead>,           kScalar | kForGpu, kOptional},
    {"check-memory", run<check_memory>,              kScalar | kForOracle},
    {"flatten",      run<flatten>,                   kScalar,           kOptional},
    {"unroll",       run<unroll_for_cpu>,            kScalar,           kOptional},
    {"unroll",       run<unroll_for_gpu>,            kForGpu,           kOptional},
    {"forward",      run<forward>,                   kScalar | kForGpu, kOptional},
    {"remove-dead",  run<remove_all_dead>,           kScalar,           kOptional},
    {"flatten",      run<flatten>,                   kScalar | kForGpu, kOptional},
    {"remove-dead",  run<remove_all_dead>,           kForGpu,           kOptional},
    {"schedule",     run<schedule_main>,             kScalar,           kOptional},
    {"expand",       run<expand_and_simplify>,       kScalar},
    {"expand",       run<expand_only>,               kForOracle},
    {"polls",        run<lower::poll_in_loops>,      kScalar | kForOracle},

    {"lower-ids",    run<simd::lower_ids>,           kVector},
    {"lower-memory", run<simd::lower_memory>,        kVector},
    {"widen",        run<simd::widen_narrow_types>,  kVector},
    {"carries",      run<simd::widen_carry_chains>,  kVector,           kOptional},
    {"batches",      run<simd::batch_calls>,         kVector,           kOptional},
    {"plan-gangs",   run<simd::plan_gangs>,          kVector},
    {"gang-loops",   run<simd::loop_over_gangs>,     kVector},
    {"simplify",     run<simd::simplify_gang>,       kVector},
    {"version",      run<simd::version_branches>,    kVector,           kOptional},
    {"scalar-tails", run<simd::add_scalar_tails>,    kVector,           kOptional},
    {"vectorise",    run<simd::vectorise>,           kVector},
    {"late-rules",   run<simd::apply_late_rules>,    kVector},
    {"lower-ops",    run<lower_missing_ops>,         kVector},
    {"waits",        run<yield_in_waits>,            kVector,           kOptional},
    {"schedule",     run<schedule_main>,             kVector,           kOptional},

    {"instructions", select_instructions,            kMachine},
    {"registers",    allocate_registers,             kMachine},
    {"encode",       encode,                         kMachine},
};
// clang-format on

/// One run of a pass that may have several.
struct PassRun {
  std::string_view name;
  u32 number = 1;
};

/// Both run for the CPU, in this order. Any other route that has both keeps the order too.
struct Constraint {
  PassRun earlier, later;
};

// clang-format off
constexpr Constraint kOrder[] = {
    {{"specialise"},     {"inline"}},          // branches that it decides are never inlined
    {{"inline"},         {"split"}},           // a variable that is passed to a call cannot be split
    {{"prints"},         {"remove-dead"}},     // what a dropped print showed dies with it
    {{"split"},          {"simplify"}},        // which turns its locals into SSA
    {{"remove-dead"},    {"check-memory"}},    // a copy that nothing reads takes no memory
    {{"remove-dead"},    {"flatten"}},         // these two weigh what they see
    {{"remove-dead"},    {"unroll"}},
    {{"unroll"},         {"forward"}},         // it brings accesses together
    {{"forward"},        {"flatten", 2}},      // arms that held accesses may now be pure
    {{"remove-dead", 2}, {"flatten", 2}},      // a dead load would pin its branch
    {{"flatten", 2},     {"schedule"}},        // it would undo the sinking
    {{"schedule"},       {"expand"}},          // a sine is merged and moved while it is one op
    {{"unroll"},         {"polls"}},           // only the loops that are left need to watch the clock
    {{"expand"},         {"polls"}},
    {{"polls"},          {"lower-ids"}},
    {{"lower-ids"},      {"lower-memory"}},    // private memory's layout depends on the workgroup's size
    {{"lower-memory"},   {"widen"}},           // it needs the narrow types for its sizes
    {{"carries"},        {"plan-gangs"}},      // which counts registers
    {{"lower-memory"},   {"batches"}},         // a load from a private variable would look uniform
    {{"batches"},        {"plan-gangs"}},
    {{"plan-gangs"},     {"gang-loops"}},
    {{"gang-loops"},     {"simplify", 2}},
    {{"simplify", 2},    {"version"}},         // from here on, offsets should be `root + constant`
    {{"version"},        {"scalar-tails"}},    // its mask-free loops need no tail
    {{"scalar-tails"},   {"vectorise"}},
    {{"vectorise"},      {"late-rules"}},      // these rules hide shapes
    {{"late-rules"},     {"lower-ops"}},       // they often make a missing op unnecessary
    {{"late-rules"},     {"waits"}},           // which needs SSA
    {{"lower-ops"},      {"schedule", 2}},     // parts of a lowering may leave a loop
    {{"schedule", 2},    {"instructions"}},
    {{"instructions"},   {"registers"}},
    {{"registers"},      {"encode"}},
};
// clang-format on

constexpr size_t kNotRun = std::size(kPasses);

constexpr size_t position_of(u8 parts, PassRun wanted) {
  for (size_t i = 0; i < std::size(kPasses); ++i)
    if ((kPasses[i].parts & parts) != 0 && kPasses[i].name == wanted.name && --wanted.number == 0) return i;
  return kNotRun;
}

constexpr bool holds(const Constraint& constraint) {
  for (const Part parts : {kForCpu, kForGpu, kForOracle}) {
    const size_t earlier = position_of(parts, constraint.earlier), later = position_of(parts, constraint.later);
    if (earlier == kNotRun || later == kNotRun ? parts == kForCpu : earlier > later) return false;
  }
  return true;
}

constexpr size_t first_broken_constraint() {
  size_t i = 0;
  while (i < std::size(kOrder) && holds(kOrder[i])) ++i;
  return i;
}
static_assert(first_broken_constraint() == std::size(kOrder), "kPasses is not in the order that kOrder asks for");

void run_on_module(Part part, Module& module, const Options& options) {
  Compilation compilation{module, options};
  run_passes(part, compilation);
}

}  // namespace

void run_passes(u8 parts, Compilation& compilation) {
  const opt::PassRunner runner(compilation.module, compilation.options);
  for (const Pass& pass : kPasses) {
    if ((pass.parts & parts) == 0) continue;
    const auto body = [&] { pass.run(compilation); };
    if (pass.parts == kMachine) {
      runner.time(pass.name, body);
    } else {
      pass.is_optional ? runner.run_unless_skipped(pass.name, body) : runner.run(pass.name, body);
    }
  }
}

const Pass* find_pass(u8 parts, std::string_view name) {
  const size_t position = position_of(parts, {name});
  return position == kNotRun ? nullptr : &kPasses[position];
}

void optimise(Module& module, const Options& options) { run_on_module(kForGpu, module, options); }
void prepare_for_interpreter(Module& module, const Options& options) { run_on_module(kForOracle, module, options); }
void prepare_for_cpu(Module& module, const Options& options) { run_on_module(kScalar, module, options); }

u32 make_vector_code(Module& module, const simd::Target& target, const Options& options) {
  simd::GangPlan gangs{target, options};
  Compilation compilation{module, options, &gangs};
  run_passes(kVector, compilation);
  return gangs.packed_groups;
}

}  // namespace weft::compiler

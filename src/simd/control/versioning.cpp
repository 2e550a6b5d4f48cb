// Code versioning on "all lanes agree", as ISPC's coherent `cif` does (Pharr and Mark, "ispc: A SPMD Compiler for
// High-Performance CPU Programming", InPar 2012, section 5.6). Behind the uniform test there are no masks, so accesses
// are whole vectors. That pays where the condition follows a pattern, as a bounds test does.
//
//   if %c { A } else { B }          =>    if gang_all[1] %c { A } else { if %c { A } else { B } }
//
//   if %c { exit }; REST            =>    if gang_all[0] %c { REST } else { if %c { exit }; REST }
//
//   loop { if %c { exit }; BODY }   =>    loop { if gang_all[0] %c { BODY } else { go on to the next loop } }
//                                         loop { if %c { exit }; BODY }
#include <algorithm>
#include <optional>
#include <vector>

#include "opt/rebuild.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

struct Version {
  bool arm;             // the condition's value in the mask-free copy
  bool covers_rest;     // the other arm is an early exit, so the copy goes on to the end of the region
  bool is_nearly_sure;  // it looks like a test for an edge, so the masked copy can be cold
};

// An equality picks out one lane, or all but one.
bool is_pattern_test(const Function& function, const Shapes& shapes, Value branch) {
  if (function[branch].op != Op::If) return false;
  const Value condition = function[branch].condition();
  const Op test = function[condition].op;
  return !shapes[condition].is_uniform() && shapes[condition].is_index && test != Op::Ieq && test != Op::Ine;
}

// Chooses what to copy, from a budget that keeps growth linear.
class VersioningPolicy {
 public:
  VersioningPolicy(const Function& function, const Shapes& shapes)
      : function_(function),
        shapes_(shapes),
        jump_depths_(find_jump_depths(function)),
        counts_before_(function.size()),
        budget_(std::min(function.size(), kLargeFunction) + function.size() / 2 + kSmallFunction) {
    Counts counts;
    for (const Value value : function.values()) {
      const Inst& inst = function[value];
      counts_before_[value] = counts;
      counts.accesses += is_access(inst.op) && !shapes[inst.offset()].is_uniform();
      counts.effects += has(inst.op, kEffect) && !has(inst.op, kTerminator);
      counts.loops += inst.op == Op::Loop;
    }
  }

  std::optional<Version> version_of_if(Value branch, bool is_paid_for) {
    if (!is_pattern_test(function_, shapes_, branch)) return std::nullopt;
    const Inst& inst = function_[branch];
    const auto version = [&](bool arm, bool covers_rest, Value first, Value last) -> std::optional<Version> {
      if (!is_paid_for && !spend(first, last)) return std::nullopt;
      return Version{arm, covers_rest, tests_for_edge(inst.condition()) && between(first, last).loops == 0};
    };
    for (const bool arm : {true, false}) {
      const Inst& others_end = function_[function_[arm_of(inst, !arm)].last];
      if (!escapes(arm_of(inst, arm)) && is_jump(others_end.op) && others_end.target() != branch)
        return version(arm, true, branch, function_[inst.region].last);
    }
    const bool arm = within(inst.body()).accesses >= within(inst.else_body()).accesses;
    return version(arm, false, function_[arm_of(inst, arm)].first, function_[arm_of(inst, arm)].last);
  }

  // The test by which lanes leave, if the loop is worth a copy.
  Value guard_of_loop(Value loop) {
    const Region body = function_[loop].body();
    if (!shapes_.flow(loop).thins_out || shapes_.flow(loop).reconverges_at_latch) return {};
    for (const Value value : function_.instructions(body))
      if (has(function_[value].op, kConstruct) && shapes_.flow(value).has_divergent_exit)
        return is_pattern_test(function_, shapes_, value) && spend(loop, function_[body].last) ? value : Value();
    return {};
  }

  // Whether nothing in its region has had an effect yet.
  bool is_before_effects(Value value) const {
    return between(function_[function_[value].region].first, value).effects == 0;
  }

 private:
  static constexpr u32 kSmallFunction = 256, kLargeFunction = 2048;  // in instructions
  static constexpr u32 kMaxEdgeTestDepth = 6;

  struct Counts {
    u32 accesses = 0;  // those that are not uniform
    u32 effects = 0;
    u32 loops = 0;
  };
  Counts between(Value first, Value last) const {
    const Counts &from = counts_before_[first], &to = counts_before_[last];
    return {to.accesses - from.accesses, to.effects - from.effects, to.loops - from.loops};
  }
  Counts within(Region region) const { return between(function_[region].first, function_[region].last); }
  bool escapes(Region region) const { return jump_depths_[region] < function_[region].depth; }

  bool spend(Value first, Value last) {
    const u32 size = last.index - first.index;
    if (between(first, last).accesses == 0 || size > budget_) return false;
    budget_ -= size;
    return true;
  }

  // Each comparison in it must be of values that follow a known pattern.
  bool tests_for_edge(Value condition, u32 depth = 0) const {
    const Inst& inst = function_[condition];
    if (shapes_[condition].is_scalar()) return true;
    if (inst.args.empty() || depth == kMaxEdgeTestDepth) return false;
    return std::ranges::all_of(inst.args, [&](Value arg) {
      return function_.type(arg) == Type::Bool ? tests_for_edge(arg, depth + 1) : shapes_[arg].level != Level::Lane;
    });
  }

  const Function& function_;
  const Shapes& shapes_;
  Table<Region, u32> jump_depths_;
  Table<Value, Counts> counts_before_;
  u32 budget_;
};

class Versioner : public Rewriter {
 public:
  Versioner(const Function& source, Builder& builder, const Shapes& shapes)
      : Rewriter(source, builder), shapes_(shapes), policy_(source, shapes), copies_(source.region_count()) {}

 private:
  // The copy of a versioned loop that is being made.
  struct LoopCopy {
    Value loop;
    Value guard;  // in the mask-free copy: the source's test by which lanes leave
  };

  void rewrite_region(Region region) override {
    const bool was_converged = is_converged_;
    const Value owner = in[region].owner;
    if (in[owner].op == Op::If && !shapes_[in[owner].condition()].is_uniform()) is_converged_ = false;
    if (shapes_.flow(owner).thins_out) is_converged_ = false;
    rewrite_from(in[region].first);
    is_converged_ = was_converged;
  }

  void rewrite_from(Value first) {
    for (Value value = first; value && b.is_reachable(); value = in[value].next) {
      b.location = in[value].location;
      rewrite(value);
    }
  }

  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op == Op::Repeat) return rewrite_repeat(inst);
    if (!has(inst.op, kConstruct)) return copy(value);
    const bool is_guard = copies_[inst.region].guard == value;
    if (const auto version = is_converged_ ? policy_.version_of_if(value, is_guard) : std::nullopt) {
      version->covers_rest ? version_rest(value, *version) : version_arm(value, *version);
    } else if (const Value guard = is_converged_ && inst.op == Op::Loop ? policy_.guard_of_loop(value) : Value()) {
      version_loop(value, guard);
    } else {
      if (inst.op == Op::Loop) copies_[inst.body()] = {};
      copy_whole(value, map(inst.args));
    }
    if (shapes_.flow(value).has_divergent_exit) is_converged_ = false;
  }

  // A trip that has lost lanes leads on to the masked copy.
  void rewrite_repeat(const Inst& repeat) {
    const LoopCopy& target = copies_[in[repeat.target()].body()];
    if (target.guard && !is_converged_) return b.exit(target.loop, map(repeat.args));
    b.repeat(target.loop ? target.loop : map(repeat.target()), map(repeat.args));
  }

  Value begin_mask_free_copy(Value branch, Version version) {
    return b.begin_if(b.emit(Op::GangAll, Type::Bool, {map(in[branch].condition())}, version.arm));
  }
  void begin_masked_copy(Version version) {
    b.begin_else();
    if (version.is_nearly_sure) b.emit(Op::Cold, Type::Void);
  }
  // What exits `branch` exits `end`.
  void copy_arm(Value branch, bool arm, Value end) {
    bind(branch, end);
    rewrite_from(in[arm_of(in[branch], arm)].first);
  }

  void version_arm(Value branch, Version version) {
    const Value choice = begin_mask_free_copy(branch, version);
    copy_arm(branch, version.arm, choice);
    is_converged_ = true;
    begin_masked_copy(version);
    copy_whole(branch, map(in[branch].args));
    b.exit(choice, b[map(branch)].results.to_vector());
    bind(in[branch].results, b.end());
  }

  void version_rest(Value branch, Version version) {
    begin_mask_free_copy(branch, version);
    if (!opt::is_bare_exit(in, arm_of(in[branch], version.arm)) || !in[branch].results.empty()) {
      copy_arm(branch, version.arm, b.begin_block());
      bind(in[branch].results, b.end());
    }
    is_converged_ = true;  // nothing escapes from that arm
    rewrite_from(in[branch].next);

    begin_masked_copy(version);
    is_converged_ = false;
    const Value parent = opt::parent_of(in, branch);
    if (const LoopCopy& own = copies_[in[branch].region]; own.guard && policy_.is_before_effects(branch)) {
      b.exit(own.loop, map(in.params(parent).to_vector()));  // the masked copy starts this trip again
    } else {
      copy_whole(branch, map(in[branch].args));
      rewrite_from(in[branch].next);
    }
    b.end();
    assert(!b.is_reachable());
  }

  void version_loop(Value loop, Value guard) {
    const Args first = map(in[loop].args);
    bind(loop, b.begin_block());
    const std::vector<Value> handed_on = copy_trips(loop, first, guard).to_vector();
    if (b.is_reachable()) copy_trips(loop, handed_on, Value());
    bind(in[loop].results, b.end());
    is_converged_ = true;
  }

  ValueRange copy_trips(Value loop, Args initial, Value guard) {
    const Value made = b.begin_loop(initial, in[loop].flags);
    copies_[in[loop].body()] = {made, guard};
    bind(in.params(loop), b.function().params(made));
    is_converged_ = static_cast<bool>(guard);
    rewrite_from(in[in[loop].body()].first);
    return b.end();
  }

  const Shapes& shapes_;
  VersioningPolicy policy_;
  Table<Region, LoopCopy> copies_;  // by the loop's body
  bool is_converged_ = true;        // whether all lanes are on in the code that is being made
};

}  // namespace

void version_branches(Module& module, GangPlan& plan) {
  const Function& function = module.main();
  const Shapes& shapes = plan.shapes(module);
  for (const Value value : function.values()) {
    if (!is_pattern_test(function, shapes, value)) continue;
    opt::rebuild<Versioner>(module.main(), {}, shapes);
    return plan.forget_shapes();
  }
}

}  // namespace weft::simd

// Run-time unrolling with a remainder loop, for the sake of coalescing (Davidson and Jinturkar, "Memory Access
// Coalescing", PLDI 1994). When each invocation walks along a row of its own, every trip gathers one word from each
// row. Four trips at once read neighbouring words, which become one access for each lane and a transposition.
//
//   for (k = 0; k < n; ++k)       =>    for (k = 0; n - k >= 4; k += 4) sum += a[at + k], ..., sum += a[at + k + 3];
//     sum += a[at + k];                 for (; k < n; ++k) sum += a[at + k];
#include "simd/control/row_walks.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "opt/rebuild.h"
#include "opt/structure.h"
#include "simd/analysis/speculation.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kTripsAtOnce = 4;
constexpr u32 kMaxWalkSize = 160;  // in instructions

// loop (k, ...) { if (k >= bound) exit; straight code; repeat (k + 1, ...) }
struct Walk {
  Value guard;
  u32 counter = 0;  // among the params
};

class WalkFinder {
 public:
  WalkFinder(const Function& function, const Shapes& shapes, const Costs& costs)
      : function_(function), shapes_(shapes), costs_(costs), speculation_(function, shapes) {}

  std::optional<Walk> find(Value loop) {
    const Region body = function_[loop].body();
    if (!opt::ends_with(function_, body, Op::Repeat, loop) || function_[body].last.index - loop.index > kMaxWalkSize)
      return std::nullopt;
    const Value guard = function_[function_[body].first].next;
    const std::optional<u32> counter = guard ? counter_of(loop, guard) : std::nullopt;
    if (!counter || !walks_a_row(loop, guard, function_.params(loop)[*counter])) return std::nullopt;
    return Walk{guard, *counter};
  }

 private:
  std::optional<u32> counter_of(Value loop, Value guard) const {
    const Inst& branch = function_[guard];
    if (branch.op != Op::If || branch.exit_count != 1 || !branch.results.empty() ||
        !opt::ends_with(function_, branch.body(), Op::Exit, loop) || !opt::is_bare_exit(function_, branch.else_body()))
      return std::nullopt;
    const Inst& test = function_[branch.condition()];
    if (test.next != guard || (test.op != Op::Uge && test.op != Op::Ige) || function_.type(test.left()) != Type::I32 ||
        !is_invariant(test.right(), loop) || !shapes_[branch.condition()].is_uniform())
      return std::nullopt;
    const ValueRange params = function_.params(loop);
    const u32 counter = test.left().index - params.first.index;
    if (counter >= params.size()) return std::nullopt;
    const Sum next = split_constant(function_, function_[opt::end_of(function_, loop)].args[counter]);
    return next.root == params[counter] && next.constant == 1 ? std::optional(counter) : std::nullopt;
  }

  bool is_invariant(Value value, Value loop) const { return value < loop || function_.constant(value); }

  bool walks_a_row(Value loop, Value guard, Value counter) {
    steps_.assign(opt::end_of(function_, loop).index - loop.index, std::nullopt);
    steps_[counter.index - loop.index] = 1;
    u32 rows = 0;
    bool stores = false, loads_what_may_change = false;
    for (Value value = function_[guard].next; function_[value].next; value = function_[value].next) {
      const Inst& inst = function_[value];
      if (has(inst.op, kPure)) {
        steps_[value.index - loop.index] = step_of_op(inst, loop);
        continue;
      }
      if ((inst.op != Op::LoadAt && inst.op != Op::StoreAt) || inst.as<Access>().is_coherent != 0) return false;
      const bool is_constant = (inst.flags & kInvariant) != 0;
      stores |= inst.op == Op::StoreAt;
      loads_what_may_change |= inst.op == Op::LoadAt && !is_constant;
      if (is_constant && step_of(inst.base(), loop) == 0U && step_of(inst.offset(), loop) == 0U)
        steps_[value.index - loop.index] = 0;
      const u32 bytes = inst.as<Access>().bytes;
      rows += step_of(inst.offset(), loop) == bytes && speculation_.spacing(inst.offset()).value_or(~0U) > bytes;
    }
    // Those two would keep the accesses of different trips apart.
    return steps_.size() <= rows * costs_.ops_per_gather && !(stores && loads_what_may_change);
  }

  // How much a value grows with each trip, where that is a constant.
  std::optional<u32> step_of(Value value, Value loop) const {
    return is_invariant(value, loop) ? 0 : steps_[value.index - loop.index];
  }

  std::optional<u32> step_of_op(const Inst& inst, Value loop) const {
    if (std::ranges::all_of(inst.args, [&](Value arg) { return step_of(arg, loop) == 0U; })) return 0;
    const std::optional<u32> x = step_of(inst.args.front(), loop), y = step_of(inst.args.back(), loop);
    if (!x || !y || inst.type != Type::I32) return std::nullopt;
    const std::optional<u64> factor = function_.constant(inst.args.back());
    if (inst.op == Op::Iadd) return *x + *y;
    if (inst.op == Op::Isub) return *x - *y;
    if (inst.op == Op::Imul && factor) return *x * static_cast<u32>(*factor);
    if (inst.op == Op::Ishl && factor) return *x << *factor % 32;
    return std::nullopt;
  }

  const Function& function_;
  const Shapes& shapes_;
  const Costs& costs_;
  Speculation speculation_;
  std::vector<std::optional<u32>> steps_;  // of the values in one loop
};

class WalkUnroller : public Rewriter {
 public:
  WalkUnroller(const Function& source, Builder& builder, const Table<Region, std::optional<Walk>>& walks)
      : Rewriter(source, builder), walks_(walks) {}

 private:
  // The loop itself follows, for the trips that are left.
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op != Op::Loop || !walks_[inst.body()]) return copy(value);
    copy_whole(value, run_in_strides(value, *walks_[inst.body()]).to_vector());
  }

  ValueRange run_in_strides(Value loop, Walk walk) {
    const Value strides = b.begin_loop(map(in[loop].args), in[loop].flags);
    std::vector<Value> params = b.function().params(strides).to_vector();
    const Inst& test = in[in[walk.guard].condition()];
    const Value counter = params[walk.counter], bound = map(test.right());
    const Value is_near_end = b.alu(Op::Ult, {b.alu(Op::Isub, {bound, counter}), b.word(kTripsAtOnce)});
    b.exit_if(b.alu(test.op, {counter, bound}), strides, params);
    b.exit_if(is_near_end, strides, params);

    const Value repeat = opt::end_of(in, loop);
    for (u32 trip = 0; trip < kTripsAtOnce; ++trip) {
      for (u32 i = 0; i < params.size(); ++i) bind(in.params(loop)[i], params[i]);
      for (const Value value : in.instructions(in[loop].body()))
        if (value != walk.guard && value != repeat) copy(value);
      std::ranges::copy(map(in[repeat].args), params.begin());
    }
    b.repeat(strides, params);
    return b.end();
  }

  const Table<Region, std::optional<Walk>>& walks_;
};

}  // namespace

bool unroll_row_walks(Function& function, const Shapes& shapes, const Costs& costs) {
  WalkFinder finder(function, shapes, costs);
  Table<Region, std::optional<Walk>> walks(function.region_count());
  bool has_walks = false;
  for (const Value value : function.values())
    if (function[value].op == Op::Loop) has_walks |= (walks[function[value].body()] = finder.find(value)).has_value();
  if (has_walks) opt::rebuild<WalkUnroller>(function, {}, walks);
  return has_walks;
}

}  // namespace weft::simd

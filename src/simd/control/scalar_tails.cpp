// A scalar epilogue for loops that lanes leave one by one. A trip of gathers costs the same with one lane on as with
// all, so the last few lanes finish alone, as single rays do in hybrid packet tracing (Benthin et al., "Combining
// Single and Packet-Ray Tracing for Arbitrary Ray Distributions on the Intel MIC Architecture", TVCG 2012).
//
//                                  %left = loop (%p = %start) {
//   loop (%p = %start) {             now and then: if gang_few[2] { exit %p }
//     BODY                   =>      BODY
//   }                              }
//                                  loop {
//                                    if gang_lane == gang_first gang_lane {
//                                      loop (%p = gang_first %left) { BODY, on the gang_first of all that it uses }
//                                    }
//                                  }
//
// Everything in the last loop is uniform, so the vectoriser makes scalar code of it.
#include <algorithm>
#include <utility>
#include <vector>

#include "opt/rebuild.h"
#include "opt/structure.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kMaxTailSize = 200;  // in instructions

ValueRange values_within(const Function& function, Value loop) {
  return {Value(loop.index + 1), opt::end_of(function, loop).index - loop.index};
}

// Lanes must not be able to tell that they no longer run in step, and their data must decide how long they stay.
bool wants_scalar_tail(const Function& function, const Shapes& shapes, Value loop) {
  if (function[loop].op != Op::Loop || !shapes.flow(loop).thins_out) return false;
  if (values_within(function, loop).size() > kMaxTailSize) return false;
  bool gathers = false, leaves_on_data = false;
  for (const Value value : values_within(function, loop)) {
    const Inst& inst = function[value];
    const bool communicates = has(inst.op, kConvergent) || inst.op == Op::AtomicAt || (inst.flags & kVolatile) != 0;
    if (communicates || calls_routine(inst.op) || inst.op == Op::Loop) return false;
    if (inst.op == Op::LoadAt)
      gathers |= shapes[inst.base()].level == Level::Lane || shapes[inst.offset()].level == Level::Lane;
    if (inst.op == Op::If)
      leaves_on_data |= shapes.flow(value).has_divergent_exit && !shapes[inst.condition()].is_index;
  }
  return gathers && leaves_on_data;
}

class TailMaker : public Rewriter {
 public:
  TailMaker(const Function& source, Builder& builder, const Shapes& shapes, const Costs& costs)
      : Rewriter(source, builder), shapes_(shapes), costs_(costs) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op == Op::Repeat && inst.target() == source_loop_) return repeat_copy(inst);
    if (inst.op == Op::GangLane && first_lane_) return bind(value, first_lane_);
    if (!wants_scalar_tail(in, shapes_, value)) return copy(value);

    source_loop_ = value;
    bind(value, b.begin_block());
    finish_lane_by_lane(run_while_dense().to_vector());
    bind(inst.results, b.end());
  }

  void repeat_copy(const Inst& repeat) {
    const Args own = map(repeat.args);
    std::vector<Value> next(own.begin(), own.end());
    if (next_trip_) next.push_back(next_trip_);
    b.repeat(copied_loop_, next);
  }

  // Returns the params of the trip that comes next.
  ValueRange run_while_dense() {
    const Args own = map(in[source_loop_].args);
    std::vector<Value> initial(own.begin(), own.end());
    initial.push_back(b.word(1));
    copied_loop_ = b.begin_loop(initial, in[source_loop_].flags);
    ValueRange params = b.function().params(copied_loop_);
    const Value trip = params[params.size() - 1];
    --params.count;

    b.begin_if(b.alu(Op::Ieq, {b.alu(Op::Umod, {trip, b.word(costs_.scalar_tail_interval)}), b.word(0)}));
    b.emit(Op::Cold, Type::Void);
    b.exit_if(b.emit(Op::GangFew, Type::Bool, {}, costs_.scalar_tail_lanes), copied_loop_, params.to_vector());
    b.end();
    next_trip_ = b.alu(Op::Iadd, {trip, b.word(1)});
    copy_body(params);
    next_trip_ = {};
    return b.end();
  }

  void finish_lane_by_lane(std::vector<Value> params) {
    const Value lanes = b.begin_loop();
    const Value lane = b.emit(Op::GangLane, Type::I32);
    first_lane_ = in_first_lane(lane);
    b.begin_if(b.alu(Op::Ieq, {lane, first_lane_}));

    const std::vector<std::pair<Value, Value>> vectors = varying_invariants();
    for (const auto& [value, vector] : vectors) bind(value, in_first_lane(vector));
    for (Value& param : params) param = in_first_lane(param);
    copied_loop_ = b.begin_loop(params, in[source_loop_].flags);
    copy_body(b.function().params(copied_loop_));
    b.end();
    for (const auto& [value, vector] : vectors) bind(value, vector);

    b.end();
    b.repeat(lanes);
    b.end();
    first_lane_ = {};
  }

  void copy_body(ValueRange params) {
    bind(in.params(source_loop_), params);
    rewrite_region(in[source_loop_].body());
  }

  // What the loop uses from outside, and what stands for each.
  std::vector<std::pair<Value, Value>> varying_invariants() {
    std::vector<std::pair<Value, Value>> found;
    for (const Value value : values_within(in, source_loop_))
      for (const Value arg : in[value].args)
        if (arg < source_loop_ && !shapes_[arg].is_uniform()) found.emplace_back(arg, map(arg));
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  Value in_first_lane(Value value) { return b.emit(Op::GangFirst, b.type(value), {value}); }

  const Shapes& shapes_;
  const Costs& costs_;
  Value source_loop_;
  Value copied_loop_;
  Value next_trip_;   // in the vector copy
  Value first_lane_;  // in the scalar copy
};

}  // namespace

void add_scalar_tails(Module& module, GangPlan& plan) {
  const Function& function = module.main();
  const Shapes& shapes = plan.shapes(module);
  for (const Value value : function.values()) {
    if (!wants_scalar_tail(function, shapes, value)) continue;
    opt::rebuild<TailMaker>(module.main(), {}, shapes, plan.target.costs);
    return plan.forget_shapes();
  }
}

}  // namespace weft::simd

// Divergence analysis (Coutinho et al., "Divergence Analysis and Optimizations", PACT 2011), on the lattice of
// shape_algebra.h. It is an optimistic data-flow analysis: everything starts uniform, and the function is walked until
// nothing changes. Structured control flow gives sync dependence directly: a jump is divergent when it crosses a
// construct at which invocations reconverge.
//
//   %n = loop ^0 (%k = 0) {          %k   uniform: the invocations still in the loop are all on one trip
//     if (uge %k, %id) {             if   reconverges, and has a divergent exit
//       exit ^0 %k                   loop reconverges, and blends its results
//     }                              %n   varying: invocations leave on different trips
//     repeat ^0 (iadd %k, 1)         loop thins out
//   }
#include "simd/analysis/shapes.h"

#include <algorithm>
#include <array>

#include "opt/structure.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// Widening: what is still changing after so many walks gives up its known bits, and then its shape.
constexpr u32 kRoundsForBits = 2;
constexpr u32 kRoundsForShapes = 12;

}  // namespace

Shapes Shapes::of_gang(const Function& function, u32 gang_size, u32 lanes, u32 subgroup_size) {
  const Level level = subgroup_size >= gang_size ? Level::Gang : subgroup_size >= lanes ? Level::Vector : Level::Lane;
  return {function, gang_size, lanes, level, View::Gang};
}

Shapes Shapes::of_workgroup(const Function& function) { return {function, 1, 1, Level::Lane, View::Workgroup}; }

Shapes::Shapes(const Function& function, u32 gang_size, u32 lanes, Level subgroup_level, View view)
    : ShapeAlgebra(gang_size, lanes),
      function_(&function),
      subgroup_level_(subgroup_level),
      view_(view),
      shapes_(function.size()),
      flows_(function.size()),
      is_merged_(function.size()),
      repeat_counts_(function.region_count()),
      first_divergent_exits_(function.region_count()) {
  for (u32 region = 0; region < function.region_count(); ++region)
    if (const Value last = function[Region(region)].last; last && function[last].op == Op::Repeat)
      ++repeat_counts_[function[function[last].target()].body()];
  do {
    has_changed_ = false;
    for (const Value value : function.values()) visit(value);
    ++round_;
  } while (has_changed_);
}

void Shapes::visit(Value value) {
  const Inst& inst = (*function_)[value];
  switch (inst.op) {
    case Op::Param:
    case Op::Result:
    case Op::Block:
    case Op::Unreachable:
    case Op::GangAll:
    case Op::GangFew:
    case Op::GangFirst: return;
    case Op::If: flows_[value].reconverges |= !shapes_[inst.condition()].is_uniform(); return;
    case Op::Loop: return merge_into(function_->params(value), inst.args, false);
    case Op::Exit:
    case Op::Repeat: return visit_jump(value);
    case Op::CallRoutine:
    case Op::CallPure:
      for (const Value result : inst.results) shapes_[result] = Shape::of_data();
      [[fallthrough]];
    default: shapes_[value] = of_instruction(inst);
  }
}

Shape Shapes::of_instruction(const Inst& inst) {
  if (has(inst.op, kAlu) || inst.op == Op::InRange) {
    std::array<Shape, 4> operands;
    for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = shapes_[inst.args[i]];
    return of_op(inst.op, function_->source_type(inst.args), inst.type, std::span(operands).first(inst.args.size()));
  }
  if (inst.op == Op::Const) return of_constant(inst.type, inst.imm);
  if (inst.op == Op::GangLane || inst.op == Op::LocalIndex)
    return view_ == View::Workgroup ? Shape{.level = Level::Lane} : of_lane_number(inst.op == Op::GangLane);
  // Gangs run one after another, and another thread may write in between.
  if (inst.op == Op::LoadAt && view_ == View::Workgroup && inst.as<Access>().is_coherent != 0) return Shape::of_data();

  Level level = Level::Gang;
  if (info(inst.op).spread == Spread::Subgroup || (inst.op == Op::Reduce && inst.as<Reduction>().cluster == 0)) {
    level = subgroup_level_;
  } else if (inst.op == Op::Shuffle && shapes_[inst.index()].is_uniform()) {
    level = subgroup_level_;
  } else if (info(inst.op).spread == Spread::None) {
    level = Level::Lane;
  } else {
    for (const Value arg : inst.args) level = std::max(level, scalar_level(shapes_[arg]));
  }
  return level == Level::Lane ? Shape::of_data() : Shape{.level = level};
}

bool Shapes::follows_divergent_exit(Value value) const {
  return first_divergent_exits_[(*function_)[value].region] < value;
}

bool Shapes::is_converged(Value value) const {
  const Function& function = *function_;
  for (; value != Function::kBlock; value = opt::parent_of(function, value)) {
    const Value parent = opt::parent_of(function, value);
    const bool is_divergent_arm = function[parent].op == Op::If && !shapes_[function[parent].condition()].is_uniform();
    if (is_divergent_arm || flows_[parent].thins_out || follows_divergent_exit(value)) return false;
  }
  return true;
}

void Shapes::visit_jump(Value jump) {
  const Function& function = *function_;
  const Inst& inst = function[jump];
  const Value target = inst.target();
  bool is_divergent = false, leaves_loop = false, has_lost_lanes = follows_divergent_exit(jump);
  for (Value crossed = opt::parent_of(function, jump); crossed != target; crossed = opt::parent_of(function, crossed)) {
    is_divergent |= flows_[crossed].reconverges;
    leaves_loop |= function[crossed].op == Op::Loop;
    has_lost_lanes |= flows_[crossed].thins_out || follows_divergent_exit(crossed);
    if (!is_divergent) continue;
    raise(flows_[crossed].has_divergent_exit, true);
    Value& first = first_divergent_exits_[function[crossed].region];
    first = std::min(first, crossed);
  }

  // Values need blending unless all invocations that pass them do so at one place and one time.
  Flow& flow = flows_[target];
  raise(flow.reconverges, is_divergent);
  if (inst.op == Op::Repeat) {
    const bool has_other_repeats = repeat_counts_[function[target].body()] > 1;
    raise(flow.reconverges_at_latch, is_divergent);
    raise(flow.thins_out, is_divergent || has_lost_lanes);
    raise(flow.blends_params, flow.reconverges_at_latch && (has_other_repeats || leaves_loop));
    merge_into(function.params(target), inst.args, flow.blends_params);
  } else {
    const bool is_one_time = function[target].exit_count == 1 && !leaves_loop && function[target].op != Op::Loop;
    raise(flow.blends_results, flow.reconverges && !is_one_time);
    merge_into(function[target].results, inst.args, flow.blends_results);
  }
}

void Shapes::raise(bool& flag, bool value) {
  has_changed_ |= value && !flag;
  flag |= value;
}

void Shapes::merge_into(ValueRange receivers, std::span<const Value> values, bool blends) {
  for (u32 i = 0; i < receivers.size(); ++i) {
    const Value receiver = receivers[i];
    Shape& old = shapes_[receiver];
    const bool is_first = std::exchange(is_merged_[receiver], 1) == 0;
    Shape merged = is_first ? shapes_[values[i]] : either(old, shapes_[values[i]]);
    if (blends) merged = either(merged, {.level = Level::Lane});
    if (is_first || merged == old) {
      old = merged;
      continue;
    }
    if (round_ >= kRoundsForBits && merged.level == old.level) merged.known_bits = merged.residue = 0;
    old = merged;
    // A result is read after all that feeds it, so only a param calls for another walk.
    if ((*function_)[receiver].op != Op::Param) continue;
    has_changed_ = true;
    if (round_ >= kRoundsForShapes)
      for (const Value param : receivers) shapes_[param] = Shape::of_data();
  }
}

}  // namespace weft::simd

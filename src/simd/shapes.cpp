// Starts from the hope that everything is uniform, and walks the function until nothing changes.
#include "simd/shapes.h"

#include <algorithm>
#include <bit>

#include "opt/structure.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// What is still changing after so many walks gives up its known bits, and then its shape.
constexpr u32 kRoundsForBits = 2;
constexpr u32 kRoundsForShapes = 12;

constexpr u8 kRoundBits = 16;

}  // namespace

Shapes Shapes::of_gang(const Function& function, u32 gang_size, u32 lanes, u32 subgroup_size) {
  const Level level = subgroup_size >= gang_size ? Level::Gang : subgroup_size >= lanes ? Level::Vector : Level::Lane;
  return {function, gang_size, lanes, level, View::Gang};
}

Shapes Shapes::of_workgroup(const Function& function) { return {function, 1, 1, Level::Lane, View::Workgroup}; }

Shapes Shapes::hoped_for() const { return {*function_, gang_size_, lanes_, subgroup_level_, View::Hopeful}; }

Shapes::Shapes(const Function& function, u32 gang_size, u32 lanes, Level subgroup_level, View view)
    : ShapeAlgebra(gang_size, lanes),
      function_(&function),
      subgroup_level_(subgroup_level),
      view_(view),
      shapes_(function.size()),
      flows_(function.size()),
      is_merged_(function.size()),
      repeat_counts_(function.size()) {
  for (const Value value : function.values())
    if (function[value].op == Op::Repeat) ++repeat_counts_[function[value].target()];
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
    case Op::Unreachable: return;
    case Op::If: flows_[value].parks |= !shapes_[inst.args[0]].is_uniform(); return;
    case Op::Loop: return merge_into(function_->params(value), inst.args, false);
    case Op::Exit:
    case Op::Repeat: return visit_jump(value);
    default: shapes_[value] = of_instruction(inst);
  }
}

Shape Shapes::of_instruction(const Inst& inst) {
  if (has(inst.op, kAlu) || inst.op == Op::InRange) {
    std::array<Shape, 4> operands;
    for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = shapes_[inst.args[i]];
    const auto used = std::span(operands).first(inst.args.size());
    if (view_ == View::Hopeful)
      if (const auto shape = hope_for(inst, used)) return *shape;
    return of_op(inst.op, function_->type(inst.args[0]), inst.type, used);
  }
  if (inst.op == Op::Const) return of_constant(inst.type, inst.imm);
  if (inst.op == Op::GangLane || inst.op == Op::LocalIndex)
    return view_ == View::Workgroup ? Shape{.level = Level::Lane} : of_lane_number(inst.op == Op::GangLane);
  // Gangs run one after another, and another thread may write in between.
  if (inst.op == Op::LoadAt && view_ == View::Workgroup && inst.as<Access>().is_coherent != 0) return Shape::of_data();

  Level level = Level::Gang;
  if (info(inst.op).spread == Spread::Subgroup || (inst.op == Op::Reduce && inst.as<Reduction>().cluster == 0)) {
    level = subgroup_level_;
  } else if (inst.op == Op::Shuffle && shapes_[inst.args[1]].is_uniform()) {
    level = subgroup_level_;
  } else if (info(inst.op).spread == Spread::None) {
    level = Level::Lane;
  } else {
    for (const Value arg : inst.args)
      level = std::max(level, shapes_[arg].is_scalar() ? shapes_[arg].level : Level::Lane);
  }
  if (level == Level::Lane) return Shape::of_data();
  const bool is_round = view_ == View::Hopeful && inst.op == Op::LoadAt && inst.type == Type::I32;
  return {.level = level, .known_bits = is_round ? kRoundBits : u8{0}};
}

std::optional<Shape> Shapes::hope_for(const Inst& inst, std::span<const Shape> operands) {
  const Shape &x = operands.front(), &y = operands.back();
  const auto with = [&](Op op, u32 constant) {
    return of_op(op, inst.type, inst.type, std::array{x, of_constant(inst.type, constant)});
  };
  const bool is_by_power = y.is_uniform() && y.is_known() && std::has_single_bit(y.residue);
  switch (inst.op) {
    case Op::Imin:
    case Op::Imax:
    case Op::Umin:
    case Op::Umax: return x.is_scalar() == y.is_scalar() ? std::nullopt : std::optional(x.is_scalar() ? y : x);
    case Op::Idiv: return is_by_power ? std::optional(with(Op::Ushr, std::countr_zero(y.residue))) : std::nullopt;
    case Op::Irem:
    case Op::Imod: return is_by_power ? std::optional(with(Op::Iand, y.residue - 1)) : std::nullopt;
    default: return std::nullopt;
  }
}

void Shapes::visit_jump(Value jump) {
  const Function& function = *function_;
  const Inst& inst = function[jump];
  const Value target = inst.target();
  bool is_masked = false, leaves_loop = false;
  for (Value crossed = opt::parent_of(function, jump); crossed != target; crossed = opt::parent_of(function, crossed)) {
    is_masked |= flows_[crossed].parks;
    leaves_loop |= function[crossed].op == Op::Loop;
    raise(flows_[crossed].loses_lanes, is_masked);
  }

  // Values need blending unless all invocations that pass them do so at one place and one time.
  Flow& flow = flows_[target];
  raise(flow.parks, is_masked);
  if (inst.op == Op::Repeat) {
    raise(flow.parks_repeats, is_masked);
    raise(flow.blends_params, flow.parks_repeats && (repeat_counts_[target] > 1 || leaves_loop));
    merge_into(function.params(target), inst.args, flow.blends_params);
  } else {
    const bool is_one_time = function[target].exit_count == 1 && !leaves_loop && function[target].op != Op::Loop;
    raise(flow.blends_results, flow.parks && !is_one_time);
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
    if (blends) merged = either(merged, {.level = Level::Lane, .likely_stride = 0});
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

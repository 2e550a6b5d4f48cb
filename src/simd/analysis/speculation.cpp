// Stride speculation, as in LLVM's loop vectoriser ("symbolic stride versioning" in LoopAccessAnalysis): the shape
// analysis is run again on the words that come from ids, with optimistic rules wherever the proof gave up.
//
//   %x = imin %id, %last       proved: varying     predicted: 0 1 2 3 ...     supposing that the clamp does not bite
//   %q = ushr (%n + %id), 2    proved: varying     predicted: 0 0 0 0 1 ...   supposing that %n is round
//   %c = umod %id, %width      proved: varying     predicted: 0 1 2 3 ...     supposing that no row ends here
#include "simd/analysis/speculation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u8 kRoundNumberBits = 16;   // how many low bits of a loaded size are taken to be zeros
constexpr u32 kPredictionRounds = 3;  // a prediction need not reach a fixed point

}  // namespace

std::optional<Prediction> Speculation::of(Value value) {
  assert(shapes_[value].level == Level::Lane);
  if (!is_predicted(value)) return std::nullopt;
  if (!algebra_) analyse();
  return predictions_[value].shape.level == Level::Lane ? std::nullopt : std::optional(predictions_[value]);
}

Steps Speculation::steps(const Prediction& prediction) const {
  const Steps& from_base = algebra_->steps(prediction.shape);
  Steps rebased{};
  for (u32 lane = 0; lane < shapes_.gang_size(); ++lane)
    rebased[lane] = static_cast<i32>(static_cast<u32>(from_base[lane]) - from_base[lane - lane % shapes_.lanes()]);
  return rebased;
}

std::optional<u32> Speculation::spacing(Value value) {
  if (shapes_[value].level != Level::Lane) return std::abs(i64{shapes_.steps(shapes_[value])[1]});
  const std::optional<Prediction> prediction = of(value);
  if (!prediction || prediction->assumption == Assumption::UnitPitch) return std::nullopt;
  const std::optional<i32> step = stride(*prediction);
  return step ? std::optional<u32>(std::abs(i64{*step})) : std::nullopt;
}

bool Speculation::is_predicted(Value value) const {
  return function_.type(value) == Type::I32 && shapes_[value].is_index;
}

void Speculation::analyse() {
  algebra_.emplace(static_cast<const ShapeAlgebra&>(shapes_));
  predictions_.reserve(function_.size());
  for (const Value value : function_.values()) predictions_.add({shapes_[value]});
  is_merged_ = Table<Value, u8>(function_.size());
  has_changed_ = true;
  for (u32 round = 0; round < kPredictionRounds && std::exchange(has_changed_, false); ++round)
    for (const Value value : function_.values()) visit(value);
}

void Speculation::visit(Value value) {
  const Inst& inst = function_[value];
  if (inst.op == Op::Loop || is_jump(inst.op)) return merge_into(function_.receivers(value), inst.args);
  if (!is_predicted(value)) return;
  if (has(inst.op, kAlu)) predictions_[value] = of_op(inst);
  Shape& shape = predictions_[value].shape;
  if (inst.op == Op::LoadAt) shape.known_bits = kRoundNumberBits;
  // The product of two round numbers is not zero.
  if (shape.is_constant() && !shapes_[value].is_known())
    shape = {.level = shape.level, .known_bits = kRoundNumberBits, .residue = shape.residue % (1U << kRoundNumberBits)};
}

// Lanes that arrive by different ways are supposed not to, so nothing is blended.
void Speculation::merge_into(ValueRange receivers, std::span<const Value> values) {
  for (u32 i = 0; i < receivers.size(); ++i) {
    if (!is_predicted(receivers[i])) continue;
    Prediction& old = predictions_[receivers[i]];
    const bool is_first = std::exchange(is_merged_[receivers[i]], 1) == 0;
    const Prediction merged = is_first ? predictions_[values[i]] : either(old, predictions_[values[i]]);
    has_changed_ |= !is_first && merged.shape != old.shape && function_[receivers[i]].op == Op::Param;
    old = merged;
  }
}

Prediction Speculation::either(const Prediction& a, const Prediction& b) {
  const Prediction merged{algebra_->either(a.shape, b.shape), std::max(a.assumption, b.assumption)};
  const std::optional<i32> first = stride(a), second = stride(b);
  if (merged.shape.level != Level::Lane || !first || !second) return merged;
  return {algebra_->of_stride(*first != 0 ? *first : *second), std::max(merged.assumption, Assumption::NoWrap)};
}

Prediction Speculation::of_op(const Inst& inst) {
  if (inst.op == Op::Bcsel) {
    Prediction selected = either(predictions_[inst.if_true()], predictions_[inst.if_false()]);
    if (!shapes_[inst.condition()].is_scalar()) selected.assumption = std::max(selected.assumption, Assumption::NoWrap);
    return selected;
  }
  std::array<Shape, 4> storage;
  const std::span<Shape> operands = std::span(storage).first(inst.args.size());
  Assumption assumption = Assumption::Interior;
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = predictions_[inst.args[i]].shape;
    assumption = std::max(assumption, predictions_[inst.args[i]].assumption);
  }
  if (const std::optional<Shape> shape = in_interior(inst, operands)) return {*shape, assumption};

  const std::optional<i32> step = stride_without_wrap(inst.op, operands.front(), operands.back());
  if (!step) return {{.level = Level::Lane}, assumption};
  const bool scales = (inst.op == Op::Imul || inst.op == Op::Ishl) && !operands.back().is_constant() && *step != 0;
  return {algebra_->of_stride(*step), std::max(assumption, scales ? Assumption::UnitPitch : Assumption::NoWrap)};
}

std::optional<Shape> Speculation::in_interior(const Inst& inst, std::span<const Shape> operands) {
  const Shape &x = operands.front(), &y = operands.back();
  const auto apply = [&](Op op, std::span<const Shape> to) {
    const Shape shape = algebra_->of_op(op, function_.source_type(inst.args), inst.type, to);
    return shape.level == Level::Lane ? std::nullopt : std::optional(shape);
  };
  const auto with = [&](Op op, u32 constant) { return apply(op, std::array{x, Shape::of_word(constant)}); };
  const bool is_by_power = y.is_constant() && std::has_single_bit(y.residue);
  const bool has_one_scalar = x.is_scalar() != y.is_scalar();
  switch (inst.op) {
    case Op::Imin:
    case Op::Imax:
    case Op::Umin:
    case Op::Umax:
      if (has_one_scalar) return x.is_scalar() ? y : x;
      break;
    case Op::Idiv:
      if (is_by_power) return with(Op::Ushr, std::countr_zero(y.residue));
      break;
    case Op::Irem:
    case Op::Imod:
      if (is_by_power) return with(Op::Iand, y.residue - 1);
      break;
    case Op::Iand:
      // A loaded mask is no round number.
      if (has_one_scalar && !(x.is_scalar() ? x : y).is_known()) return std::nullopt;
      break;
    default: break;
  }
  return apply(inst.op, operands);
}

std::optional<i32> Speculation::stride_without_wrap(Op op, const Shape& first, const Shape& second) const {
  const std::optional<i32> first_stride = algebra_->stride(first), second_stride = algebra_->stride(second);
  if (!first_stride || !second_stride) return std::nullopt;
  const auto x = static_cast<u32>(*first_stride), y = static_cast<u32>(*second_stride);
  const u32 lanes = shapes_.lanes(), shift = second.residue % 32;
  switch (op) {
    case Op::Iadd:
    case Op::Ior: return x + y;
    case Op::Isub: return x - y;
    case Op::Ineg: return -x;
    case Op::Imul: return second.is_constant() ? x * second.residue : x + y;
    case Op::Ishl: return second.is_constant() ? x << shift : x;
    case Op::Ishr:
    case Op::Ushr:
      if (!second.is_constant() || u64{x} * lanes >> shift <= 1) return 0;
      return x % (1U << shift) == 0 ? std::optional<i32>(x >> shift) : std::nullopt;
    case Op::UmulHigh: return 0;
    case Op::Udiv:
    case Op::Idiv: return second.is_constant() && second.residue < 2 * x * lanes ? std::nullopt : std::optional(0);
    case Op::Iand:
    case Op::Umod:
    case Op::Irem:
    case Op::Imod:
      if (second.is_constant() && second.residue < x * (lanes - 1)) return std::nullopt;
      [[fallthrough]];
    case Op::Imin:
    case Op::Imax:
    case Op::Umin:
    case Op::Umax: return x != 0 ? x : y;
    default: return x == 0 && y == 0 ? std::optional(0) : std::nullopt;
  }
}

}  // namespace weft::simd

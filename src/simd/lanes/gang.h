// The state of the vectoriser: what stands for each source value, and which lanes are on.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "ir/builder.h"
#include "simd/analysis/shapes.h"

namespace weft::simd {

/// A value for each vector of the gang.
using Parts = std::array<ir::Value, kMaxGang / 4>;

/// In ops. A larger condition is made once, as a mask, which keeps the work on conditions linear.
inline constexpr u32 kMaxConditionSize = 24;

class Gang {
 public:
  Gang(const ir::Function& source, const Shapes& all_shapes, const Target& cpu, ir::Builder& builder);

  const ir::Function& in;
  const Shapes& shapes;
  const Target& target;
  ir::Builder& b;
  const u32 size;
  const u32 part_count;

  /// Code runs only while some lane of the gang is on, so uniform accesses need no mask.
  Parts mask;
  bool is_all_on() const;

  /// `parts` are vectors at Level::Lane, and otherwise bases: one for the gang, or one for each vector.
  void define(ir::Value value, const Parts& parts);
  /// The parts that `value` has when it is taken to have a less exact shape.
  Parts parts_as(ir::Value value, const Shape& shape);
  u32 count_of_parts(const Shape& shape) const { return shape.level == Level::Gang ? 1 : part_count; }
  /// The value in a vector's first lane, as a scalar. Not at Level::Lane.
  ir::Value base(ir::Value value, u32 part = 0);
  /// The value in all of a vector's lanes, which may be a scalar.
  ir::Value lanes(ir::Value value, u32 part);
  Parts lanes(ir::Value value) {
    return each([&](u32 part) { return lanes(value, part); });
  }
  /// A vector's steps from the base that parts_as() gives.
  std::span<const i32> steps(const Shape& shape, u32 part) const {
    return std::span(shapes.steps(shape)).subspan(part * target.lanes, target.lanes);
  }

  /// Makes and defines an op that has one result and no effect, and needs no other invocation.
  void compute(ir::Value value);

  template <class Make>
  Parts each(Make make) const {
    Parts parts;
    for (u32 part = 0; part < part_count; ++part) parts[part] = make(part);
    return parts;
  }
  Parts all_parts(ir::Value value) const {
    return each([&](u32) { return value; });
  }

  // Logic that folds constants, so that an all-on mask leaves no trace.
  ir::Value both(ir::Value x, ir::Value y);
  ir::Value either(ir::Value x, ir::Value y);
  ir::Value negate(ir::Value x);
  ir::Value is_any(ir::Value condition);
  ir::Value is_any(const Parts& conditions);
  ir::Value is_all(const Parts& conditions);
  bool is_true(ir::Value condition) const { return b.function().is_constant(condition, 1); }

  ir::Value plus(ir::Value x, i64 constant);
  ir::Value with(ir::Op op, ir::Value x, u64 constant) { return b.alu(op, {x, b.word(constant)}); }
  ir::Value bitcast(ir::Type type, ir::Value x) { return b.type(x) == type ? x : b.alu(ir::Op::Bitcast, type, {x}); }
  ir::Value constant_vector(std::span<const i32> lanes, ir::Type type = ir::Type::I32);
  template <class OfLane>
  ir::Value make_vector(OfLane of_lane, ir::Type type = ir::Type::I32) {
    Steps lanes;
    for (u32 lane = 0; lane < target.lanes; ++lane) lanes[lane] = static_cast<i32>(of_lane(lane));
    return constant_vector(std::span(lanes).first(target.lanes), type);
  }
  ir::Value lane_numbers() {
    return make_vector([](u32 lane) { return lane; });
  }
  ir::Value mask_bits(ir::Value condition);
  ir::Value first_bit(ir::Value bits) { return b.emit(ir::Op::FirstBit, ir::Type::I32, {bits}); }
  ir::Value without_first_bit(ir::Value bits) { return b.alu(ir::Op::Iand, {bits, plus(bits, -1)}); }
  ir::Value in_first_active_lane(const Parts& values);
  ir::Value extract(ir::Value vector, ir::Value lane);
  ir::Value permute(ir::Value vector, ir::Value lanes);
  void mark_cold() { b.emit(ir::Op::Cold, ir::Type::Void); }

 private:
  ir::Value stored(ir::Value value, u32 part);
  ir::Value operand(ir::Value user, size_t i, u32 part);
  ir::Value with_constant_last(const ir::Inst& inst);
  bool defer(ir::Value value);

  std::vector<ir::Value> values_;        // part_count for each source value
  Table<ir::Value, u8> deferred_sizes_;  // of the conditions that are made at each use
  Table<StepsId, Parts> step_vectors_;
};

/// A scalar that is true only if `condition` is `wanted` in every active lane. It may say no when unsure.
ir::Value is_surely(Gang& gang, ir::Value condition, bool wanted);
/// The same, for several conditions that should all be true. Bounds tests on neighbouring offsets merge.
ir::Value are_surely_true(Gang& gang, std::span<const ir::Value> conditions);

/// A quotient or remainder of words, for a target that cannot divide vectors of them.
ir::Value emit_division(ir::Builder& b, ir::Op op, ir::Value dividend, ir::Value divisor);

}  // namespace weft::simd

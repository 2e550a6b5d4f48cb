// Random expressions on lanes: whatever a shape claims must be true of the numbers.
#include <gtest/gtest.h>

#include <random>

#include "ir/evaluate.h"
#include "simd/analysis/shape_algebra.h"

namespace weft::simd {
namespace {

using ir::Op;
using ir::Type;

constexpr u32 kLanes = 8, kGang = 32;

struct Sample {
  Shape shape;
  std::array<u32, kGang> lanes;
};

testing::AssertionResult is_true_of_lanes(const ShapeAlgebra& algebra, const Sample& sample) {
  const Shape& shape = sample.shape;
  for (u32 lane = 0; lane < kGang && shape.level != Level::Lane; ++lane) {
    const u32 base = sample.lanes[shape.level == Level::Gang ? 0 : lane - lane % kLanes];
    if (sample.lanes[lane] != base + algebra.steps(shape)[lane]) return testing::AssertionFailure() << "step " << lane;
    if (base % (u64{1} << shape.known_bits) != shape.residue) return testing::AssertionFailure() << "residue " << lane;
  }
  return testing::AssertionSuccess();
}

Sample uniform(Shape shape, u32 value) {
  Sample sample{shape};
  sample.lanes.fill(value);
  return sample;
}

Sample apply(ShapeAlgebra& algebra, Op op, const Sample& x, const Sample& y) {
  const Type result = info(op).result() == 'b' ? Type::Bool : Type::I32;
  Sample sample{algebra.of_op(op, Type::I32, result, std::array{x.shape, y.shape})};
  for (u32 lane = 0; lane < kGang; ++lane)
    sample.lanes[lane] = static_cast<u32>(ir::evaluate(op, Type::I32, result, {x.lanes[lane], y.lanes[lane]}));
  return sample;
}

Sample gang_lane(ShapeAlgebra& algebra) {
  Sample sample{algebra.of_lane_number(true)};
  for (u32 lane = 0; lane < kGang; ++lane) sample.lanes[lane] = lane;
  return sample;
}

TEST(Shape, ClaimsHoldForRandomExpressions) {
  constexpr Op kOps[] = {Op::Iadd, Op::Iadd, Op::Isub, Op::Imul, Op::Ishl, Op::Ushr, Op::Ishr, Op::Iand,
                         Op::Ior,  Op::Ixor, Op::Udiv, Op::Umod, Op::Umin, Op::Ult,  Op::Ige};
  constexpr u32 kConstants[] = {0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 100, 0x80000000, ~7U, ~0U};
  std::mt19937 random(1);
  u32 patterned = 0;
  for (u32 trial = 0; trial < 2000; ++trial) {
    ShapeAlgebra algebra(kGang, kLanes);
    // Bases at the very ends of the range find the claims that forget wrap-around.
    const u32 near_edge = (random() % 2 << 31) - static_cast<u32>(random() % 64);
    std::vector<Sample> pool{gang_lane(algebra), uniform({}, random()), uniform({}, near_edge),
                             uniform({.known_bits = 5}, near_edge & ~31U)};
    pool.push_back(apply(algebra, Op::Iadd, pool[0], pool[3]));
    for (u32 step = 0; step < 12; ++step) {
      const Op op = kOps[random() % std::size(kOps)];
      const u32 constant = kConstants[random() % std::size(kConstants)];
      const Sample y = random() % 3 == 0 ? pool[random() % pool.size()]
                                         : uniform(algebra.of_constant(Type::I32, constant), constant);
      Sample made = apply(algebra, op, pool[random() % pool.size()], y);
      ASSERT_TRUE(is_true_of_lanes(algebra, made)) << "trial " << trial << ", " << name_of(op);
      if (info(op).result() == 'b') continue;
      patterned += made.shape.level != Level::Lane && !made.shape.is_scalar();
      made.shape = random() % 4 == 0 ? algebra.either(made.shape, pool[random() % pool.size()].shape) : made.shape;
      ASSERT_TRUE(is_true_of_lanes(algebra, made)) << "trial " << trial << ", merging after " << name_of(op);
      pool.push_back(made);
    }
  }
  EXPECT_GT(patterned, 2000U);
}

TEST(Shape, SurvivesRowsAndColumns) {
  ShapeAlgebra algebra(kGang, kLanes);
  const auto constant = [&](u32 value) { return uniform(algebra.of_constant(Type::I32, value), value); };
  const Sample index = apply(algebra, Op::Iadd, gang_lane(algebra), uniform({.known_bits = 5}, 96));
  for (const u32 width : {16U, 24U}) {
    const Sample column = apply(algebra, Op::Umod, index, constant(width));
    const Sample row = apply(algebra, Op::Udiv, index, constant(width));
    const Sample offset = apply(algebra, Op::Iadd, apply(algebra, Op::Imul, row, uniform({}, 1000)), column);
    EXPECT_EQ(offset.shape.level, Level::Vector) << width;
    EXPECT_EQ(algebra.stride(offset.shape), 1) << width;
  }
}

}  // namespace
}  // namespace weft::simd

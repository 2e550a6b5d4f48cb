// The float built-ins: within Vulkan's bounds on a sample, and exact where people count on it.
#include "measure/accuracy.h"

#include <gtest/gtest.h>

#include <bit>
#include <limits>
#include <numbers>

#include "measure/op_kernel.h"

namespace weft::measure {
namespace {

using ir::Op;
using ir::Type;

constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kPi = std::numbers::pi_v<float>;

std::vector<float> compute(Op op, std::vector<float> xs, std::vector<float> ys = {}) {
  const size_t count = xs.size(), padded = (count / OpKernel::kGroupSize + 1) * OpKernel::kGroupSize;
  std::vector<float> results(padded);
  xs.resize(padded);
  ys.resize(padded);
  OpKernel({op, Type::F32, std::vector(info(op).operands().size(), Type::F32)}, sizeof(float))
      .run<float>(std::array{xs.data(), ys.data()}, results);
  results.resize(count);
  return results;
}

bool is_same(float a, float b) {
  return std::bit_cast<u32>(a) == std::bit_cast<u32>(b) || (std::isnan(a) && std::isnan(b));
}

TEST(Accuracy, IsWithinVulkansBounds) {
  for (const Bound& bound : bounds()) {
    for (const Type type : {Type::F32, Type::F16}) {
      const Accuracy worst = measure_sample(bound, type, 16384);
      EXPECT_GT(worst.error, 0) << bound.name;
      EXPECT_LE(worst.share, 1) << bound.name << " " << name_of(type);
      // Much of Vulkan's allowance is far more than shaders expect to be used.
      if (type == Type::F32 && bound.op != Op::Fpow) {
        EXPECT_LE(worst.error, bound.is_absolute ? 2.5e-7 : 8) << bound.name << " at " << worst.x;
      }
    }
  }
}

TEST(Accuracy, SeesAWrongFunction) {
  Bound exp2_as_exp =
      *std::find_if(bounds().begin(), bounds().end(), [](const Bound& bound) { return bound.op == Op::Fexp; });
  exp2_as_exp.op = Op::Fexp2;
  EXPECT_GT(measure_sample(exp2_as_exp, Type::F32, 1).share, 1);
}

TEST(Accuracy, SpecialValuesAreThoseOfC) {
  const std::vector<float> specials = {0.0F, -0.0F, 1, -1, kInfinity, -kInfinity, kNan};
  std::vector<float> xs, ys;
  for (const float x : specials)
    for (const float y : specials) xs.push_back(x), ys.push_back(y);
  for (const Bound& bound : bounds()) {
    const std::vector<float> results = compute(bound.op, xs, ys);
    for (size_t i = 0; i < xs.size(); ++i) {
      const auto expected = static_cast<float>(bound.reference(xs[i], ys[i]));
      if (std::abs(xs[i]) == 1 && std::isfinite(expected) && expected != std::trunc(expected)) continue;
      EXPECT_TRUE(is_same(results[i], expected)) << bound.name << "(" << xs[i] << ", " << ys[i] << ") = " << results[i];
    }
  }
}

TEST(Accuracy, PowersOfTwoAreExact) {
  std::vector<float> exponents, powers;
  for (int n = -149; n <= 127; ++n) exponents.push_back(n), powers.push_back(std::ldexp(1.0F, n));
  EXPECT_EQ(compute(Op::Fexp2, exponents), powers);
  EXPECT_EQ(compute(Op::Flog2, powers), exponents);
  EXPECT_EQ(compute(Op::Fpow, std::vector(exponents.size(), 2.0F), exponents), powers);
}

TEST(Accuracy, SmallPowersAndMultiplesAreExact) {
  EXPECT_EQ(compute(Op::Fpow, {3, -0.1F, 0.3F, -2, 16}, {2, 2, 1, 3, 0.5F}),
            std::vector<float>({9, 0.1F * 0.1F, 0.3F, -8, 4}));
  EXPECT_EQ(compute(Op::Fmod, {6, 289 * 55, -21, 49, -1}, {3, 289, 7, 49, 4}), std::vector<float>({0, 0, 0, 0, 3}));
  EXPECT_EQ(compute(Op::Fsin, {kPi / 2, -kPi / 2, 1e-20F}), std::vector<float>({1, -1, 1e-20F}));
  EXPECT_EQ(compute(Op::Fatan, {1})[0] * 4, kPi);
  EXPECT_EQ(compute(Op::Facos, {-1, 0}), std::vector<float>({kPi, kPi / 2}));
  EXPECT_EQ(compute(Op::Fcos, {kPi, 2 * kPi}), std::vector<float>({-1, 1}));
}

TEST(Accuracy, SinesAndTanhNeverPassOne) {
  std::vector<float> xs;
  for (int step = -10000; step < 10000; ++step) xs.push_back(std::bit_cast<float>(std::bit_cast<i32>(kPi / 2) + step));
  for (u32 bits = 0; bits < 0x7f800000; bits += 99991) xs.push_back(std::bit_cast<float>(bits));
  for (const Op op : {Op::Fsin, Op::Fcos, Op::Ftanh})
    for (const float result : compute(op, xs)) ASSERT_LE(std::abs(result), 1) << name_of(op);
}

TEST(Accuracy, QuantizingFlushesSubnormalHalves) {
  EXPECT_EQ(compute(Op::Fquantize2f16, {0x1p-15F, 0x1p-14F, 1 + 0x1p-11F, 65520}),
            std::vector<float>({0, 0x1p-14F, 1, kInfinity}));
}

}  // namespace
}  // namespace weft::measure

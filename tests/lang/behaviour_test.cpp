// What the language's constructs compute. The comparisons are in tests/api.
#include <gmock/gmock.h>

#include <cmath>

#include "weft/jit.h"

namespace weft::jit {
namespace {

using testing::ElementsAre;
using Lane = Varying<int>;

/// What `body` gives in each of eight lanes.
std::vector<int> in_lanes(const std::function<Lane(const Lane&)>& body) {
  std::vector<int> results(8);
  const Function<void(int*)> function([&](auto out) { out[lane_index()] = body(lane_index()); });
  function(results.data());
  return results;
}

TEST(Language, IntegerOperatorsFollowTheSignOfTheType) {
  EXPECT_THAT(in_lanes([](auto i) { return (i - 4) * 3 / 2; }), ElementsAre(-6, -4, -3, -1, 0, 1, 3, 4));
  EXPECT_THAT(in_lanes([](auto i) { return (i - 4) % 3; }), ElementsAre(-1, 0, -2, -1, 0, 1, 2, 0));
  EXPECT_THAT(in_lanes([](auto i) { return mod(i - 4, 3); }), ElementsAre(2, 0, 1, 2, 0, 1, 2, 0));
  EXPECT_THAT(in_lanes([](auto i) { return -(i + 8) >> 2; }), ElementsAre(-2, -3, -3, -3, -3, -4, -4, -4));
  const auto as_bytes = [](auto i) { return convert<int>((convert<std::uint8_t>(i - 4) >> 1) / 2); };
  EXPECT_THAT(in_lanes(as_bytes), ElementsAre(63, 63, 63, 63, 0, 0, 0, 0));
  EXPECT_THAT(in_lanes([](auto i) { return ((~i & 3) | 8) ^ 1; }), ElementsAre(10, 11, 8, 9, 10, 11, 8, 9));
}

TEST(Language, ConvertsAndReinterprets) {
  const auto saturated = [](auto i) { return convert<int>(convert<std::int8_t>(convert<float>(i - 4) * 50.3)); };
  EXPECT_THAT(in_lanes(saturated), ElementsAre(-128, -128, -100, -50, 0, 50, 100, 127));
  EXPECT_THAT(in_lanes([](auto i) { return bit_cast<int>(i > 5); }), ElementsAre(0, 0, 0, 0, 0, 0, -1, -1));
  EXPECT_THAT(in_lanes([](auto i) { return convert<int>(convert<bool>(i & 2)); }), ElementsAre(0, 0, 1, 1, 0, 0, 1, 1));
  EXPECT_EQ(in_lanes([](auto i) { return bit_cast<int>(convert<float>(i)); })[1], 0x3f800000);
}

TEST(Language, IntegerBuiltIns) {
  const Function<void(int, int*)> function([](auto x, auto out) {
    const Uniform<unsigned> u = convert<unsigned>(x);
    int at = 0;
    for (const Uniform<int>& result :
         {abs(x), sign(x), clamp(x, -5, 5), mul_high(x, 1 << 30), bit_count(x), find_lsb(x), find_msb(x), find_msb(u),
          bit_reverse(x), bitfield_extract(x, 2, 3), convert<int>(bitfield_extract(u, 2, 3)),
          bitfield_insert(x, 1, 0, 31), add_carry(x, 12), sub_borrow(12, x), convert<int>(min(u, 7))})
      out[at++] = result;
  });
  std::vector<int> out(15);
  function(-12, out.data());
  EXPECT_THAT(out, ElementsAre(12, -1, -5, -3, 29, 2, 3, 31, 0x2fffffff, -3, 5, INT32_MIN + 1, 1, 1, 7));
}

TEST(Language, FloatBuiltIns) {
  constexpr float kX = 0.75F;
  std::vector<double> expected;
  const Function<void(float, float*)> function([&](auto x, auto out) {
    const auto add = [&](const Uniform<float>& result, double value) {
      out[expected.size()] = result;
      expected.push_back(value);
    };
    add(floor(-x), -1), add(ceil(x), 1), add(trunc(-x), 0), add(round_even(x * 6), 4), add(fract(-x), 0.25);
    add(saturate(x * 2), 1), add(sqrt(x), std::sqrt(kX)), add(inverse_sqrt(x), 1 / std::sqrt(kX));
    add(fma(x, 2, 1), 2.5), add(ldexp(x, 3), 6), add(frexp_significand(x * 8), kX), add(mod(-x, 2), 1.25);
    add(convert<float>(frexp_exponent(x * 8)), 3), add(mix(2, 6, x), 5), add(step(0.5, x), 1);
    add(smoothstep(0.5, 1, x), 0.5), add(convert<float>(is_nan(sqrt(-x)) && is_inf(x / 0) && !is_inf(x)), 1);
    add(sin(x), std::sin(kX)), add(cos(x), std::cos(kX)), add(tan(x), std::tan(kX));
    add(asin(x), std::asin(kX)), add(acos(x), std::acos(kX)), add(atan(x), std::atan(kX));
    add(sinh(x), std::sinh(kX)), add(cosh(x), std::cosh(kX)), add(tanh(x), std::tanh(kX));
    add(asinh(x), std::asinh(kX)), add(acosh(x + 1), std::acosh(kX + 1)), add(atanh(x), std::atanh(kX));
    add(exp(x), std::exp(kX)), add(exp2(x), std::exp2(kX)), add(log(x), std::log(kX)), add(log2(x), std::log2(kX));
    add(pow(x, 2.5), std::pow(kX, 2.5)), add(atan2(x, -2), std::atan2(kX, -2));
  });
  std::vector<float> out(expected.size());
  function(kX, out.data());
  EXPECT_THAT(out, testing::Pointwise(testing::DoubleNear(1e-6), expected));
}

TEST(Language, VariablesChangeOnlyInActiveLanes) {
  const auto collatz_steps = [](const Lane& i) -> Lane {
    Var n = i + 1;
    Var<Lane> steps;
    While([&] { return n != 1; },
          [&] {
            If((n & 1) == 0, [&] { n /= 2; }, [&] { n = 3 * n + 1; });
            steps += 1;
          });
    return steps;
  };
  EXPECT_THAT(in_lanes(collatz_steps), ElementsAre(0, 1, 7, 2, 5, 8, 16, 3));
}

TEST(Language, BreakAndContinueActOnEachLane) {
  const auto odd_sum = [](const Lane& i) -> Lane {
    Var<Lane> sum;
    For(0, 100, [&](auto k) {
      If(k > i, Break);
      If(k % 2 == 0, Continue);
      sum += k;
    });
    return sum;
  };
  EXPECT_THAT(in_lanes(odd_sum), ElementsAre(0, 1, 1, 4, 4, 9, 9, 16));
}

TEST(Language, IfAndSubroutineGiveValues) {
  const auto arms = [](const Lane& i) {
    return If(
        i < 3, [&] { return i * 10; }, [] { return -1; });
  };
  EXPECT_THAT(in_lanes(arms), ElementsAre(0, 10, 20, -1, -1, -1, -1, -1));
  const auto least_factor = [](const Lane& i) {
    return Subroutine<Lane>([&] {
      For(2, i + 2, [&](auto k) { If((i + 2) % k == 0, [&] { Return(k); }); });
      return 0;
    });
  };
  EXPECT_THAT(in_lanes(least_factor), ElementsAre(0, 0, 2, 0, 2, 0, 2, 3));
}

TEST(Language, OnlyActiveLanesWorkTogether) {
  const Function<void(int*)> function([](auto out) {
    const Lane i = lane_index();
    If(i >= 2 && i < 5, [&] {
      int at = 0;
      for (const Uniform<int>& result :
           {reduce_add(i), reduce_mul(i), reduce_min(i), reduce_max(i), reduce_and(i | 8), reduce_or(i), reduce_xor(i),
            first_lane(i), extract(i * i, 3), convert<int>(ballot(i != 3)), convert<int>(any(i == 0)),
            convert<int>(all(i > 1)), convert<int>(none(i == 4))})
        out[at++] = result;
    });
  });
  std::vector<int> out(13);
  function(out.data());
  EXPECT_THAT(out, ElementsAre(9, 24, 2, 4, 8, 7, 5, 2, 9, 0b10100, 0, 1, 0));
}

TEST(Language, BallotHasABitForEachOf64Lanes) {
  const Function<std::uint64_t(int)> above([](auto limit) { return ballot(lane_index() > limit); }, {.lanes = 64});
  EXPECT_EQ(above(3), ~std::uint64_t{15});
}

TEST(Language, MovesValuesBetweenLanes) {
  EXPECT_THAT(in_lanes([](auto i) { return shuffle(i * 2, i + 3); }), ElementsAre(6, 8, 10, 12, 14, 0, 2, 4));
  EXPECT_THAT(in_lanes([](auto i) { return insert(i, 2, -9); }), ElementsAre(0, 1, -9, 3, 4, 5, 6, 7));
  EXPECT_THAT(in_lanes([](auto i) { return inclusive_sum(i); }), ElementsAre(0, 1, 3, 6, 10, 15, 21, 28));
  EXPECT_THAT(in_lanes([](auto i) { return exclusive_sum(i); }), ElementsAre(0, 0, 1, 3, 6, 10, 15, 21));
}

TEST(Language, GathersMasksAndChasesPointers) {
  static const std::int16_t kTable[] = {10, -11, 12, -13, 14, -15, 16, -17};
  static const std::int16_t* const kRows[] = {kTable + 4, kTable};
  using Table = Uniform<const std::int16_t*>;
  const auto backwards = [](auto i) { return convert<int>((Table(kTable) + 8 - 1)[-i]); };
  EXPECT_THAT(in_lanes(backwards), ElementsAre(-17, 16, -15, 14, -13, 12, -11, 10));
  const auto masked = [](auto i) { return convert<int>(load(Table(kTable)[i * 100'000'000 * (i / 2) + i], i < 2)); };
  EXPECT_THAT(in_lanes(masked), ElementsAre(10, -11, 0, 0, 0, 0, 0, 0));
  const auto chased = [](auto i) {
    return convert<int>(load(Uniform<const std::int16_t* const*>(kRows)[i & 1])[convert<std::int64_t>(i / 2)]);
  };
  EXPECT_THAT(in_lanes(chased), ElementsAre(14, 10, -15, -11, 16, 12, -17, -13));

  std::vector<double> out(8, -1);
  const Function<void(double*)> scatter(
      [](auto p) { store(p[7 - lane_index()], convert<double>(lane_index()), lane_index() < 3); });
  scatter(out.data());
  EXPECT_THAT(out, ElementsAre(-1, -1, -1, -1, -1, 2, 1, 0));
}

}  // namespace
}  // namespace weft::jit

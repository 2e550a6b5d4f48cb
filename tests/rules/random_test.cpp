// Properties of the built-in rules and of facts, on random functions.
#include <gtest/gtest.h>

#include <cmath>

#include "expressions.h"
#include "typed_ops.h"

namespace weft::rules {
namespace {

constexpr u64 kFunctions = 400;
constexpr u64 kRuns = 8;

bool are_same(ir::Type type, u64 a, u64 b) {
  return a == b || (ir::is_float(type) && std::isnan(ir::float_value(type, a)) && std::isnan(ir::float_value(type, b)));
}

Options options_for(u64 seed) { return {.set = seed % 2 == 0 ? Set::Main : Set::Late, .is_for_gpu = seed % 8 == 0}; }

TEST(RandomFunctions, KeepTheirValues) {
  u32 rewrites = 0;
  for (u64 seed = 0; seed < kFunctions; ++seed) {
    const ir::Function before = random_function(seed, 0);
    Matcher matcher(options_for(seed));
    const ir::Function after = rewritten(before, matcher);
    rewrites += matcher.rewrite_count();
    for (u64 run = 0; run < kRuns; ++run) {
      const auto expected = run_function(before, seed * kRuns + run), actual = run_function(after, seed * kRuns + run);
      for (size_t i = 0; i < returned(before).size(); ++i) {
        const ir::Value old = returned(before)[i], now = returned(after)[i];
        ASSERT_EQ(before.type(old), after.type(now));
        ASSERT_TRUE(!expected[old] || !actual[now] || are_same(before.type(old), *expected[old], *actual[now]))
            << "seed " << seed << "\n"
            << as_expression(before, old) << "\n"
            << as_expression(after, now);
      }
    }
  }
  EXPECT_GT(rewrites, 10 * kFunctions);
}

TEST(RandomFunctions, NeverUseUpTheFuel) {
  struct Watcher : Matcher {
    using Matcher::Matcher;
    ir::Value simplify(ir::Builder& builder, const ir::Inst& inst) override {
      const u32 before = rewrite_count();
      const ir::Value result = Matcher::simplify(builder, inst);
      longest = std::max(longest, rewrite_count() - before);
      return result;
    }
    u32 longest = 0;
  };
  for (u64 seed = 0; seed < kFunctions; ++seed) {
    Watcher watcher(options_for(seed));
    rewritten(random_function(kFunctions + seed, ir::kAllLiberties), watcher);
    ASSERT_LT(watcher.longest, Matcher::kFuel) << "seed " << seed;
  }
}

u32 count_ops_in(const ir::Function& function, const ir::OpSet& set) {
  u32 count = 0;
  for (const ir::Value value : function.values())
    count += set.contains(function[value].op, function.source_type(function[value].args), function.type(value));
  return count;
}

// Any of the typed ops that the function does not have.
ir::OpSet random_lowered_set(const ir::Function& function, Dice& dice) {
  ir::OpSet present, lowered;
  for (const ir::Value value : function.values())
    present.insert(function[value].op, function.source_type(function[value].args), function.type(value));
  const u64 share = 1 + dice.below(4);
  for (u32 index = 0; index < ir::kOpCount; ++index) {
    const auto op = static_cast<ir::Op>(index);
    if (!ir::has(op, ir::kAlu)) continue;
    lowered.insert_if(
        op, [&](ir::Type from, ir::Type to) { return !present.contains(op, from, to) && dice.below(4) < share; });
  }
  return lowered;
}

TEST(RandomFunctions, NeverRegainALoweredOp) {
  u32 held_back = 0;
  for (u64 seed = 0; seed < kFunctions; ++seed) {
    Dice dice(seed);
    ir::Function function = random_function(2 * kFunctions + seed, seed % 3 == 0 ? ir::kAllLiberties : 0);
    const ir::OpSet lowered = random_lowered_set(function, dice);
    Matcher unaware(options_for(seed)), aware(options_for(seed));
    held_back += count_ops_in(rewritten(function, unaware), lowered);
    function.lowered = lowered;
    ASSERT_EQ(count_ops_in(rewritten(function, aware), lowered), 0U) << "seed " << seed;
  }
  EXPECT_GT(held_back, kFunctions);
}

bool admits(const Facts& facts, ir::Type type, u64 bits) {
  const Facts both = facts.either(Facts::exactly(type, bits));
  const auto fields = [](const Facts& it) {
    return std::tie(it.maybe_ones, it.known_ones, it.umin, it.umax, it.imin, it.imax, it.traits);
  };
  return fields(both) == fields(facts);
}

TEST(RandomFunctions, HaveOnlyTrueFacts) {
  for (u64 seed = 0; seed < kFunctions; ++seed) {
    const ir::Function function = random_function(3 * kFunctions + seed, 0);
    FactFinder finder;
    for (u64 run = 0; run < kRuns; ++run) {
      const auto bits = run_function(function, seed * kRuns + run);
      for (const ir::Value value : function.values())
        ASSERT_TRUE(!bits[value] || admits(finder.of(function, value), function.type(value), *bits[value]))
            << "seed " << seed << ": " << as_expression(function, value) << " is " << *bits[value];
    }
  }
}

// The result of an op on any of a few values lies within the facts that follow from theirs.
TEST(Facts, FollowFromThoseOfOperands) {
  Dice dice(1);
  for (const TypedOp& op : typed_ops()) {
    if (!ir::is_float(op.result) && (op.result == ir::Type::Bool || ir::is_float(op.operands[0]))) continue;
    for (u32 round = 0; round < 150; ++round) {
      std::array<ir::Operands, 2> choices{op.random_operands(dice), op.random_operands(dice)};
      std::array<Facts, 4> operands;
      for (size_t i = 0; i < op.operands.size(); ++i) {
        if (dice.below(3) == 0) choices[1][i] = choices[0][i];
        const ir::Type type = op.operands[i];
        operands[i] = Facts::exactly(type, choices[0][i]).either(Facts::exactly(type, choices[1][i])).tightened(type);
      }
      Facts facts = Facts::unknown(op.result);
      if (ir::is_float(op.result)) facts.traits = float_traits(op.op, op.operands[0], op.result, operands);
      if (ir::is_int(op.result)) facts = integer_facts(op.op, op.operands[0], op.result, operands);
      for (u32 pick = 0; pick < 1U << op.operands.size(); ++pick) {
        ir::Operands picked{};
        for (size_t i = 0; i < op.operands.size(); ++i) picked[i] = choices[pick >> i & 1][i];
        ASSERT_TRUE(admits(facts, op.result, op.evaluate(picked))) << op.describe(picked);
      }
    }
  }
}

}  // namespace
}  // namespace weft::rules

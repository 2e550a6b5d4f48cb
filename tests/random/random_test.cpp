// WEFT_SEEDS programs from seed WEFT_FIRST_SEED on, and the shrunk failures of the past.
#include <gtest/gtest.h>

#include <filesystem>
#include <iostream>

#include "glsl/compile.h"
#include "ir/text/text.h"
#include "trial.h"

namespace weft::test {
namespace {

u64 number_from(const char* name, u64 otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::string describe(const Failure& failure) {
  return failure.kind + " on the route `" + failure.route + "`\n" + failure.detail;
}

std::string shrunk_report(const Recipe& recipe, Failure failure) {
  const Recipe small = shrink(recipe, [&](const Recipe& candidate) {
    const std::optional<Failure> again = try_program(build(candidate), candidate.setting, failure.route);
    if (!again || again->route != failure.route || again->kind != failure.kind) return false;
    failure = *again;
    return true;
  });
  return describe(failure) + "\n" + write_case(build(small), small.setting);
}

TEST(Random, ProgramsAgree) {
  const u64 first = number_from("WEFT_FIRST_SEED", 0), count = number_from("WEFT_SEEDS", 200);
  u64 failures_left = number_from("WEFT_FAILURES", 1);
  const char* const routes = std::getenv("WEFT_ROUTES");
  RouteCounts counts;
  for (u64 seed = first; seed < first + count && failures_left > 0; ++seed) {
    const Recipe recipe = random_recipe(seed);
    if (const std::optional<Failure> failure =
            try_program(build(recipe), recipe.setting, routes != nullptr ? routes : "", &counts)) {
      ADD_FAILURE() << "seed " << seed << " gives " << shrunk_report(recipe, *failure);
      --failures_left;
    }
  }

  // A route that the generator has stopped reaching would pass for ever.
  constexpr u64 kEnoughToJudge = 200, kRarestRoute = 50;
  for (const auto& [route, agreed] : counts) {
    std::cout << route << ": " << agreed << " of " << count << " programs\n";
    if (count < kEnoughToJudge || HasFailure() || routes != nullptr) continue;
    EXPECT_GE(agreed, count / kRarestRoute) << route;
  }
}

TEST(Random, PastFailuresStayMended) {
  for (const auto& entry : std::filesystem::directory_iterator(TEST_DIR "/regressions")) {
    const std::string text = glsl::read_file(entry.path());
    const std::optional<Failure> failure = try_program(ir::parse(text, entry.path().native()), setting_of_case(text));
    EXPECT_FALSE(failure) << entry.path() << " gives " << describe(*failure);
  }
}

u32 statement_count(const std::vector<Statement>& statements) {
  u32 count = statements.size();
  for (const Statement& statement : statements)
    count += statement_count(statement.bodies[0]) + statement_count(statement.bodies[1]);
  return count;
}

TEST(Random, ShrinkingLeavesOnlyWhatFails) {
  const auto reduces_in_loop = [](const Recipe& recipe) {
    const ir::Module module = build(recipe);
    for (const ir::Function& function : module.functions)
      for (const ir::Value value : function.values())
        if (function[value].op == ir::Op::Reduce && function[function[value].region].loop_depth > 0) return true;
    return false;
  };
  u64 seed = 0;
  while (!reduces_in_loop(random_recipe(seed))) ++seed;
  EXPECT_EQ(statement_count(shrink(random_recipe(seed), reduces_in_loop).body), 2U);
}

}  // namespace
}  // namespace weft::test

#include <gtest/gtest.h>

#include <numeric>

#include "expressions.h"
#include "ir/text/text.h"
#include "rules/language/compiled_rules.h"

namespace weft::rules {
namespace {

/// `body` is IR with semicolons for line ends. It returns values of type `result`.
ir::Function function_of(const std::string& params, const std::string& result, std::string body) {
  const bool has_two_results = body.rfind(',') > body.rfind("return") && body.find(',') != std::string::npos;
  std::replace(body.begin(), body.end(), ';', '\n');
  const std::string results = has_two_results ? result + ", " + result : result;
  return ir::parse("function @main(" + params + ") -> " + results + " {\n" + body + "\n}\n").main();
}

std::string simplified(const ir::Function& function, const Options& options = {}) {
  Matcher matcher(options);
  const ir::Function after = rewritten(function, matcher);
  return as_expression(after, returned(after)[0]);
}

std::string on_words(const std::string& body, const Options& options = {}) {
  return simplified(function_of("%a:i32, %b:i32, %c:i64", "i32", body), options);
}
std::string on_floats(const std::string& body) { return simplified(function_of("%a:f32, %b:f32", "f32", body)); }

TEST(Matcher, MovesConstantsOutOfAddresses) {
  EXPECT_EQ(on_words("%1 = iadd 3, %a; %2 = iadd %b, %1; %3 = imul %2, 4; %4 = isub %3, 2; return %4"),
            "(iadd (ishl (iadd a b) 2) 10)");
  EXPECT_EQ(on_words("%1 = ishl %a, 1; %2 = ior %1, 1; %3 = imul %2, 12; return %3"), "(iadd (imul a 24) 12)");
}

TEST(Matcher, TriesBothOrdersOfACommutativeOp) {
  EXPECT_EQ(on_words("%1 = iadd %a, %b; %2 = isub %1, %a; return %2"), "b");
  EXPECT_EQ(on_words("%1 = iadd %a, %b; %2 = isub %1, %b; return %2"), "a");
}

TEST(Matcher, TakesOnlyTheLibertiesThatEveryOpGives) {
  EXPECT_EQ(on_floats("%1 = fadd %a, 0.0; return %1"), "(fadd a 0.0)");
  EXPECT_EQ(on_floats("%1 = fadd %a, 0.0 nnan ninf; return %1"), "(fadd a 0.0)");
  EXPECT_EQ(on_floats("%1 = fadd %a, 0.0 nsz; return %1"), "a");
  EXPECT_EQ(on_floats("%1 = fadd %a, %b real; %2 = fsub %1, %b real; return %2"), "a");
  EXPECT_EQ(on_floats("%1 = fadd %a, %b; %2 = fsub %1, %b real; return %2"), "(fsub (fadd a b) b)");
}

TEST(Matcher, TakesNoLibertyUnderPrecise) {
  const std::array types{ir::Type::F32};
  ir::Builder builder(types);
  Matcher matcher;
  builder.peephole = &matcher;
  builder.float_flags = ir::kAllLiberties | ir::kPrecise;
  const ir::Value a = builder.function().params()[0];
  EXPECT_NE(builder.alu(ir::Op::Fadd, {a, builder.real(ir::Type::F32, 0)}), a);
  const ir::Inst& exact = builder[builder.alu(ir::Op::Fsub, {a, builder.real(ir::Type::F32, 2)})];
  EXPECT_EQ(exact.op, ir::Op::Fadd);
  EXPECT_EQ(exact.flags, ir::kPrecise);
}

TEST(Matcher, CountsUses) {
  const std::string sum = "%1 = imul %a, 6; %2 = iadd %1, %a; ";
  EXPECT_EQ(on_words(sum + "return %2"), "(imul a 7)");
  EXPECT_EQ(on_words(sum + "return %2, %1"), "(iadd a (imul a 6))");
}

TEST(Matcher, LeavesASelectWhereB2fIsLoweredAtItsType) {
  const auto select = [](const std::string& type) {
    ir::Function function =
        function_of("%a:bool", type, "%1 = bcsel %a, 1.0:" + type + ", 0.0:" + type + "; return %1");
    function.lowered.insert(ir::Op::B2f, ir::Type::Bool, ir::Type::F64);
    return simplified(function);
  };
  EXPECT_EQ(select("f64"), "(bcsel a 1.0 0.0)");
  EXPECT_EQ(select("f32"), "(b2f a)");
}

TEST(Matcher, KeepsWhatAGpuNeeds) {
  const std::string shift = "%1 = iand %b, 31; %2 = ishl %a, %1; return %2";
  EXPECT_EQ(on_words(shift), "(ishl a b)");
  EXPECT_EQ(on_words(shift, {.is_for_gpu = true}), "(ishl a (iand b 31))");
  const std::string clamp = "%1 = ushr 255, %b; %2 = umin %1, 255; return %2";
  EXPECT_EQ(on_words(clamp), "(ushr 255 b)");
  EXPECT_EQ(on_words(clamp, {.is_for_gpu = true}), "(umin (ushr 255 b) 255)");
}

TEST(Matcher, KnowsTheRangesOfIdsAndNarrowLoads) {
  const Options sized{.dimensions = {{64, 2, 1}, 8}};
  EXPECT_EQ(on_words("%1 = local_id[0]; %2 = irem %1, 64; return %2"), "(irem local_id 64)");
  EXPECT_EQ(on_words("%1 = local_id[0]; %2 = irem %1, 64; return %2", sized), "local_id");
  EXPECT_EQ(on_words("%1 = local_index; %2 = idiv %1, 64; return %2", sized), "(ushr local_index 6)");
  EXPECT_EQ(on_words("%1 = subgroup_id; %2 = umin %1, 15; return %2", sized), "subgroup_id");
  EXPECT_EQ(on_words("%1 = subgroup_id; %2 = umin %1, 14; return %2", sized), "(umin subgroup_id 14)");
  EXPECT_EQ(on_words("%1 = subgroup_lane; %2 = iand %1, 7; return %2", sized), "subgroup_lane");
  EXPECT_EQ(on_words("%1:i32 = load_at[bytes=1] %c, %a, true; %2 = iand %1, 255; return %2"), "load_at");
  EXPECT_EQ(on_words("%1:i32 = load_at[bytes=2] %c, %a, true; %2 = iand %1, 255; return %2"), "(iand load_at 255)");
}

TEST(Matcher, DividesByMultiplyingOnlyInTheLateSet) {
  const std::string third = "%1 = udiv %a, 3; return %1";
  EXPECT_EQ(on_words(third), "(udiv a 3)");
  EXPECT_EQ(on_words(third, {.set = Set::Late}), "(ushr (umul_high a -1431655765) 1)");
  EXPECT_EQ(on_words("%1 = iand %a, 255; %2 = udiv %1, 10; return %2", {.set = Set::Late}),
            "(ushr (imul (iand a 255) 410) 12)");
}

TEST(Matcher, CountsEachRulesHits) {
  std::vector<u64> hits(rule_count());
  on_words("%1 = iadd %a, 0; %2 = iadd %b, 0; return %1, %2", {.hits = hits});
  const auto hit = static_cast<u32>(std::max_element(hits.begin(), hits.end()) - hits.begin());
  EXPECT_EQ(rule_text(hit), "(iadd a 0) => a");
  EXPECT_EQ(std::accumulate(hits.begin(), hits.end(), u64{0}), 2U);
}

TEST(Matcher, EndsEvenWhenRulesCycle) {
  const CompiledRules cyclic(read_rules(std::array{Source{"", "(ineg a) => (isub 0 a)\n(isub 0 a) => (ineg a)"}}));
  const RuleTable table = cyclic.table();
  Matcher matcher({.table = &table});
  const ir::Function after = rewritten(function_of("%a:i32", "i32", "%1 = ineg %a; return %1"), matcher);
  EXPECT_EQ(matcher.rewrite_count(), Matcher::kFuel);
  EXPECT_EQ(as_expression(after, returned(after)[0]), "(ineg a)");
}

TEST(Matcher, LooksAtNoRuleWhosePatternDoesNotFit) {
  std::string text;
  for (u32 i = 1; i <= 200; ++i) text += "(iadd a " + std::to_string(i) + ") => a\n";
  const CompiledRules compiled(read_rules(std::array{Source{"", text}}));
  for (const State& state : compiled.states) EXPECT_LE(state.candidate_count, 1);
}

}  // namespace
}  // namespace weft::rules

#include <gtest/gtest.h>

#include "expressions.h"

namespace weft::rules {
namespace {

std::vector<Rule> rules_in(std::string text) { return read_rules(std::array{Source{"t.rules", std::move(text)}}); }

std::string typings_of(const std::string& text) {
  const Rule rule = rules_in(text).at(0);
  std::string typings;
  for (const Typing typing : rule.typings) typings += rule.describe(typing) + " ";
  return typings;
}

TEST(Language, HoldsAtEveryWidthThatTypeChecks) {
  EXPECT_EQ(typings_of("(iadd a 0) => a"), "i8 i16 i32 i64 ");
  EXPECT_EQ(typings_of("(iand a 0) => 0"), "bool i8 i16 i32 i64 ");
  EXPECT_EQ(typings_of("(bcsel a 1.0 0.0) => (b2f a)"), "f16 f32 f64 ");
  EXPECT_EQ(typings_of("(iadd a 0x10000) => a"), "i32 i64 ");
  EXPECT_EQ(typings_of("(iadd a@32 0) => a"), "i32 ");
  EXPECT_EQ(typings_of("(iadd a@8|i64 0) => a"), "i8 i64 ");
  EXPECT_EQ(typings_of("(bitcast (fneg a)) => 0"), "f16/i16 f32/i32 f64/i64 ");
  EXPECT_EQ(typings_of("(f2f@T a) => 0.0 if (ult (width T) (width a))"), "f32/f16 f64/f16 f64/f32 ");
}

TEST(Language, ExpandsAlternativesAndDefinitions) {
  const std::vector<Rule> rules = rules_in("define (twice x) = (iadd x x)\n({ishl imul} a {1 2}) => (twice a)");
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[1].text, "(imul a 2) => (twice a)");
  EXPECT_EQ(rules[1].place.line, 2U);
  EXPECT_EQ(rules[1].nodes[rules[1].result].op(), ir::Op::Iadd);
}

TEST(Language, ReadsFilesAsPeopleSaveThem) {
  const std::vector<Rule> rules = rules_in("\xef\xbb\xbf#note\r\n\r\n\t(iadd a #b) => a # why\r\n(ineg a) => a");
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].text, "(iadd a #b) => a");
  EXPECT_EQ(rules[1].place.line, 4U);
}

TEST(Language, FindsRulesThatOnlyACpuMayUse) {
  const auto is_for_gpus = [](const std::string& text) { return (rules_in(text).at(0).scope & kOnGpus) != 0; };
  EXPECT_FALSE(is_for_gpus("(ishl a@32 (iand b 31)) => (ishl a b)"));
  EXPECT_FALSE(is_for_gpus("(bcsel (ieq b 0) -1 (udiv a b)) => (udiv a b)"));
  EXPECT_FALSE(is_for_gpus("(f2u (fmax a 0.0)) => (f2u a)"));
  EXPECT_TRUE(is_for_gpus("(imul a (ishl 1 b)) => (ishl a b)"));
  EXPECT_TRUE(is_for_gpus("(imul a 4) => (ishl a 2)"));
}

TEST(Language, GivesThePlaceAndCauseOfAnError) {
  const std::pair<std::string, std::string> cases[] = {
      {"(iadd a 0", "1:10: expected an operand or ')' before the end of the line"},
      {"(iadd a 0) a", "1:12: expected '=>', not 'a'"},
      {"(iadd a 0) =>", "1:14: expected an expression before the end of the line"},
      {"(iadd a 0) => a b", "1:17: expected 'if', 'given' or the end of the line, not 'b'"},
      {"\n\n(iad a 0) => a", "3:2: there is no ALU op 'iad'"},
      {"(load a) => a", "1:2: there is no ALU op 'load'"},
      {"(iadd a) => a", "1:2: iadd takes 2 operands, not 1"},
      {"(iadd a 0) => b", "1:15: the pattern has no variable 'b'"},
      {"(iadd a 1x) => a", "1:9: '1x' is not a name or a number"},
      {"(iadd a 99999999999999999999) => a", "1:9: '99999999999999999999' is not a name or a number"},
      {"(fadd a 0) => a", "1:9: type error: '0' is an integer or bool, but a float is needed here"},
      {"(flt a b) => a", "1:14: type error: 'a' is a float, but bool is needed here"},
      {"(iadd a@24 0) => a", "1:7: '24' is not a type or a width"},
      {"(iadd a@ 0) => a", "1:7: '@' stands between a name and a type"},
      {"(bitcast@f32 a@16) => 0.0", "1:2: type error: no choice of types suits this rule"},
      {"(ineg a) => (f2i (i2f a))", "1:19: the pattern does not fix the type of 'i2f'; give it one with '@'"},
      {"a => a", "1:1: a pattern starts with an op"},
      {"(iadd a (ineg #b)) => a", "1:10: an op on constants is folded before any rule sees it; use a condition"},
      {"(iadd a b) => a if (ieq b 0)", "1:21: a condition may use only constants, and facts such as (umax_of a)"},
      {"(iadd a (umax_of b)) => a", "1:10: umax_of belongs in a condition or a result"},
      {"(ineg a) => (once (inot a))", "1:14: once marks an op in the pattern"},
      {"(ineg a) => (iadd (ineg a) 0)", "1:14: the result contains the whole pattern: a cycle"},
      {"(fneg a) => a given speed", "1:21: expected 'nnan', 'ninf', 'nsz' or 'real', not 'speed'"},
      {"(ineg a) => a given nsz", "1:2: only float ops give liberties, and this pattern has none"},
      {"({ineg inot} a) => {a a a}", "1:20: this list has 3 words, but the first has 2"},
      {"({ineg inot a) => a", "1:2: expected two or more words and then '}'"},
      {"set later", "1:5: expected 'main', 'early' or 'late', not 'later'"},
      {"define (iadd x) = x", "1:8: 'iadd' has a meaning already"},
      {"define (f x) = x\n(ineg a) => (f a a)", "2:14: f takes 1 operand, not 2"},
      {std::string("\xff\xfe(\0", 4), "1:1: this is not UTF-8 text; it may be UTF-16"},
  };
  for (const auto& one : cases) EXPECT_EQ(error_of([&] { rules_in(one.first); }), "t.rules:" + one.second);
}

TEST(Language, RefusesWhatIsPastItsLimits) {
  std::string deep, doubling = "define (f0 x) = (iadd x x)\n";
  for (u32 i = 0; i < 10'000; ++i) deep += "(ineg ";
  for (u32 i = 0; i < 40; ++i)
    doubling += "define (f" + std::to_string(i + 1) + " x) = (iadd (f" + std::to_string(i) + " x) (f" +
                std::to_string(i) + " x))\n";
  EXPECT_TRUE(error_of([&] { rules_in(deep); }).ends_with("nests deeper than the limit of 64"));
  EXPECT_TRUE(error_of([&] { rules_in(doubling); }).ends_with("grows past the limit of 4096 terms"));
  EXPECT_EQ(error_of([] { read_source("/no/such.rules"); }), "/no/such.rules: No such file or directory");
}

}  // namespace
}  // namespace weft::rules

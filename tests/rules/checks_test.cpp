// Plants faults for `weft rules prove` and `weft rules redundant` to find.
#include <gtest/gtest.h>

#include "expressions.h"
#include "rules/checks/proof.h"
#include "rules/checks/reports.h"
#include "rules/checks/rewriting.h"

namespace weft::rules {
namespace {

using Verdict = Proof::Verdict;

Proof proof_of(std::string text) { return prove(read_rules(std::array{Source{"t.rules", std::move(text)}}).at(0)); }

testing::AssertionResult has_text(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

TEST(Prove, CatchesAddingZero) {
  const Report report = report_proofs(Source{"t.rules", "(fadd x 0.0) => x"}, 1);
  EXPECT_FALSE(report.has_passed);
  EXPECT_TRUE(
      report.text.starts_with("t.rules:1: wrong: (fadd x 0.0) => x\n"
                              "  at f16, with\n"
                              "    x = -0.0 (0x8000)\n"
                              "  left side:  0.0 (0x0000)\n"
                              "  right side: -0.0 (0x8000)\n"))
      << report.text;
  EXPECT_EQ(proof_of("(fadd x 0.0) => x given nsz").verdict, Verdict::Proven);
}

TEST(Prove, CatchesMultiplyingByZero) {
  EXPECT_EQ(proof_of("(fmul x 0.0) => 0.0").verdict, Verdict::Wrong);
  EXPECT_TRUE(has_text(proof_of("(fmul x 0.0) => 0.0 given nnan ninf").detail, "left side:  -0.0"));
  EXPECT_TRUE(has_text(proof_of("(fmul x 0.0) => 0.0 given nsz").detail, "nan"));
  EXPECT_EQ(proof_of("(fmul x@16|32 0.0) => 0.0 given nnan nsz").verdict, Verdict::Proven);
}

TEST(Prove, CatchesOtherWrongRules) {
  for (const char* rule : {
           "(inot (flt a b)) => (fge a b)",
           "(fmin a b) => (fmin b a)",
           "(fadd (fadd a b) c) => (fadd a (fadd b c))",
           "(idiv a 2) => (ishr a 1)",
           "(ilt (iadd a 1) a) => false",
           "(iand a 0xffffffff) => a",
           "(ishl (ishl a #b) #c) => (ishl a (iadd b c))",
           "(iand a #b) => a if (uge b (umax_of a))",
           "(fabs a) => a if (never_negative a)",
           "(pack_half (unpack_half a)) => (iand a 0xffff)",
           "(bcsel (feq a a) a a) => (fmul a 1.0)",
           "(bcsel (ieq (iand b 1) 0) (fneg a) a) => a",
           "(fsqrt (fmul a a)) => a given real",
           "(fmul a 1.0) => (fdiv (fmul a a) a) given real",
       })
    EXPECT_EQ(proof_of(rule).verdict, Verdict::Wrong) << rule;
}

TEST(Prove, NeverCountsATestAsAProof) {
  const Proof partial = proof_of("(iadd (imul (udiv a b) b) (umod a b)) => a");
  EXPECT_EQ(partial.verdict, Verdict::ProvenNarrower);
  EXPECT_TRUE(has_text(partial.detail, "only tested at"));
  EXPECT_EQ(proof_of("(fsin (fneg a)) => (fneg (fsin a))").verdict, Verdict::Unsettled);
}

TEST(Prove, TestsTheWidthsThatItCannotProve) {
  const Proof proof = proof_of("(iadd (imul (udiv a b) b) (umod a b)) => (iand a (ushr -1 (ushr (width a) 6)))");
  EXPECT_EQ(proof.verdict, Verdict::Wrong);
  EXPECT_TRUE(has_text(proof.detail, "at i64"));
}

TEST(Prove, UsesTheRealsForRealAlgebra) {
  EXPECT_EQ(proof_of("(fadd (fadd a b) c) => (fadd a (fadd b c)) given real").verdict, Verdict::ProvenOverReals);
}

TEST(Prove, ChecksThatARuleSuitsAGpu) {
  Rule rule = read_rules(std::array{Source{"", "(ishl a@32 (iand b 31)) => (ishl a b)"}})[0];
  EXPECT_EQ(prove(rule).verdict, Verdict::Proven);
  rule.scope |= kOnGpus;
  EXPECT_TRUE(has_text(prove(rule).detail, "SPIR-V defines the left side but not the right"));
}

TEST(Prove, ReportsACycle) {
  const Report report = report_proofs(Source{"t.rules", "(ishl a 1) => (imul a 2)"}, 1);
  EXPECT_FALSE(report.has_passed);
  EXPECT_TRUE(has_text(report.text, "t.rules:1: cycle: (ishl a 1) => (imul a 2)"));
  EXPECT_TRUE(has_text(report.text, "(imul a #b) => (ishl a (find_lsb b))"));
}

TEST(Redundant, PrintsTheChain) {
  const Report report = report_redundancy(Source{"t.rules", "(fneu (fmax (b2f a) (b2f b)) 0.0) => (ior a b)"});
  EXPECT_FALSE(report.has_passed);
  EXPECT_TRUE(report.text.starts_with("t.rules:1: redundant: ")) << report.text;
  const size_t first = report.text.find("(fmax (b2f a) (b2f b)) => (b2f (ior a b))");
  EXPECT_NE(report.text.find("(fneu (b2f a) #b) =>", first), std::string::npos) << report.text;
}

TEST(Redundant, KeepsARuleThatDoesMoreThanTheChain) {
  const Report report = report_redundancy(Source{"t.rules", R"(
      (imul (isign a) (iabs a)) => a                # nothing reaches it
      (fadd a 0.0) => a given ninf                  # with other liberties
      (iadd (imul a 6) a) => (imul a 7)             # where the product has other users
      (f2u (i2f a@32)) => a if (uge 9 (umax_of a))  # where no rule looks at the range
      (f2i (i2f a@32)) => a if (uge 9 (umax_of a))  # at more widths
      (isign (iadd a #b)) => (isign a) if (ult b 2) # for more constants
      (iadd (once (imul a 10)) a) => (imul a 11)
  )"});
  EXPECT_TRUE(report.text.starts_with("t.rules:8: redundant: ")) << report.text;
  EXPECT_TRUE(has_text(report.text, "7 rules: 1 redundant"));
}

TEST(Redundant, NotesARuleThatCannotFire) {
  EXPECT_TRUE(has_text(report_redundancy(Source{"t.rules", "(isign (isub a 1)) => a"}).text, "never fires"));
  EXPECT_TRUE(has_text(report_redundancy(std::nullopt).text, " 0 never firing"));
}

TEST(Checks, RefuseAFileWithNoRules) {
  EXPECT_EQ(error_of([] {
              report_redundancy(Source{"t.rules", "# nothing"});
            }),
            "t.rules: there are no rules in this file");
}

TEST(RulesFiles, OfFormatVersionOneOpenWhole) {
  std::vector<Source> sources = builtin_sources();
  sources.push_back(read_source(TEST_DIR "/version1.rules"));
  const std::vector<Rule> rules = read_rules(sources);
  ASSERT_EQ(rules.size(), rule_count() + 17);
  EXPECT_EQ(rules.back().text, "(fadd a 0.0) => a given nsz");
}

TEST(BuiltinRules, ReachWhatIsExpectedOfThem) {
  std::vector<Source> sources = builtin_sources();
  sources.push_back(read_source(TEST_DIR "/reached.rules"));
  const RuleSet set(read_rules(sources));
  for (u32 rule = rule_count(); rule < set.rules().size(); ++rule)
    EXPECT_TRUE(set.derive(rule, rule_count())) << set.rules()[rule].text;
}

}  // namespace
}  // namespace weft::rules

#include "rules/checks/proof.h"

#include <algorithm>

#include "base/fail.h"
#include "rules/checks/solver.h"
#include "rules/language/instance.h"

namespace weft::rules {
namespace {

// A wider multiplier is out of reach so soon that trying it for long only wastes time.
constexpr u32 kBudget = 5'000'000;
constexpr u32 kBudgetForWiderProducts = 1'200'000;
constexpr u32 kLeastGrowth = 3;  // of the steps needed, from one width to the next
constexpr u32 kTestDraws = 20'000;
constexpr u32 kLeastTests = 100;

bool is_no_narrower(Typing typing, Typing other) {
  for (u32 variable = 0; variable < kMaxTypeVariables; ++variable) {
    const ir::Type a = type_at(typing, variable), b = type_at(other, variable);
    if (a < b || ir::is_float(a) != ir::is_float(b)) return false;
  }
  return true;
}

bool is_product_or_quotient(const Node& node) {
  using ir::Op;
  constexpr Op kOps[] = {Op::Imul, Op::ImulHigh, Op::UmulHigh, Op::Idiv,     Op::Udiv, Op::Irem, Op::Imod,
                         Op::Umod, Op::Sdot4x8,  Op::Udot4x8,  Op::Sudot4x8, Op::Fmul, Op::Fdiv, Op::Ffma};
  return node.kind == Kind::Op && std::find(std::begin(kOps), std::end(kOps), node.op()) != std::end(kOps);
}

class Prover {
 public:
  explicit Prover(const Rule& rule) : rule_(rule), solver_(rule) {}

  Proof run() {
    for (const Typing typing : rule_.typings) {
      const bool is_hopeless =
          std::any_of(costly_.begin(), costly_.end(), [&](Typing costly) { return is_no_narrower(typing, costly); });
      const Answer answer = is_hopeless ? Answer{} : solver_.check({typing, budget()});
      if (!answer.values.empty()) return refutation(typing, answer);
      (answer.kind == Answer::Kind::Holds ? proven_ : open_).push_back(typing);
      if (answer.kind != Answer::Kind::Holds || answer.steps > budget() / kLeastGrowth) costly_.push_back(typing);
    }
    const bool is_real = (rule_.liberties & ir::kRealAlgebra) != 0;
    if (open_.empty()) return {is_real ? Proof::Verdict::ProvenOverReals : Proof::Verdict::Proven};
    if (is_real) return {Proof::Verdict::Unsettled, "  the solver cannot decide it over the reals\n"};

    for (const Typing typing : open_)
      if (const auto failure = test(typing)) return *failure;
    const std::string narrower = narrower_proof();
    if (narrower.empty())
      return {Proof::Verdict::Unsettled, "  it passes its tests, but the solver cannot prove it at any width\n"};
    return {Proof::Verdict::ProvenNarrower, fmt::format("  proven {}; only tested at {}\n", narrower, list(open_))};
  }

 private:
  u32 budget() const {
    const bool has_product = std::any_of(rule_.nodes.begin(), rule_.nodes.end(), is_product_or_quotient);
    return has_product && !proven_.empty() ? kBudgetForWiderProducts : kBudget;
  }

  std::string list(const std::vector<Typing>& typings) const {
    std::string text;
    for (const Typing typing : typings) text += (text.empty() ? "" : ", ") + rule_.describe(typing);
    return text;
  }

  std::optional<Proof> test(Typing typing) const {
    InstanceSource source(rule_, typing, kTestDraws);
    u32 count = 0;
    for (const Instance* instance = source.next(); instance != nullptr; instance = source.next(), ++count) {
      if (holds(rule_, *instance)) continue;
      Answer answer{Answer::Kind::Fails};
      for (u32 i = 0; i < rule_.nodes.size(); ++i)
        answer.values.push_back(describe_bits(rule_.type(typing, i), instance->bits[i]));
      return refutation(typing, answer);
    }
    if (count >= kLeastTests) return std::nullopt;
    return Proof{Proof::Verdict::Unsettled,
                 fmt::format("  at {} the solver cannot decide it, and only {} of {} tests meet its conditions\n",
                             rule_.describe(typing), count, kTestDraws)};
  }

  bool can_shrink(Typing typing, u32 shrink) const {
    for (u32 i = 0; i < rule_.nodes.size(); ++i) {
      const Node& node = rule_.nodes[i];
      const bool has_half = node.kind == Kind::Op && (node.op() == ir::Op::PackHalf || node.op() == ir::Op::UnpackHalf);
      const ir::Type type = has_half ? ir::Type::F16 : rule_.type(typing, i);
      if (type != ir::Type::Bool && ir::bit_width(type) / shrink < (ir::is_float(type) ? 8 : 4)) return false;
    }
    return true;
  }

  // Where no real type is narrow enough, all the widths shrink together.
  std::string narrower_proof() {
    for (const Typing typing : proven_)
      if (solver_.can_apply({typing, kBudget})) return "at " + list(proven_);
    for (const Typing typing : open_) {
      u32 shrink = 1;
      while (can_shrink(typing, 2 * shrink)) shrink *= 2;
      const Question question{typing, kBudget, shrink};
      if (shrink != 1 && solver_.check(question).kind == Answer::Kind::Holds && solver_.can_apply(question))
        return fmt::format("at 1/{} of the width of {}", shrink, rule_.describe(typing));
    }
    return {};
  }

  Proof refutation(Typing typing, const Answer& answer) const {
    std::string text = fmt::format("  at {}, with\n", rule_.describe(typing)), unknown_op;
    for (u32 i = 0; i < rule_.nodes.size(); ++i) {
      const Node& node = rule_.nodes[i];
      if (node.kind == Kind::Variable) text += fmt::format("    {} = {}\n", rule_.names[i], answer.values[i]);
      if (node.kind == Kind::Fact)
        text += fmt::format("    ({} {}) = {}\n", rule_.names[i], rule_.names[node.operand()], answer.values[i]);
      if (node.kind == Kind::Op && !ir::can_evaluate(node.op())) unknown_op = rule_.names[i];
    }
    if (answer.kind == Answer::Kind::FailsOnGpus)
      return {Proof::Verdict::Wrong,
              text + "  SPIR-V defines the left side but not the right, which sampling missed\n"};
    text += fmt::format("  left side:  {}\n  right side: {}\n", answer.values[rule_.root], answer.values[rule_.result]);
    if (answer.values[rule_.root] == answer.values[rule_.result])
      text += "  but the right side has no real value there\n";
    if (unknown_op.empty()) return {Proof::Verdict::Wrong, text};
    return {Proof::Verdict::Unsettled,
            text + fmt::format("  if {} may give any value: the solver has no formula for it\n", unknown_op)};
  }

  const Rule& rule_;
  Solver solver_;
  std::vector<Typing> proven_, open_;
  std::vector<Typing> costly_;  // nothing wider is worth asking about
};

}  // namespace

Proof prove(const Rule& rule) { return Prover(rule).run(); }

}  // namespace weft::rules

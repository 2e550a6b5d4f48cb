#include "rules/checks/solver.h"

#include <bit>
#include <mutex>

#include "base/fail.h"
#include "rules/checks/meaning.h"

namespace weft::rules {
namespace {

constexpr u32 kMostSplitBools = 3;

z3::expr test_float(Z3_ast (*test)(Z3_context, Z3_ast), const z3::expr& x) {
  return z3::to_expr(x.ctx(), test(x.ctx(), x));
}
z3::expr are_identical(const z3::expr& x, const z3::expr& y) { return z3::to_expr(x.ctx(), Z3_mk_eq(x.ctx(), x, y)); }

/// A rule at one typing, as formulas. Its first few bool variables are the bits of `choices`.
class Formulas {
 public:
  Formulas(z3::context& context, const Rule& rule, const Question& question, u32 choices)
      : context_(context),
        choices_(choices),
        rule_(rule),
        typing_(question.typing),
        is_real_((rule.liberties & ir::kRealAlgebra) != 0),
        meaning_(is_real_ ? std::make_unique<RealMeaning>(context)
                          : std::make_unique<Meaning>(context, question.shrink)),
        premises_(context.bool_val(true)) {
    for (u32 i = 0; i < rule.nodes.size(); ++i) {
      add_node(rule.nodes[i], rule.type(typing_, i));
      if (rule.nodes[i].is(kIsCondition)) assume(symbols_[i].bits);
      if (i <= rule.root && !is_real_ && ir::is_float(rule.type(typing_, i))) assume_liberties(symbols_[i].number);
      if (i == rule.root) assume(meaning_->domain);
    }
    assume(meaning_->axioms);
  }

  u32 case_count() const { return 1 << split_count_; }
  const z3::expr& premises() const { return premises_; }

  z3::expr sides_agree() const {
    const Symbol &before = symbols_[rule_.root], &after = symbols_[rule_.result];
    if (!before.number.is_fpa()) return before.number == after.number && meaning_->domain;
    const ir::Op op = rule_.nodes[rule_.root].op();
    const bool keeps_payload = op == ir::Op::Bcsel || op == ir::Op::Bitcast || op == ir::Op::Pack64;
    z3::expr are_same = keeps_payload ? before.bits == after.bits : are_identical(before.number, after.number);
    if ((rule_.liberties & ir::kNoSignedZero) == 0) return are_same;
    return are_same || (test_float(Z3_mk_fpa_is_zero, before.number) && test_float(Z3_mk_fpa_is_zero, after.number));
  }

  z3::expr is_safe_on_gpus() const {
    return (rule_.scope & kOnGpus) == 0 || z3::implies(is_defined_[rule_.root], is_defined_[rule_.result]);
  }

  z3::expr is_wrong() const { return premises_ && !(sides_agree() && is_safe_on_gpus()); }

  std::vector<std::string> values_in(const z3::model& model) const {
    std::vector<std::string> values;
    for (u32 i = 0; i < symbols_.size(); ++i) {
      const z3::expr value = model.eval(symbols_[i].bits, true);
      u64 bits = value.is_true();
      const bool has_bits = value.is_bool() || (value.is_bv() && value.is_numeral_u64(bits));
      values.push_back(has_bits                                     ? describe_bits(rule_.type(typing_, i), bits)
                       : value.is_numeral() || value.is_algebraic() ? value.get_decimal_string(9)
                                                                    : value.to_string());
    }
    return values;
  }

 private:
  void assume(const z3::expr& premise) { premises_ = premises_ && premise; }

  void assume_liberties(const z3::expr& x) {
    if ((rule_.liberties & ir::kNoNan) != 0) assume(!test_float(Z3_mk_fpa_is_nan, x));
    if ((rule_.liberties & ir::kNoInf) != 0) assume(!test_float(Z3_mk_fpa_is_infinite, x));
  }

  void add_node(const Node& node, ir::Type type) {
    std::vector<Symbol> operands;
    for (u32 i = 0; i < node.arity(); ++i) operands.push_back(symbols_[node.args[i]]);
    symbols_.push_back(symbol_of(node, type, operands));
    const bool is_computed = node.kind == Kind::Op && !node.is(kIsConstant);
    is_defined_.push_back(is_computed ? definedness_of(node, type, operands) : context_.bool_val(true));
  }

  z3::expr definedness_of(const Node& node, ir::Type type, Symbols operands) {
    const auto of_operand = [&](u32 i) { return is_defined_[node.args[i]]; };
    if (node.op() == ir::Op::Bcsel) return of_operand(0) && z3::ite(operands[0].bits, of_operand(1), of_operand(2));
    z3::expr is_defined = meaning_->is_defined_on_gpus(node.op(), type, operands);
    for (u32 i = 0; i < node.arity(); ++i) is_defined = is_defined && of_operand(i);
    return is_defined;
  }

  Symbol symbol_of(const Node& node, ir::Type type, Symbols operands) {
    const auto sign = [&] { return u64{1} << (meaning_->width(type) - 1); };
    switch (node.kind) {
      case Kind::Variable:
        if (type != ir::Type::Bool || split_count_ == kMostSplitBools) return meaning_->variable(type);
        return meaning_->constant(type, choices_ >> split_count_++ & 1);
      case Kind::Op: return meaning_->apply(node.op(), rule_.source_type(typing_, node), type, operands);
      case Kind::Fact: {
        Symbol fact = meaning_->variable(type);
        assume(is_trait(node.fact()) ? z3::implies(fact.bits, has_trait(node.fact(), operands[0].number))
                                     : bounds(node.fact(), fact.bits, operands[0].bits));
        return fact;
      }
      case Kind::Width: return meaning_->constant(type, meaning_->width(type_at(typing_, node.code)));
      case Kind::WideUdiv: return Symbol(wide_quotient(operands[0].bits, operands[1].bits));
      case Kind::Real: return meaning_->real(type, std::bit_cast<double>(node.literal));
      case Kind::IntMin: return meaning_->constant(type, sign());
      case Kind::IntMax: return meaning_->constant(type, sign() - 1);
      default: return meaning_->constant(type, node.literal);
    }
  }

  static z3::expr bounds(Fact fact, const z3::expr& bound, const z3::expr& x) {
    switch (fact) {
      case Fact::MaybeOnes: return (x & ~bound) == 0;
      case Fact::KnownOnes: return (bound & ~x) == 0;
      case Fact::Umin: return z3::ule(bound, x);
      case Fact::Umax: return z3::ule(x, bound);
      case Fact::Imin: return bound <= x;
      default: return x <= bound;
    }
  }

  z3::expr has_trait(Fact fact, const z3::expr& x) const {
    if (is_real_) return fact != Fact::NeverNegative || x >= 0;
    const z3::expr is_negative = test_float(Z3_mk_fpa_is_negative, x), is_zero = test_float(Z3_mk_fpa_is_zero, x);
    const z3::expr downward(context_, Z3_mk_fpa_rtn(context_));
    switch (fact) {
      case Fact::NeverNan: return !test_float(Z3_mk_fpa_is_nan, x);
      case Fact::NeverInfinite: return !test_float(Z3_mk_fpa_is_infinite, x);
      case Fact::NeverNegative: return !is_negative || is_zero;
      case Fact::NeverMinusZero: return !(is_negative && is_zero);
      default: return are_identical(x, z3::to_expr(context_, Z3_mk_fpa_round_to_integral(context_, downward, x)));
    }
  }

  z3::context& context_;
  u32 choices_;
  u32 split_count_ = 0;
  const Rule& rule_;
  Typing typing_;
  bool is_real_;
  std::unique_ptr<Meaning> meaning_;
  z3::expr premises_;
  std::vector<Symbol> symbols_;
  std::vector<z3::expr> is_defined_;  // on a GPU
};

// With each bool set both ways, most selects fold away and leave the two sides the same term.
std::vector<Formulas> all_cases(z3::context& context, const Rule& rule, const Question& question) {
  std::vector<Formulas> cases;
  do cases.emplace_back(context, rule, question, static_cast<u32>(cases.size()));
  while (cases.size() < cases[0].case_count());
  return cases;
}

z3::tactic bit_blaster(z3::context& context) {
  const auto step = [&](const char* name) { return z3::tactic(context, name); };
  z3::params sums_of_products(context);
  sums_of_products.set("som", true);
  return z3::with(step("simplify"), sums_of_products) & step("propagate-values") & step("fpa2bv") & step("simplify") &
         step("bit-blast") & step("sat");
}

z3::solver solver_for(const Rule& rule, const z3::expr& formula, u32 budget) {
  z3::context& context = formula.ctx();
  z3::solver solver = (rule.liberties & ir::kRealAlgebra) != 0 ? z3::tactic(context, "default").mk_solver()
                                                               : bit_blaster(context).mk_solver();
  z3::params limit(context);
  limit.set("rlimit", budget);
  solver.set(limit);
  solver.add(formula);
  return solver;
}

u32 steps_so_far(const z3::solver& solver) {
  const z3::stats counts = solver.statistics();
  for (u32 i = 0; i < counts.size(); ++i)
    if (counts.key(i) == "rlimit count") return counts.uint_value(i);
  return 0;
}

}  // namespace

std::string describe_bits(ir::Type type, u64 bits) {
  if (type == ir::Type::Bool) return bits != 0 ? "true" : "false";
  const u32 digits = ir::bit_width(type) / 4;
  if (ir::is_int(type)) return fmt::format("{} (0x{:0{}x})", ir::sign_extend(type, bits), bits, digits);
  const double value = ir::float_value(type, bits);
  std::string text = type == ir::Type::F64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return fmt::format("{} (0x{:0{}x})", text, bits, digits);
}

Solver::Solver(const Rule& rule) : rule_(rule) {
  // Meaning guards each case that SMT-LIB leaves open, and with this Z3 spends no functions on them.
  static std::once_flag once;
  std::call_once(once, [] { z3::set_param("rewriter.hi_fp_unspecified", true); });
  context_ = std::make_unique<z3::context>();
}

Solver::~Solver() = default;

Answer Solver::check(const Question& question) {
  const std::vector<Formulas> cases = all_cases(*context_, rule_, question);
  z3::expr is_wrong = context_->bool_val(false);
  for (const Formulas& formulas : cases) is_wrong = is_wrong || formulas.is_wrong();
  z3::solver solver = solver_for(rule_, is_wrong, question.budget);
  const z3::check_result result = solver.check();
  const u32 steps_before = std::exchange(steps_, steps_so_far(solver));
  if (result == z3::unsat) return {.kind = Answer::Kind::Holds, .steps = steps_ - steps_before};
  if (result == z3::unknown) return {};

  const z3::model model = solver.get_model();
  const auto is_true = [&](const z3::expr& formula) { return model.eval(formula, true).is_true(); };
  for (const Formulas& formulas : cases)
    if (is_true(formulas.is_wrong()))
      return {is_true(formulas.sides_agree()) ? Answer::Kind::FailsOnGpus : Answer::Kind::Fails,
              formulas.values_in(model)};
  return {};
}

bool Solver::can_apply(const Question& question) {
  z3::expr applies = context_->bool_val(false);
  for (const Formulas& formulas : all_cases(*context_, rule_, question)) applies = applies || formulas.premises();
  return solver_for(rule_, applies, question.budget).check() == z3::sat;
}

}  // namespace weft::rules

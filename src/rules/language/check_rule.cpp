// Turns a rule's typed terms into its nodes, and lists the typings at which it fires.
#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "rules/language/rule.h"
#include "rules/language/terms.h"

namespace weft::rules {
namespace {

constexpr size_t kMaxTypings = 1024;
constexpr TypeSet kFloats = set_of(ir::Type::F16) | set_of(ir::Type::F32) | set_of(ir::Type::F64);

class RuleChecker {
 public:
  explicit RuleChecker(const RuleSyntax& syntax)
      : syntax_(syntax),
        terms_(syntax.place),
        rule_{.place = syntax.place, .text = syntax.text, .liberties = syntax.liberties, .scope = syntax.scope} {}

  Rule run() {
    const u32 root = terms_.add_pattern(syntax_.pattern);
    for (const Expr& condition : syntax_.conditions) terms_.add_condition(condition);
    const size_t conditions_end = terms_.all().size();
    const u32 result = terms_.add_result(syntax_.result, root);

    add_nodes(root + 1);
    rule_.root = node_of_[root];
    pattern_types_ = static_cast<u32>(leaders_.size());
    add_nodes(conditions_end);
    rule_.conditions_end = static_cast<u32>(rule_.nodes.size());
    add_nodes(terms_.all().size());
    rule_.result = node_of_[result];

    check_uses_of_pattern();
    mark_made(rule_.result);
    list_typings();
    return std::move(rule_);
  }

 private:
  [[noreturn]] void fail_at(u32 node, std::string_view cause) const { rule_.place.fail(columns_[node], cause); }

  u8 number_type(u32 type, const Expr& where) {
    const auto found = std::find(leaders_.begin(), leaders_.end(), terms_.leader(type));
    if (found != leaders_.end()) return static_cast<u8>(found - leaders_.begin());
    if (leaders_.size() == kMaxTypeVariables)
      rule_.place.fail(where.column, fmt::format("a rule may have at most {} unrelated types", kMaxTypeVariables));
    leaders_.push_back(terms_.leader(type));
    return static_cast<u8>(leaders_.size() - 1);
  }

  // All values of one fixed type share a variable, so that equal terms merge.
  u8 number_type_of(const Term& term) {
    const TypeSet choices = terms_.choices(term.type);
    const bool is_fixed = (choices & (choices - 1)) == 0;
    return number_type(is_fixed ? fixed_types_.try_emplace(choices, term.type).first->second : term.type, *term.expr);
  }

  void add_nodes(size_t end) {
    while (node_of_.size() < end) {
      const Term& term = terms_.all()[node_of_.size()];
      Node node = term.node;
      node.type = number_type_of(term);
      if (node.kind == Kind::Width) node.code = number_type_of({.expr = term.expr, .type = term.measured_type});
      for (size_t i = 0; i < term.operands.size(); ++i) node.args[i] = node_of_[term.operands[i]];
      node_of_.push_back(merge(node, *term.expr));
    }
  }

  u8 merge(const Node& node, const Expr& expr) {
    const auto key = [](const Node& it) { return std::tie(it.kind, it.code, it.type, it.args, it.literal); };
    for (size_t i = 0; i < rule_.nodes.size(); ++i) {
      if (key(rule_.nodes[i]) != key(node)) continue;
      rule_.nodes[i].flags |= node.flags;
      return static_cast<u8>(i);
    }
    if (rule_.nodes.size() == kMaxNodes)
      rule_.place.fail(expr.column, fmt::format("a rule may have at most {} different terms", kMaxNodes));
    rule_.nodes.push_back(node);
    rule_.names.push_back(expr.name.substr(expr.name.starts_with('#')));
    columns_.push_back(expr.column);
    return static_cast<u8>(rule_.nodes.size() - 1);
  }

  void check_uses_of_pattern() const {
    for (u32 i = 0; i < rule_.nodes.size(); ++i) {
      const Node& node = rule_.nodes[i];
      if (node.kind == Kind::Fact && (node.operand() >= rule_.root || rule_.nodes[node.operand()].is(kIsConstant)))
        fail_at(i, "facts are known only of the pattern's operands, and a constant needs none");
      if (i <= rule_.root && node.is(kIsCondition)) fail_at(i, "write true in the pattern, not as a condition");
    }
    if (rule_.liberties != 0 && !has_float_op())
      rule_.place.fail(syntax_.pattern.column, "only float ops give liberties, and this pattern has none");
  }

  bool has_float_op() const {
    return std::any_of(rule_.nodes.begin(), rule_.nodes.begin() + rule_.root + 1,
                       [&](const Node& node) { return (terms_.choices(leaders_[node.type]) & kFloats) != 0; });
  }

  void mark_made(u32 index) {
    if (index == rule_.root) rule_.place.fail(syntax_.result.column, "the result contains the whole pattern: a cycle");
    Node& node = rule_.nodes[index];
    if (index < rule_.root || node.is(kIsMade)) return;
    node.flags |= kIsMade;
    for (u32 i = 0; i < node.arity() && !node.is(kIsConstant); ++i) mark_made(node.args[i]);
  }

  // A conversion in a pattern changes the type, unless the rule is about one that does not.
  bool suits_conversions(Typing typing) const {
    for (u32 i = 0; i < rule_.nodes.size(); ++i) {
      const Node& node = rule_.nodes[i];
      if (node.kind != Kind::Op) continue;
      const ir::Type from = rule_.source_type(typing, node), to = rule_.type(typing, i);
      if (node.op() == ir::Op::Bitcast && ir::bit_width(from) != ir::bit_width(to)) return false;
      const bool is_conversion = std::isupper(ir::info(node.op()).operands()[0]) != 0;
      if (is_conversion && i <= rule_.root && from == to && node.type != rule_.nodes[node.operand()].type) return false;
    }
    return true;
  }

  // Conditions on widths alone are settled here.
  bool meets_conditions(Typing typing) const {
    std::array<u64, kMaxNodes> bits{};
    std::array<bool, kMaxNodes> is_known{};
    for (u32 i = 0; i < rule_.conditions_end; ++i) {
      const Node& node = rule_.nodes[i];
      is_known[i] = node.kind != Kind::Variable && node.kind != Kind::Fact && node.is(kIsConstant);
      for (u32 k = 0; k < node.arity(); ++k) is_known[i] &= is_known[node.args[k]];
      if (is_known[i]) bits[i] = compute(rule_.nodes, node, typing, bits.data());
      if (is_known[i] && node.is(kIsCondition) && bits[i] == 0) return false;
    }
    return true;
  }

  std::vector<Typing> all_typings() const {
    std::vector<Typing> typings{0};
    for (u32 variable = 0; variable < leaders_.size(); ++variable) {
      std::vector<Typing> longer;
      for (const Typing typing : typings)
        for (u32 type = 0; type < ir::kTypeCount; ++type)
          if ((terms_.choices(leaders_[variable]) >> type & 1) != 0)
            longer.push_back(typing | typing_of(variable, static_cast<ir::Type>(type)));
      if (longer.size() > kMaxTypings)
        fail_at(rule_.root, fmt::format("a rule may hold at no more than {} choices of types", kMaxTypings));
      typings = std::move(longer);
    }
    return typings;
  }

  [[noreturn]] void fail_ambiguous(Typing one, Typing other) const {
    u32 node = 0;
    while (node + 1 < rule_.nodes.size() && rule_.type(one, node) == rule_.type(other, node)) ++node;
    fail_at(node, fmt::format("the pattern does not fix the type of '{}'; give it one with '@'", rule_.names[node]));
  }

  void list_typings() {
    const Typing in_pattern = ~Typing{0} >> (64 - 4 * pattern_types_);
    for (const Typing typing : all_typings()) {
      if (!suits_conversions(typing) || !meets_conditions(typing)) continue;
      for (const Typing earlier : rule_.typings)
        if (((earlier ^ typing) & in_pattern) == 0) fail_ambiguous(earlier, typing);
      rule_.typings.push_back(typing);
    }
    if (rule_.typings.empty()) fail_at(rule_.root, "type error: no choice of types suits this rule");
    const auto total_width = [](Typing typing) {
      u32 width = 0;
      for (u32 variable = 0; variable < kMaxTypeVariables; ++variable) width += bit_width(type_at(typing, variable));
      return std::pair(width, typing);
    };
    std::sort(rule_.typings.begin(), rule_.typings.end(),
              [&](Typing a, Typing b) { return total_width(a) < total_width(b); });
  }

  const RuleSyntax& syntax_;
  Terms terms_;
  Rule rule_;
  std::vector<u8> node_of_;   // by term
  std::vector<u32> columns_;  // by node
  std::vector<u32> leaders_;  // by the rule's type variable
  std::map<TypeSet, u32> fixed_types_;
  u32 pattern_types_ = 0;
};

}  // namespace

Rule check_rule(const RuleSyntax& syntax) { return RuleChecker(syntax).run(); }

}  // namespace weft::rules

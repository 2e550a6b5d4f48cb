// Runs the real matcher on instances of a rule, to see what the rules do together.
#pragma once

#include <optional>

#include "rules/language/compiled_rules.h"

namespace weft::rules {

using Chain = std::vector<u32>;  ///< Rules, in the order in which they fired.

struct Derivation {
  Chain from_pattern, from_result;  ///< Both end in the same value.
};

class RuleSet {
 public:
  explicit RuleSet(std::vector<Rule> rules) : rules_(std::move(rules)), compiled_(rules_) {}
  const std::vector<Rule>& rules() const { return rules_; }

  /// How the other rules reach the result of this one, if they do for every instance that is tried. Only
  /// the first `helpers` rules take part.
  std::optional<Derivation> derive(u32 rule, u32 helpers) const;
  /// Rules that undo one another without end on an instance of this one, if there are any.
  Chain find_cycle(u32 rule) const;
  /// False if other rules always get there first, or no instance meets its conditions.
  bool fires(u32 rule) const;

 private:
  class Trial;

  template <class Predicate>
  bool any_trial(u32 index, u32 instances, Predicate predicate) const;

  std::vector<Rule> rules_;
  CompiledRules compiled_;
};

}  // namespace weft::rules

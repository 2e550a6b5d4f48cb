// Compiles rules into the matcher's tables.
#pragma once

#include "rules/language/rule.h"

namespace weft::rules {

/// Owns the arrays of a RuleTable.
struct CompiledRules {
  explicit CompiledRules(std::span<const Rule> all);
  RuleTable table() const;

  std::vector<RuleRow> rules;
  std::vector<Node> nodes;
  std::vector<Typing> typings;
  std::string text;

  std::vector<Step> steps;
  std::vector<Candidate> candidates;
  std::vector<u16> candidate_lists;
  std::vector<State> states;
  std::vector<Transitions> ops;
  std::vector<u16> transitions;
  std::vector<u8> filters;
  std::vector<LiteralShape> literals;
  u32 filter_count = 0;
};

}  // namespace weft::rules

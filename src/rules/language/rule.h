// A rule that has been read and type-checked. The matcher's tables and the prover both start from this.
#pragma once

#include "rules/language/syntax.h"

namespace weft::rules {

struct Rule {
  RuleSite place;
  std::string text;

  std::vector<Node> nodes;
  std::vector<std::string> names;  ///< Of each node, as it was written.
  u32 root = 0;
  u32 conditions_end = 0;
  u32 result = 0;

  std::vector<Typing> typings;  ///< Each at which it fires, narrowest first.
  ir::Flags liberties = 0;
  u8 scope = 0;

  ir::Type type(Typing typing, u32 node) const { return type_at(typing, nodes[node].type); }
  ir::Type source_type(Typing typing, const Node& node) const { return type(typing, node.operand()); }
  /// The types in `typing` that another typing of this rule could change, as in "i8/f32".
  std::string describe(Typing typing) const;
};

/// An integer has each type that it fits, signed or unsigned. 0 and -1 are also false and true.
bool can_have_type(const Node& literal, ir::Type type);

Rule check_rule(const RuleSyntax& syntax);

/// Reads the files in order. Throws at the first error, with its file, line and column.
std::vector<Rule> read_rules(std::span<const Source> sources);

Source read_source(const std::string& path);

}  // namespace weft::rules

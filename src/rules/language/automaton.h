// Builds the tree automaton that table.h describes.
#pragma once

#include <limits>

#include "base/fail.h"
#include "rules/language/compiled_rules.h"

namespace weft::rules {

using Pattern = std::vector<Node>;  ///< The root is last.

/// Fills in the states, transitions, filters and literals. Pattern i is that of candidate i.
void build_automaton(std::span<const Pattern> patterns, CompiledRules& out);

template <class Narrow>
Narrow fit(size_t number) {
  if (number > std::numeric_limits<Narrow>::max()) fail_limit("there are too many rules for the matcher's tables");
  return static_cast<Narrow>(number);
}

}  // namespace weft::rules

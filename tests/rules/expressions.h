// Straight-line functions for the tests of rules.
#pragma once

#include "rules/language/instance.h"
#include "rules/matcher.h"

namespace weft::rules {

const std::vector<Rule>& builtin_rules();

/// Copies `function` through the matcher, and tells it the use counts.
ir::Function rewritten(const ir::Function& function, Matcher& matcher);

std::span<const ir::Value> returned(const ir::Function& function);
/// As a rule would write it. Params are a, b, c and so on.
std::string as_expression(const ir::Function& function, ir::Value value);

/// Nests random ops and instances of the rules' patterns, and returns many of the values.
ir::Function random_function(u64 seed, ir::Flags flags);

/// Each value's bits. A value that depends on the bits of a NaN has none.
Table<ir::Value, std::optional<u64>> run_function(const ir::Function& function, u64 seed);

/// The message of the error that `action` throws.
template <class Action>
std::string error_of(Action action) try {
  action();
  return "no error";
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace weft::rules

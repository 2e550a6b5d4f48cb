// `weft rules prove` and `weft rules redundant`.
#pragma once

#include "rules/language/rule.h"

namespace weft::rules {

/// The text of the *.rules files as they were when Weft was built.
std::vector<Source> builtin_sources();

struct Report {
  std::string text;
  bool has_passed = true;
};

// Each judges the rules in `file` beside the built-in ones, or with no file the built-in ones themselves.

/// Proves each rule, and looks for cycles.
Report report_proofs(const std::optional<Source>& file, u32 threads);
Report report_redundancy(const std::optional<Source>& file);

}  // namespace weft::rules

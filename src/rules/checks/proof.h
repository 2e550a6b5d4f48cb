// Proves one rule at each of its typings, as far as the solver's budget goes, and tests it at the rest.
#pragma once

#include "rules/language/rule.h"

namespace weft::rules {

struct Proof {
  enum class Verdict : u8 {
    Proven,
    ProvenOverReals,
    ProvenNarrower,  ///< And at the wider types only tested.
    Unsettled,
    Wrong,
  };

  Verdict verdict = Verdict::Proven;
  std::string detail;  ///< Indented lines: a counterexample, or which types are proven and which are not.
};

Proof prove(const Rule& rule);

}  // namespace weft::rules

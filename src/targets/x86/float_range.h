// Rough bounds on a float, from the clamps and constants that it is made of. They spare conversions their saturation.
#pragma once

#include <limits>

#include "rules/facts.h"

namespace weft::x86 {

/// Holds every value but NaN, to within a few roundings.
struct FloatRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool is_never_nan = false;
};

FloatRange range_of(const ir::Function& function, rules::FactFinder& facts, ir::Value value);

}  // namespace weft::x86

// Finds the worst error of a float built-in.
#pragma once

#include "measure/bounds.h"

namespace weft::measure {

/// A wrong NaN, or a wrong sign on an exact zero, counts as an infinite error.
struct Accuracy {
  u64 inputs = 0;
  double error = 0;  ///< In ULP, unless Bound::is_absolute.
  double x = 0, y = 0;
  double share = 0;  ///< The largest ratio of an error to what is allowed there. Over 1 is a fault.
};

/// Tries `samples` seeded inputs, or every input where one argument is a half.
Accuracy measure_sample(const Bound& bound, ir::Type type, u64 samples);

/// Tries every float, for a function of one. Its figures are within 1% of the truth.
Accuracy measure_every_float(const Bound& bound);

}  // namespace weft::measure

// The float built-ins that are not exact: for each, a reference and what Vulkan allows.
#pragma once

#include <cmath>
#include <span>

#include "ir/op.h"

namespace weft::measure {

/// The distance between the floats of `type` on either side of `value`, as Vulkan defines it.
double ulp(ir::Type type, double value);

/// Where an error is measured.
struct Point {
  ir::Type type;
  double x, y, exact;
};

struct Bound {
  std::string_view name;
  ir::Op op;
  double (*reference)(double x, double y);  ///< By libm, in doubles.
  /// The absolute error allowed. For an inherited bound it is a part of that, and so stricter than Vulkan.
  double (*allowance)(const Point&);
  double limit = HUGE_VAL;   ///< Of |x|.
  bool is_absolute = false;  ///< Whether its error is better told as a distance than in ULP.
};

std::span<const Bound> bounds();

}  // namespace weft::measure

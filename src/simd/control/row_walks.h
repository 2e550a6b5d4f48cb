#pragma once

#include "simd/analysis/shapes.h"

namespace weft::simd {

/// Runs four trips at a time of each loop in which invocations walk along rows of their own.
bool unroll_row_walks(ir::Function& function, const Shapes& shapes, const Costs& costs);

}  // namespace weft::simd

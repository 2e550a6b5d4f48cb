// What loop_over_gangs() does first to a function that it will cut at its barriers. `shapes` are the workgroup's.
#pragma once

#include "ir/module.h"
#include "simd/analysis/shapes.h"

namespace weft::simd {

/// Whether some invocations might leave a construct that holds a barrier while others stay.
bool diverges_around_barriers(const ir::Function& function, const Shapes& shapes);
/// Keeps the early exits that follow a region's last barrier inside a block of their own.
void confine_late_exits(ir::Function& function);
/// Makes every invocation pass every barrier, with a flag that says whether it is really there.
void predicate_barriers(ir::Module& module);

/// Gives loops that hold barriers a uniform counter in place of each varying one that advances uniformly.
bool split_inductions(ir::Function& function, const Shapes& shapes);

}  // namespace weft::simd

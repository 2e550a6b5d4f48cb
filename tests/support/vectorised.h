// Runs the vectoriser's output on the interpreter, with no back end.
#pragma once

#include "simd/target.h"
#include "support/run.h"

namespace weft::test {

inline constexpr u32 kLaneCounts[] = {4, 8, 16};

/// A made-up CPU. They differ in more than their lanes, so that each of Target's choices is taken by one.
simd::Target target_with(u32 lanes);

/// As run() does.
Buffers run_vectorised(ir::Module module, const Dispatch& dispatch, u32 lanes);

}  // namespace weft::test

// Serves a batch of samples whose descriptors differ between invocations.
#pragma once

#include <cstddef>

#include "builtins/images/routine.h"

namespace weft::compiler {

/// Finds the routine for the call in a block, and runs it.
using Dispatch = void (*)(std::byte* block);

/// `block` is that of a call of a mixed twin, for a CPU of so many `lanes`. The dispatchers are for batches with one
/// pair of descriptors, and with a pair for each lane.
void serve_mixed_batch(const builtins::RoutineKind& kind, const std::byte* block, u32 lanes, Dispatch shared,
                       Dispatch by_lane);

}  // namespace weft::compiler

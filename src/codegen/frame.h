#pragma once

#include "codegen/liveness.h"

namespace weft::codegen {

/// Finds the values that are read from memory, stores each right after its definition, and gives it a spill slot.
/// The slot of `cycle_breaker` is in use throughout.
void place_spills(MachineCode& code, const Liveness& liveness, Reg cycle_breaker);

}  // namespace weft::codegen

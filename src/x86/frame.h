#pragma once

#include "x86/liveness.h"

namespace weft::x86 {

/// Finds the values that are read from their homes, stores each right after its definition, and gives it a slot.
/// `spare` is in use throughout.
void place_spills(MachineCode& code, const Liveness& liveness, Reg spare);

}  // namespace weft::x86

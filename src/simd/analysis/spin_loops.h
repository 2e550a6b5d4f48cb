#pragma once

#include "ir/function.h"

namespace weft::simd {

/// Whether a loop may wait for what another subgroup of its workgroup will write. Takes typed paths and lowered ids.
bool may_spin(const ir::Function& function, u32 subgroup_size);

}  // namespace weft::simd

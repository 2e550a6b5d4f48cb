// The steps that split_variables() takes before and after giving scalars their own locals.
#pragma once

#include "opt/paths.h"

namespace weft::opt {

/// Gives each member of a large private struct a temporary of its own, so that an array in it keeps no other member
/// in memory, and can die alone. `is_own` says of each private variable whether `function` may take it over.
bool split_structs(ir::Module& module, ir::Function& function, const ScalarCounts& counts,
                   const Table<ir::VariableId, u8>& is_own);

/// Moves into memory the locals that would make SSA form quadratic.
bool pin_wide_locals(ir::Module& module, ir::Function& function);

}  // namespace weft::opt

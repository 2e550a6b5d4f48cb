// Passes that replace an op by a formula from builtins/.
#pragma once

#include "ir/module.h"

namespace weft::opt {

/// Replaces each kExpanded op in every function. For the CPU only; needs Module::subgroup_size.
void expand(ir::Module& module);

/// Replaces the given ALU ops by others, which may be lowered in turn, and marks them lowered.
/// Throws if the function has one for which there is no lowering.
void lower_ops(ir::Function& function, const ir::OpSet& ops);

}  // namespace weft::opt

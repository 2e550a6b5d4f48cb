// Passes that replace an op by a formula from builtins/.
#pragma once

#include "builtins/images/image.h"
#include "ir/module.h"

namespace weft::lower {

/// Replaces each kExpanded op in every function. For the CPU only; needs Module::subgroup_size.
void expand(ir::Module& module, const builtins::ImageRoutines& routines);

/// Replaces the given ALU ops by others, which may be lowered in turn, and marks them lowered.
/// Those in `in_vectors` stay where they are scalar. Throws if the function has one for which there is no lowering.
void lower_ops(ir::Function& function, const ir::OpSet& ops, const ir::OpSet& in_vectors = {});

}  // namespace weft::lower

// What the kExpanded ops mean on a CPU. Those on images are in image.h.
#pragma once

#include "ir/builder.h"

namespace weft::builtins {

// The operands of `inst` are values of `builder`. What these emit needs no further expanding.
ir::Value expand_alu_op(ir::Builder& builder, const ir::Inst& inst);
/// Also derivatives, for which a quad is four lanes in a row.
ir::Value expand_subgroup_op(ir::Builder& builder, const ir::Inst& inst, u32 subgroup_size);

}  // namespace weft::builtins

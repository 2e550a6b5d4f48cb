// Formulas for the ALU ops that a target may lack. Each gives what evaluate() does, ffma's apart, and wherever
// SPIR-V defines the op's result it relies on none that SPIR-V does not.
#pragma once

#include "ir/builder.h"

namespace weft::builtins {

/// Computes `inst`, whose operands are values of `builder`, by other ops. Gives no value if there is no way.
ir::Value lower_alu_op(ir::Builder& builder, const ir::Inst& inst);

bool has_lowering(ir::Op op, ir::Type source, ir::Type result);

}  // namespace weft::builtins

// Formulas for the ALU ops that a target may lack. Each gives what evaluate() does, ffma's apart, and wherever
// SPIR-V defines the op's result it relies on none that SPIR-V does not.
#pragma once

#include "ir/builder.h"

namespace weft::builtins {

/// Computes `inst`, whose operands are values of `builder`, by other ops. Gives no value if there is no way.
ir::Value lower_alu_op(ir::Builder& builder, const ir::Inst& inst);

bool has_lowering(ir::Op op, ir::Type source, ir::Type result);

/// The same for an op on doubles or 64-bit integers, with no op on either but packing and unpacking words.
ir::Value lower_to_words(ir::Builder& builder, const ir::Inst& inst);
/// Whether that takes enough instructions to be worth a call.
bool is_large_in_words(ir::Op op, ir::Type source, ir::Type result);

}  // namespace weft::builtins

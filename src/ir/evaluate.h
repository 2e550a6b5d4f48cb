// What each ALU op computes. Constant folding and the interpreter both come here.
#pragma once

#include <array>

#include "ir/op.h"

namespace weft::ir {

using Operands = std::array<u64, 4>;

constexpr bool can_evaluate(Op op) { return has(op, kAlu) && !has(op, kExpanded); }

/// `source` is the first operand's type. Needs the default floating-point environment.
u64 evaluate(Op op, Type source, Type result, const Operands& operands);

/// What an inactive lane gives to a subgroup reduction by `op`.
u64 identity_of(Op op, Type type);

}  // namespace weft::ir

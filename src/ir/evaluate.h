// What each ALU op computes. Constant folding and the interpreter both come here.
#pragma once

#include <array>

#include "ir/op.h"

namespace weft::ir {

using Operands = std::array<u64, 4>;

constexpr bool can_evaluate(Op op) { return has(op, kAlu) && !has(op, kExpanded); }

/// `source` is the first operand's type. Needs the default floating-point environment.
u64 evaluate(Op op, Type source, Type result, const Operands& operands);

/// False where evaluate() fixes a result that SPIR-V leaves open.
bool is_defined_on_gpus(Op op, Type source, Type result, const Operands& operands);

/// evaluate() on each of `count` elements. The results do not overlap the operands, and all four of those
/// can be read. An element with stray high bits gives some result, and never traps.
using RowEvaluator = void (*)(u64* results, const std::array<const u64*, 4>& operands, size_t count);
/// Null unless the op and types are common enough to have a loop of their own.
RowEvaluator row_evaluator(Op op, Type source, Type result);

/// What an inactive lane gives to a subgroup reduction by `op`.
u64 identity_of(Op op, Type type);

}  // namespace weft::ir

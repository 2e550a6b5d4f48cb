// How undefined bits spread through ALU ops.
#pragma once

#include "ir/evaluate.h"

namespace weft::check {

/// The result's undefined bits, given those of each operand. Bits that are masked, shifted or selected away do not
/// count.
u64 doubt_after(ir::Op op, ir::Type source, ir::Type result, const ir::Operands& values, const ir::Operands& doubts);

}  // namespace weft::check

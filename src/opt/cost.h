#pragma once

#include "ir/op.h"

namespace weft::opt {

/// Roughly how many simple instructions an op is worth.
constexpr u32 cost_of(ir::Op op) {
  using enum ir::Op;
  if (has(op, ir::kExpanded)) return info(op).imm == ir::Imm::Image ? 100 : 25;
  switch (op) {
    case Idiv:
    case Udiv:
    case Irem:
    case Imod:
    case Umod: return 12;
    case Fdiv:
    case Fsqrt: return 6;
    case Variable:
    case Member:
    case Element:
    case Spec: return 0;
    default: return 1;
  }
}

}  // namespace weft::opt

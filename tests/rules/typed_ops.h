// Every op that the interpreter evaluates, at every choice of types.
#pragma once

#include "rules/language/instance.h"

namespace weft::rules {

struct TypedOp {
  ir::Op op;
  ir::Type result;
  std::vector<ir::Type> operands;

  ir::Operands random_operands(Dice& dice) const;
  u64 evaluate(const ir::Operands& bits) const { return ir::evaluate(op, operands[0], result, bits); }
  std::string describe(const ir::Operands& bits) const;
};

std::vector<TypedOp> typed_ops();

}  // namespace weft::rules

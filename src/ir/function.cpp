#include "ir/function.h"

namespace weft::ir {

ValueRange Function::receivers(Value value) const {
  const Inst& inst = insts_[value];
  switch (inst.op) {
    case Op::Loop: return params(value);
    case Op::Repeat: return params(inst.target());
    case Op::Exit: return insts_[inst.target()].results;
    default: return {};
  }
}

bool Function::encloses(Region outer, Region inner) const {
  while (regions_[inner].depth > regions_[outer].depth) inner = regions_[inner].parent;
  return inner == outer;
}

}  // namespace weft::ir

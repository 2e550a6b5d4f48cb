#include "ir/function.h"

namespace weft::ir {

bool Function::encloses(Region outer, Region inner) const {
  while (regions_[inner].depth > regions_[outer].depth) inner = regions_[inner].parent;
  return inner == outer;
}

}  // namespace weft::ir

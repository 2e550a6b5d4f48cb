#include "opt/structure.h"

namespace weft::opt {

Jumps::Jumps(const ir::Function& function) : function_(function) {
  for (u32 i = 0; i < function.region_count(); ++i) {
    const ir::Value last = function[ir::Region(i)].last;
    if (!last || function[last].op == ir::Op::Unreachable) continue;
    Groups<ir::Region>& jumps = function[last].op == ir::Op::Exit ? exits_ : repeats_;
    jumps.add(function[function[last].target()].body(), last);
  }
  exits_.seal(function.region_count());
  repeats_.seal(function.region_count());
}

}  // namespace weft::opt

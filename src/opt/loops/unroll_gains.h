#pragma once

#include "opt/structure.h"

namespace weft::ir {
struct Module;
}

namespace weft::opt {

/// What unrolling a loop would win, from least to most.
enum class Gain : u8 {
  Impossible,  ///< No branch in it depends on constants and counters alone.
  Branches,
  Table,  ///< Loads from a constant table would fold.
  Array,  ///< With other such loops, it would make every index into a private array constant.
  Tile,   ///< The same, for an array that a loop which stays works on.
};

/// Indexed by each loop's body.
Table<ir::Region, Gain> find_unroll_gains(const ir::Module& module, const ir::Function& function);

}  // namespace weft::opt

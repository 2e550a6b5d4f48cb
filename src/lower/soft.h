// Lowers a module for a GPU that lacks doubles, 64-bit integers or single ops.
#pragma once

#include <string>

#include "ir/module.h"

namespace weft::lower {

struct Lowerings {
  bool soft_fp64 = false;
  bool soft_int64 = false;
  /// Each is an op's name, or a name and the one type to lower it at: "fsat", "ffloor:f64".
  std::vector<std::string> ops;

  bool empty() const { return !soft_fp64 && !soft_int64 && ops.empty(); }
};

/// A soft type becomes two words, in values and in memory, where it keeps its bytes. Everything lowered is
/// marked so in each function. The result wants optimising again. Throws, naming it, for what cannot be kept.
void lower_for_target(ir::Module& module, const Lowerings& lowerings);

}  // namespace weft::lower

#include "cli/lowering_flags.h"

#include <sstream>

namespace weft::cli {

void LoweringFlags::declare(Arguments& arguments) {
  arguments.heading("For a GPU that lacks something");
  arguments.flag("--soft-fp64", given.soft_fp64, "Compute doubles exactly, on 32-bit integers");
  arguments.flag("--soft-int64", given.soft_int64, "Compute 64-bit integers on 32-bit ones");
  arguments.list("--lower", "OP[:TYPE],...", given.ops, "Replace these ops by others, such as fsat or ffloor:f64");
}

lower::Lowerings LoweringFlags::lowerings() const {
  lower::Lowerings split{.soft_fp64 = given.soft_fp64, .soft_int64 = given.soft_int64};
  for (const std::string& list : given.ops) {
    std::istringstream names(list);
    for (std::string name; std::getline(names, name, ',');) split.ops.push_back(name);
  }
  return split;
}

}  // namespace weft::cli

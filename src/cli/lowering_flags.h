// --soft-fp64, --soft-int64 and --lower.
#pragma once

#include "cli/command.h"
#include "opt/soft.h"

namespace weft::cli {

struct LoweringFlags {
  opt::Lowerings given;

  void declare(Arguments& arguments);
  /// With each list of ops split at its commas.
  opt::Lowerings lowerings() const;
};

}  // namespace weft::cli

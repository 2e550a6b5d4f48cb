// --soft-fp64, --soft-int64 and --lower.
#pragma once

#include "cli/command.h"
#include "lower/soft.h"

namespace weft::cli {

struct LoweringFlags {
  lower::Lowerings given;

  void declare(Arguments& arguments);
  /// With each list of ops split at its commas.
  lower::Lowerings lowerings() const;
};

}  // namespace weft::cli

#pragma once

#include "check/suppressions.h"
#include "opt/options.h"
#include "runtime/kernel.h"
#include "weft/kernel.h"

namespace weft {

struct Kernel::State {
  Table<ir::VariableId, u8> is_used;
  opt::Options options;
  runtime::Kernel kernel;
  check::Suppressions suppressions;
};

}  // namespace weft

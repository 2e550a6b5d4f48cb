#pragma once

#include "check/checker.h"
#include "runtime/kernel.h"
#include "weft/kernel.h"

namespace weft {

struct Kernel::State {
  Table<ir::VariableId, u8> is_used;
  std::unique_ptr<const check::Checker> checker;  ///< If there is one, it runs in the kernel's place.
  runtime::Kernel kernel;
};

}  // namespace weft

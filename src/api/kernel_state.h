#pragma once

#include "runtime/kernel.h"
#include "weft/kernel.h"

namespace weft {

struct Kernel::State {
  Table<ir::VariableId, u8> is_used;
  runtime::Kernel kernel;
};

}  // namespace weft

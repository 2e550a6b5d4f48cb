#pragma once

#include "ir/function.h"

namespace weft::lower {

/// Makes each loop that may be waiting for another thread give up its core now and then. Takes vector code in SSA form.
void yield_in_waits(ir::Function& function);

}  // namespace weft::lower

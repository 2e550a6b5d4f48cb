// Checks the IR's invariants, which are listed at the top of verify.cpp.
#pragma once

#include "ir/module.h"

namespace weft::ir {

/// Throws Error::Kind::Internal. The message is the first fault, then its function with every fault marked.
void verify(const Module& module);

}  // namespace weft::ir

// Checks the IR's invariants, which are listed at the top of verify.cpp.
#pragma once

#include "ir/module.h"

namespace weft::ir {

/// The first fault, then its function with every fault marked. Empty for a valid module.
std::string find_faults(const Module& module);

/// Throws what find_faults() finds as Error::Kind::Internal.
void verify(const Module& module);

}  // namespace weft::ir

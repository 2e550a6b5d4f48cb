// Runs vector IR, so that the vectoriser can be tested at any lane count and apart from any back end.
#pragma once

#include <cstddef>
#include <span>

#include "ir/abi.h"
#include "ir/module.h"

namespace weft::interp {

inline constexpr u32 kMaxVectorLanes = 16;

struct VectorMachine {
  u32 lanes = 0;
  /// The calling thread's own, with `slack` bytes on each side of the module's. An access to scratch memory that goes
  /// beyond it is an error.
  std::span<std::byte> scratch;
  u32 slack = 0;
};

/// Runs workgroups [first_x, end_x) of one row, in the default floating-point environment. Takes a module from
/// `vectorise` or any later pass. What is undefined is junk, and what breaks a rule of ops/vector.def is an error.
void run_vector_code(const ir::Module& module, const VectorMachine& machine, const abi::Launch& launch, u32 first_x,
                     u32 end_x, u32 y, u32 z);

}  // namespace weft::interp

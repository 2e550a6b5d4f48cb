// All that the vectoriser knows of a CPU.
#pragma once

#include "ir/op_set.h"

namespace weft::simd {

inline constexpr u32 kMaxGang = 64;  ///< The most invocations that run together.

struct Target {
  u32 lanes = 0;      ///< Words in a vector register.
  u32 registers = 0;  ///< Vector registers.
  u32 slack = 0;      ///< Bytes on each side of scratch memory that may be read and overwritten.
  ir::OpSet lacks;    ///< ALU ops that must be lowered.
};

}  // namespace weft::simd

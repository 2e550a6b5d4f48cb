#pragma once

#include "targets/aarch64/assembler.h"

namespace weft::aarch64 {

/// In memory, the module's constant data comes first, then the pool, and then the instructions.
struct Program {
  u32 pool = 0, entry = 0;  ///< In bytes from the start.
  std::vector<Instruction> instructions;
  Table<BlockId, u32> starts;  ///< The index of each block's first instruction.
};

/// Takes code that has been allocated and laid out.
Program expand(const MachineCode& code, std::span<const BlockId> order, size_t data_bytes);

}  // namespace weft::aarch64

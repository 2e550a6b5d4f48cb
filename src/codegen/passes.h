// The passes over machine IR, in order. A target's selection comes before them, and its encoder after.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "codegen/machine.h"

namespace weft::codegen {

using UseCounts = Table<Reg, u32>;
/// Drops the instructions that nothing depends on, and counts the uses that are left.
UseCounts drop_unused(MachineCode& code);

/// Moves instructions up, into the waits of long chains.
void fill_stalls(MachineCode& code, const UseCounts& counts);

/// Gives every operand a location, adds the moves, spills and reloads, and completes the frame.
void allocate_registers(MachineCode& code);

/// Throws unless every operand's location holds that operand's value on all paths.
void check_allocation(const MachineCode& code);

/// The blocks to emit, in order. The code is no longer in SSA form afterwards.
std::vector<BlockId> lay_out(MachineCode& code);

struct Jump {
  BlockId target;  ///< Nothing where no instruction is needed.
  std::optional<Condition> condition;
};
/// The jumps that end block `id` when `next` follows it.
std::array<Jump, 2> jumps_of(const Block& block, BlockId id, BlockId next);

/// Such as `%7:v1 = add %5:v1, %2:[32]`: each virtual register, with its location once it has one.
std::string print_instruction(const MachineCode& code, const Instr& instr);
using InstructionPrinter = std::function<std::string(const MachineCode&, const Instr&)>;
/// Code that has not been laid out.
std::string print(const MachineCode& code, const InstructionPrinter& text_of = print_instruction);

}  // namespace weft::codegen

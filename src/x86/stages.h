// The back end's stages, in order.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ir/function.h"
#include "x86/machine.h"

namespace weft::x86 {

/// The ALU ops that select_instructions() has no pattern for.
ir::OpSet missing_ops();

/// Takes vectorised SSA. Makes each value in every form that might be useful, and leaves tidy() to drop the rest.
MachineCode select_instructions(const ir::Function& function);

/// Drops unused instructions, and moves loads down to their users or into them.
void tidy(MachineCode& code);

/// Gives every operand a place, adds the moves, spills and reloads, and lays out the frame.
void allocate_registers(MachineCode& code);

/// Throws unless every operand's place holds that operand's value on all paths.
void check_allocation(const MachineCode& code);

/// The blocks to emit, in order, with jumps that lead to jumps cut short and cold code last.
std::vector<BlockId> lay_out(MachineCode& code);

struct Jump {
  BlockId target;  ///< Nothing where no instruction is needed.
  std::optional<Condition> condition;
};
/// The jumps that end block `id` when `next` follows it.
std::array<Jump, 2> jumps_of(const Block& block, BlockId id, BlockId next);

struct Image {
  std::unique_ptr<u8[]> bytes;  ///< The constants, then the code. It works at any address that is a multiple of 64.
  u32 entry = 0;
  u32 size = 0;
};
Image encode(const MachineCode& code, std::span<const BlockId> order, std::span<const u8> constant_data);

/// Copies the bytes into new pages, which are executable only once they are no longer writable.
std::shared_ptr<const void> map_executable(std::span<const u8> bytes);

std::string list_instruction(const MachineCode& code, const Instr& instr);
std::string list_code(const MachineCode& code, std::span<const BlockId> order);

}  // namespace weft::x86

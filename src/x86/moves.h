#pragma once

#include "x86/machine.h"

namespace weft::x86 {

Instr make_move(const MachineCode& code, Operand to, Operand from);

/// Orders moves that should all happen at once.
class MoveSequencer {
 public:
  struct Move {
    Operand to, from;
  };

  explicit MoveSequencer(MachineCode& code);
  /// `busy` has a bit for each register that holds something before or after the moves.
  void append(std::vector<Instr>& out, std::vector<Move>& moves, u32 busy);
  /// The register whose home holds a vector while a cycle is broken.
  Reg spare() const { return spare_; }

 private:
  static constexpr u32 kNone = ~0U;
  struct Cell {
    u32 readers = 0;
    u32 writer = kNone;
  };
  Cell& cell(const Operand& operand) {
    return cells_[operand.place == kHome ? kRegisterCount + operand.reg.index : operand.place];
  }

  const MachineCode& code_;
  Reg spare_;
  std::vector<Cell> cells_;  // the registers, then the homes
  std::vector<u32> ready_;
};

}  // namespace weft::x86

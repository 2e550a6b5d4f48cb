// Sequences a parallel move (after Boissinot and others, "Revisiting Out-of-SSA Translation", 2009). A move is ready
// once nothing still has to read its destination. When none is, only cycles are left, and setting one source aside
// opens its cycle:
//
//   a, b, c = b, a, a    ==>    c = a;  scratch = b;  b = a;  a = scratch
#pragma once

#include "codegen/machine.h"

namespace weft::codegen {

Instr make_move(const MachineCode& code, Operand to, Operand from);

class MoveSequencer {
 public:
  struct Move {
    Operand to, from;
  };

  explicit MoveSequencer(MachineCode& code);
  /// `busy` has each register that holds something before or after the moves.
  void append(std::vector<Instr>& out, std::vector<Move>& moves, RegisterSet busy);
  /// The virtual register that holds a vector while a cycle is broken, in memory if no register is idle.
  Reg cycle_breaker() const { return cycle_breaker_; }

 private:
  static constexpr u32 kNone = ~0U;
  struct Cell {
    u32 readers = 0;
    u32 writer = kNone;
  };
  Cell& cell(const Operand& operand) {
    return cells_[operand.is_in_memory() ? kMaxRegisters + operand.reg.index : operand.location];
  }

  Operand aside_for(Reg reg, RegisterSet idle_vectors) const;

  const MachineCode& code_;
  Reg cycle_breaker_;
  std::vector<Cell> cells_;  // the registers, then each virtual register's slot
  std::vector<u32> ready_;
};

}  // namespace weft::codegen

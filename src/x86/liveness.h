// Where each register is used, along the blocks' order. Structured control flow needs no dataflow analysis:
// a value lives from its definition to its last use, and to the end of any loop that it is invariant in.
#pragma once

#include "x86/machine.h"

namespace weft::x86 {

/// A block's params, each instruction and its end have one each.
using Position = u32;
inline constexpr Position kNever = ~0U;

class Liveness {
 public:
  explicit Liveness(const MachineCode& code);

  Position start(BlockId block) const { return starts_[block]; }
  Position end(BlockId block) const { return starts_[BlockId(block.index + 1)] - 1; }
  Position definition(Reg reg) const { return definitions_[reg]; }
  Position last_use(Reg reg) const { return firsts_[reg] == ends_[reg] ? definitions_[reg] : uses_[ends_[reg] - 1].at; }

  /// Positions must be asked about in order. Uses in the other arm of an open branch do not count.
  void enter(BlockId block);
  bool is_live_after(Reg reg, Position now) { return next_use(reg, now) != nullptr; }
  /// How long until a register is worth having: a use in cold code, or in the loop's next trip, counts as late.
  u64 distance(Reg reg, Position now);

  struct Invariant {
    Reg reg;
    u32 weight;
  };
  struct Loop {
    std::array<u32, 2> pressure{};      ///< By bank, of the values that it defines.
    std::vector<Invariant> invariants;  ///< What its own hot blocks use, the most wanted first.
    bool is_innermost = true;
  };
  const Loop& loop(BlockId header) const { return loops_[loop_numbers_[header]]; }

 private:
  enum class Need : u8 { Now, Cold, NextTrip };
  struct Use {
    Position at;
    Need need;
  };

  void find_uses();
  void find_pressures();
  const Use* next_use(Reg reg, Position now);
  Position skipped_until(Position at) const;

  const MachineCode& code_;
  Table<BlockId, Position> starts_;
  Table<Reg, Position> definitions_;
  std::vector<Use> uses_;  // each register's, in order
  Table<Reg, u32> firsts_, cursors_, ends_;
  std::vector<Loop> loops_;
  Table<BlockId, u32> loop_numbers_;
  std::vector<std::pair<Position, Position>> skipped_;  // innermost last
};

}  // namespace weft::x86

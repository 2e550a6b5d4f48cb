// Live ranges and next-use distances, on one line of positions along the blocks' order.
//
// Structured control flow needs no dataflow analysis (as in Wimmer and Franz, "Linear Scan Register Allocation on SSA
// Form", 2010): a value lives from its definition to its last use, and to the end of any loop that it is invariant in.
//
//   position                              n   i   j
//   1  b0(n):                             *
//   2    jump b1(0)                       |
//   3  b1(i):         ; loop              |   *
//   4    j = add i, n                     u   u   *       n's last real use is here,
//   5    jump b1(j)                       t       u       and the next trip adds one at the loop's end
#pragma once

#include "codegen/machine.h"

namespace weft::codegen {

/// A block's params, each instruction and its end have one each. Constants are defined at 0.
using Position = u32;
inline constexpr Position kNever = ~0U;

/// Both ends are part of it.
struct Interval {
  Position first = kNever, last = 0;

  bool empty() const { return first == kNever; }
  bool ends_before(const Interval& other) const { return last < other.first; }
  void cover(Position position) {
    first = position < first ? position : first;
    last = position > last ? position : last;
  }
};

class Liveness {
 public:
  explicit Liveness(const MachineCode& code);

  Position start(BlockId block) const { return starts_[block]; }
  Position end(BlockId block) const { return starts_[after(block)] - 1; }
  /// From its definition to its last use.
  Interval range(Reg reg) const {
    return {definitions_[reg], firsts_[reg] == ends_[reg] ? definitions_[reg] : uses_[ends_[reg] - 1].at};
  }

  /// Positions must be asked about in order. Uses in the other arm of an open branch do not count.
  void enter(BlockId block);
  bool is_live_after(Reg reg, Position now) { return next_use(reg, now) != nullptr; }
  /// How long until a register is worth having: a use in cold code, or in the loop's next trip, counts as late.
  u64 distance(Reg reg, Position now);
  /// Whether a hot call comes after `now` and before the last use.
  bool crosses_call(Reg reg, Position now) const;

  struct Invariant {
    Reg reg;
    u32 weight;
  };
  struct Loop {
    std::array<u32, kBanks.size()> pressure{};  ///< Of the values that it defines.
    std::vector<Invariant> invariants;          ///< What its own hot blocks use, the most wanted first.
    bool is_innermost = true;
    bool has_call = false;  ///< A hot one, however deep.
  };
  const Loop& loop(BlockId header) const { return loops_[loop_numbers_[header]]; }

 private:
  enum class Need : u8 { Now, Cold, NextTrip };
  struct Use {
    Position at;
    Need need;
  };
  class UseFinder;

  void sort_uses(std::span<const std::pair<Reg, Use>> found);
  void find_pressures();
  const Use* next_use(Reg reg, Position now);
  Position skipped_until(Position at) const;

  const MachineCode& code_;
  Table<BlockId, Position> starts_;
  Table<Reg, Position> definitions_;
  std::vector<Use> uses_;  // each register's, in order
  Table<Reg, u32> firsts_, cursors_, ends_;
  std::vector<Position> calls_;
  std::vector<Loop> loops_;
  Table<BlockId, u32> loop_numbers_;
  std::vector<Interval> skipped_;  // the second arm of each branch whose first we are in, innermost last
};

}  // namespace weft::codegen

// List scheduling (Gibbons and Muchnick, "Efficient Instruction Scheduling for a Pipelined Architecture", 1986), for a
// CPU that reorders too. Its queue holds a few dozen waiting instructions, so a long chain clogs it, and independent
// work behind the chain cannot start. The source's order is kept, since it needs few registers; but while the next
// instruction would have long to wait, later ones that are ready go first:
//
//   a = sqrt x                 a = sqrt x
//   b = div 1, a               c = sqrt y
//   ...forty that need b       b = div 1, a
//   c = sqrt y          ==>    d = div 1, c
//   d = div 1, c               ...forty that need b
#include <algorithm>
#include <utility>

#include "codegen/passes.h"

namespace weft::codegen {
namespace {

// Time is counted in issue slots.
constexpr u32 kSlotsInCycle = 4;
constexpr u32 kHiddenWait = 4 * kSlotsInCycle;
constexpr size_t kLeastBlock = 60;  // A shorter one fits in the CPU's queue.
constexpr size_t kLookAhead = 144;
/// Results that are live sooner than the source had them. Each may cost a spill.
constexpr u32 kMostEarlyValues = 8;

class StallFiller {
 public:
  StallFiller(const MachineCode& code, const UseCounts& counts)
      : code_(code), uses_left_(counts), ready_at_(code.regs.size()), is_early_(code.regs.size()) {}

  void run(std::vector<Instr>& instrs) {
    out_.clear();
    out_.reserve(instrs.size());
    has_moved_.assign(instrs.size(), 0);
    for (const Instr& instr : instrs)
      if (instr.result) ready_at_[instr.result.reg] = kNever;
    for (size_t next = 0; next < instrs.size(); ++next) {
      const Instr& instr = instrs[next];
      if (has_moved_[next] != 0) {
        forget_if_early(instr.result.reg);
        continue;
      }
      if (would_wait(instr) && (out_.empty() || !code_.info(out_.back()).has(kSetsFlags))) fill_before(instrs, next);
      if (would_wait(instr)) now_ = start_of(instr) - kHiddenWait;
      place(instr);
    }
    instrs.swap(out_);
  }

 private:
  static constexpr u32 kNever = ~0U;

  u32 start_of(const Instr& instr) const {
    u32 start = now_;
    for (const Operand& use : instr.uses)
      if (use) start = std::max(start, ready_at_[use.reg]);
    return start;
  }
  bool would_wait(const Instr& instr) const {
    return std::ranges::any_of(instr.uses,
                               [&](const Operand& use) { return use && ready_at_[use.reg] > now_ + kHiddenWait; });
  }
  bool has_room_for(const Instr& instr) const {
    const auto ends_early_value = [&](const Operand& use) {
      return use && is_early_[use.reg] != 0 && uses_left_[use.reg] == 1;
    };
    return early_values_ < kMostEarlyValues || std::ranges::any_of(instr.uses, ends_early_value);
  }

  void fill_before(std::span<const Instr> instrs, size_t next) {
    bool may_load = true;
    for (size_t i = next, end = std::min(next + kLookAhead, instrs.size()); i < end; ++i) {
      const Instr& instr = instrs[i];
      const OpcodeInfo& info = code_.info(instr);
      if (info.has(kClobbersAsCall)) return;
      may_load &= !info.has(kHasEffect) && !instr.is_pinned;
      const bool may_move = has_moved_[i] == 0 && info.latency != 0 && (may_load || instr.memory_source < 0);
      if (!may_move || would_wait(instr) || !has_room_for(instr)) continue;
      place(instr);
      has_moved_[i] = is_early_[instr.result.reg] = 1;
      ++early_values_;
      if (!would_wait(instrs[next])) return;
    }
  }

  void place(const Instr& instr) {
    if (instr.result) ready_at_[instr.result.reg] = start_of(instr) + code_.info(instr).latency * kSlotsInCycle;
    for (const Operand& use : instr.uses)
      if (use && --uses_left_[use.reg] == 0) forget_if_early(use.reg);
    out_.push_back(instr);
    ++now_;
  }
  void forget_if_early(Reg reg) { early_values_ -= std::exchange(is_early_[reg], 0); }

  const MachineCode& code_;
  UseCounts uses_left_;
  Table<Reg, u32> ready_at_;
  Table<Reg, u8> is_early_;
  std::vector<u8> has_moved_;
  std::vector<Instr> out_;
  u32 now_ = 0;
  u32 early_values_ = 0;
};

}  // namespace

void fill_stalls(MachineCode& code, const UseCounts& counts) {
  StallFiller filler(code, counts);
  for (Block& block : code.blocks)
    if (block.instrs.size() >= kLeastBlock && !block.is_cold) filler.run(block.instrs);
}

}  // namespace weft::codegen

#include "x86/liveness.h"

#include <algorithm>

namespace weft::x86 {

Liveness::Liveness(const MachineCode& code)
    : code_(code), definitions_(code.regs.size()), loop_numbers_(code.blocks.size()) {
  Position at = 1;  // constants are defined at 0
  for (const Block& block : code.blocks) {
    starts_.add(at);
    for (const Operand& param : block.params) definitions_[param.reg] = at;
    for (const Instr& instr : block.instrs) {
      ++at;
      if (instr.result) definitions_[instr.result.reg] = at;
    }
    at += 2;
  }
  starts_.add(at);
  find_uses();
  find_pressures();
}

void Liveness::find_uses() {
  struct OpenLoop {
    BlockId header;
    std::vector<Reg> kept_alive;
  };
  std::vector<std::pair<Reg, Use>> found;
  found.reserve(3 * size_t{starts_[BlockId(code_.blocks.size())]});
  std::vector<OpenLoop> open;
  Table<Reg, BlockId> kept_by(code_.regs.size());
  Table<Reg, u32> invariant_numbers(code_.regs.size());

  const auto note = [&](Reg reg, Position at, bool is_cold, u32 weight) {
    found.push_back({reg, {at, is_cold ? Need::Cold : Need::Now}});
    if (open.empty() || definitions_[reg] >= start(open.back().header)) return;
    OpenLoop& outermost = *std::ranges::partition_point(
        open, [&](const OpenLoop& loop) { return start(loop.header) <= definitions_[reg]; });
    if (std::exchange(kept_by[reg], outermost.header) != outermost.header) outermost.kept_alive.push_back(reg);
    if (is_cold || weight == 0) return;
    std::vector<Invariant>& invariants = loops_[loop_numbers_[open.back().header]].invariants;
    u32& number = invariant_numbers[reg];
    if (number >= invariants.size() || invariants[number].reg != reg) {
      number = static_cast<u32>(invariants.size());
      invariants.push_back({reg, 0});
    }
    invariants[number].weight += weight;
  };

  for (const BlockId id : code_.blocks.ids()) {
    const Block& block = code_.blocks[id];
    if (block.loop_end) {
      if (!open.empty() && !block.is_cold) loops_[loop_numbers_[open.back().header]].is_innermost = false;
      loop_numbers_[id] = static_cast<u32>(loops_.size());
      loops_.emplace_back();
      open.push_back({id});
    }
    const bool is_cold = block.is_cold && (open.empty() || !code_.blocks[open.back().header].is_cold);
    Position at = start(id);
    for (const Instr& instr : block.instrs) {
      ++at;
      const u32 free =
          instr.memory_source < 0 ? sources_allowed_in_memory(instr.form()) | has(instr.mnemonic, kCommutes) : 0;
      for (u32 i = 0; i < instr.uses.size(); ++i) {
        const bool stays_home = (sources_needed_in_memory(instr.form()) >> i & 1) != 0;
        if (instr.uses[i]) note(instr.uses[i].reg, at, is_cold || stays_home, (free >> i & 1) != 0 ? 1 : 3);
      }
    }
    for (const Reg arg : block.args)
      if (arg) note(arg, end(id), is_cold, 0);
    for (; !open.empty() && code_.blocks[open.back().header].loop_end.index == id.index + 1; open.pop_back()) {
      for (const Reg reg : open.back().kept_alive) found.push_back({reg, {end(id), Need::NextTrip}});
      std::ranges::stable_sort(loops_[loop_numbers_[open.back().header]].invariants, std::greater(),
                               &Invariant::weight);
    }
  }

  // A counting sort by register keeps each one's uses in order.
  firsts_ = Table<Reg, u32>(code_.regs.size());
  for (const auto& entry : found) ++firsts_[entry.first];
  u32 total = 0;
  for (u32& first : firsts_) total += std::exchange(first, total);
  cursors_ = ends_ = firsts_;
  uses_.resize(found.size());
  for (const auto& [reg, use] : found) uses_[ends_[reg]++] = use;
}

void Liveness::find_pressures() {
  if (loops_.empty()) return;
  std::vector<std::array<i32, 2>> live(starts_[BlockId(code_.blocks.size())] + 1);
  for (const Reg reg : code_.regs.ids()) {
    if (definitions_[reg] == 0) continue;
    // A value that only waits in memory for its last users holds no register.
    u32 last = ends_[reg];
    while (last > firsts_[reg] && uses_[last - 1].need == Need::Cold) --last;
    const auto bank = static_cast<u32>(code_.regs[reg].bank);
    ++live[definitions_[reg]][bank];
    --live[last == firsts_[reg] ? definitions_[reg] + 1 : uses_[last - 1].at][bank];
  }
  for (size_t at = 1; at < live.size(); ++at)
    for (const u32 bank : {0U, 1U}) live[at][bank] += live[at - 1][bank];

  for (const BlockId header : code_.blocks.ids()) {
    const Block& first = code_.blocks[header];
    if (!first.loop_end) continue;
    Loop& loop = loops_[loop_numbers_[header]];
    const std::array<i32, 2> outside = live[start(header) - 1];
    for (const BlockId id : IdRange<BlockId>{header, first.loop_end.index - header.index}) {
      if (code_.blocks[id].is_cold && !first.is_cold) continue;
      for (Position at = start(id); at < end(id); ++at)
        for (const u32 bank : {0U, 1U})
          loop.pressure[bank] = std::max<i32>(loop.pressure[bank], live[at][bank] - outside[bank]);
    }
  }
}

void Liveness::enter(BlockId block) {
  while (!skipped_.empty() && skipped_.back().first <= start(block)) skipped_.pop_back();
  if (block.index == 0) return;
  const Block& previous = code_.blocks[BlockId(block.index - 1)];
  if (previous.end == Block::End::Branch) skipped_.emplace_back(start(previous.target), start(previous.arms_end));
}

// The end of the skipped arm that holds `at`, or 0.
Position Liveness::skipped_until(Position at) const {
  for (size_t i = skipped_.size(); i-- > 0 && at >= skipped_[i].first;)
    if (at < skipped_[i].second) return skipped_[i].second;
  return 0;
}

const Liveness::Use* Liveness::next_use(Reg reg, Position now) {
  u32& cursor = cursors_[reg];
  while (cursor < ends_[reg] && uses_[cursor].at <= now) ++cursor;
  const Use* const end = uses_.data() + ends_[reg];
  for (const Use* use = uses_.data() + cursor; use != end;) {
    // A loop around the branch may end where its second arm does.
    const Position until = skipped_until(use->at);
    if (until == 0 || (use->need == Need::NextTrip && use->at == until - 1)) return use;
    use = std::partition_point(use + 1, end, [&](const Use& later) { return later.at < until - 1; });
  }
  return nullptr;
}

u64 Liveness::distance(Reg reg, Position now) {
  constexpr u32 kLookAhead = 8;
  const Use* first = next_use(reg, now);
  if (first == nullptr) return ~u64{0};
  const Use* const end = std::min<const Use*>(uses_.data() + ends_[reg], first + kLookAhead);
  for (const Use* use = first; use != end; ++use)
    if (use->need == Need::NextTrip || (use->need == Need::Now && skipped_until(use->at) == 0)) return use->at - now;
  return (u64{1} << 32) + (first->at - now);
}

}  // namespace weft::x86

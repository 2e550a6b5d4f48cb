#include "codegen/liveness.h"

#include <algorithm>

namespace weft::codegen {

/// Lists every use in order of position, and describes the loops on the way.
class Liveness::UseFinder {
 public:
  explicit UseFinder(Liveness& liveness)
      : liveness_(liveness), code_(liveness.code_), kept_by_(code_.regs.size()), invariant_numbers_(code_.regs.size()) {
    found.reserve(size_t{3} * liveness.start(BlockId(code_.blocks.size())));
    for (const BlockId id : code_.blocks.ids()) {
      if (code_.blocks[id].loop_end) open_loop(id);
      visit(id);
      while (!open_.empty() && code_.blocks[open_.back().header].loop_end == after(id)) close_loop(liveness.end(id));
    }
  }

  std::vector<std::pair<Reg, Use>> found;

 private:
  // What a use adds to an invariant's claim on a register.
  static constexpr u32 kAsArgument = 0, kIfFoldable = 1, kInRegister = 3;

  struct OpenLoop {
    BlockId header;
    std::vector<Reg> kept_alive;
  };

  Loop& innermost() { return liveness_.loops_[liveness_.loop_numbers_[open_.back().header]]; }

  void open_loop(BlockId header) {
    if (!open_.empty() && !code_.blocks[header].is_cold) innermost().is_innermost = false;
    liveness_.loop_numbers_[header] = static_cast<u32>(liveness_.loops_.size());
    liveness_.loops_.emplace_back();
    open_.push_back({header});
  }

  void close_loop(Position end) {
    for (const Reg reg : open_.back().kept_alive) found.push_back({reg, {end, Need::NextTrip}});
    std::ranges::stable_sort(innermost().invariants, std::greater(), &Invariant::weight);
    const bool has_hot_call = innermost().has_call && !code_.blocks[open_.back().header].is_cold;
    open_.pop_back();
    if (has_hot_call && !open_.empty()) innermost().has_call = true;
  }

  void visit(BlockId id) {
    const Block& block = code_.blocks[id];
    // Within a cold loop, nothing is colder than the rest.
    const bool is_cold = block.is_cold && (open_.empty() || !code_.blocks[open_.back().header].is_cold);
    Position at = liveness_.start(id);
    for (const Instr& instr : block.instrs) {
      ++at;
      const OpcodeInfo& info = code_.info(instr);
      u32 foldable = code_.foldable_sources(instr);
      if (foldable != 0 && info.has(kCommutes)) foldable |= 1;
      for (u32 i = 0; i < instr.uses.size(); ++i) {
        if (!instr.uses[i]) continue;
        const bool stays_in_memory = (info.must_be_in_memory >> i & 1) != 0;
        note(instr.uses[i].reg, at, is_cold || stays_in_memory, (foldable >> i & 1) != 0 ? kIfFoldable : kInRegister);
      }
      if (!info.has(kClobbersAsCall) || is_cold) continue;
      liveness_.calls_.push_back(at);
      if (!open_.empty()) innermost().has_call = true;
    }
    for (const Reg arg : block.args)
      if (arg) note(arg, liveness_.end(id), is_cold, kAsArgument);
  }

  void note(Reg reg, Position at, bool is_cold, u32 weight) {
    found.push_back({reg, {at, is_cold ? Need::Cold : Need::Now}});
    const auto holds_definition = [&](const OpenLoop& loop) {
      return liveness_.start(loop.header) <= liveness_.definitions_[reg];
    };
    if (open_.empty() || holds_definition(open_.back())) return;
    OpenLoop& outermost = *std::ranges::partition_point(open_, holds_definition);
    if (std::exchange(kept_by_[reg], outermost.header) != outermost.header) outermost.kept_alive.push_back(reg);
    if (is_cold || weight == 0) return;

    std::vector<Invariant>& invariants = innermost().invariants;
    u32& number = invariant_numbers_[reg];
    if (number >= invariants.size() || invariants[number].reg != reg) {
      number = static_cast<u32>(invariants.size());
      invariants.push_back({reg, 0});
    }
    invariants[number].weight += weight;
  }

  Liveness& liveness_;
  const MachineCode& code_;
  std::vector<OpenLoop> open_;
  Table<Reg, BlockId> kept_by_;
  Table<Reg, u32> invariant_numbers_;
};

Liveness::Liveness(const MachineCode& code)
    : code_(code), definitions_(code.regs.size()), loop_numbers_(code.blocks.size()) {
  Position at = 0;
  for (const Block& block : code.blocks) {
    starts_.add(++at);
    for (const Operand& param : block.params) definitions_[param.reg] = at;
    for (const Instr& instr : block.instrs) {
      ++at;
      if (instr.result) definitions_[instr.result.reg] = at;
    }
    ++at;  // the block's end
  }
  starts_.add(++at);
  sort_uses(UseFinder(*this).found);
  find_pressures();
}

// A counting sort by register keeps each one's uses in order.
void Liveness::sort_uses(std::span<const std::pair<Reg, Use>> found) {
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
  using Counts = std::array<i32, kBanks.size()>;
  std::vector<Counts> live(start(BlockId(code_.blocks.size())) + 1);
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
    for (u32 bank = 0; bank < kBanks.size(); ++bank) live[at][bank] += live[at - 1][bank];

  for (const BlockId header : code_.blocks.ids()) {
    const Block& first = code_.blocks[header];
    if (!first.loop_end) continue;
    Loop& loop = loops_[loop_numbers_[header]];
    const Counts outside = live[start(header) - 1];
    for (const BlockId id : IdRange<BlockId>{header, first.loop_end.index - header.index}) {
      if (code_.blocks[id].is_cold && !first.is_cold) continue;
      for (Position at = start(id); at < end(id); ++at)
        for (u32 bank = 0; bank < kBanks.size(); ++bank)
          loop.pressure[bank] = std::max<i32>(loop.pressure[bank], live[at][bank] - outside[bank]);
    }
  }
}

void Liveness::enter(BlockId block) {
  while (!skipped_.empty() && skipped_.back().first <= start(block)) skipped_.pop_back();
  if (block == kEntryBlock) return;
  const Block& previous = code_.blocks[BlockId(block.index - 1)];
  if (previous.end == Block::End::Branch) skipped_.push_back({start(previous.target), start(previous.arms_end) - 1});
}

// The last position of the skipped arm that holds `at`, or 0.
Position Liveness::skipped_until(Position at) const {
  for (size_t i = skipped_.size(); i-- > 0 && at >= skipped_[i].first;)
    if (at <= skipped_[i].last) return skipped_[i].last;
  return 0;
}

const Liveness::Use* Liveness::next_use(Reg reg, Position now) {
  u32& cursor = cursors_[reg];
  while (cursor < ends_[reg] && uses_[cursor].at <= now) ++cursor;
  const Use* const end = uses_.data() + ends_[reg];
  for (const Use* use = uses_.data() + cursor; use != end;) {
    // A loop around the branch may end where its second arm does.
    const Position arm_end = skipped_until(use->at);
    if (arm_end == 0 || (use->need == Need::NextTrip && use->at == arm_end)) return use;
    use = std::partition_point(use + 1, end, [&](const Use& later) { return later.at < arm_end; });
  }
  return nullptr;
}

u64 Liveness::distance(Reg reg, Position now) {
  constexpr u32 kLookAhead = 8;
  constexpr u64 kAfterAllHotUses = u64{1} << 32;
  const Use* first = next_use(reg, now);
  if (first == nullptr) return ~u64{0};
  const Use* const end = first + std::min<ptrdiff_t>(uses_.data() + ends_[reg] - first, kLookAhead);
  for (const Use* use = first; use != end; ++use)
    if (use->need == Need::NextTrip || (use->need == Need::Now && skipped_until(use->at) == 0)) return use->at - now;
  return kAfterAllHotUses + (first->at - now);
}

bool Liveness::crosses_call(Reg reg, Position now) const {
  const auto call = std::ranges::upper_bound(calls_, now);
  return call != calls_.end() && *call < range(reg).last;
}

}  // namespace weft::codegen

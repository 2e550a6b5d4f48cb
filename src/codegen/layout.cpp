// Block placement: jump threading, loop rotation by tail duplication, and cold code last.
//
//   head: cmp i, n              head: cmp i, n
//         jge done                    jge done
//   body: ...           ==>     body: ...
//         jmp head                    cmp i, n
//   done:                             jl body
//                               done:
//
// This follows allocation, when a copy of a block needs no renaming: every way into it has the same locations.
#include <algorithm>

#include "codegen/passes.h"

namespace weft::codegen {
namespace {

// Returns the blocks that do more than jump, and points every edge at one of those.
std::vector<BlockId> thread_jumps(MachineCode& code) {
  // Back to front, so that chains of forward jumps collapse in one walk.
  Table<BlockId, BlockId> destinations(code.blocks.size());
  std::vector<BlockId> kept;
  for (u32 i = code.blocks.size(); i-- > 0;) {
    const BlockId id(i);
    const Block& block = code.blocks[id];
    const bool only_jumps =
        id != kEntryBlock && block.instrs.empty() && block.end == Block::End::Jump && !block.loop_end;
    destinations[id] = !only_jumps ? id : block.target < id ? block.target : destinations[block.target];
    if (!only_jumps) kept.push_back(id);
  }
  for (const BlockId id : kept) {
    Block& block = code.blocks[id];
    if (block.end == Block::End::Branch) block.taken = destinations[after(id)];
    if (block.end != Block::End::Return) block.target = destinations[block.target];
    block.starts_trip = block.loop_end && !block.is_cold;
  }
  std::ranges::reverse(kept);
  return kept;
}

// Where a short header only decides whether to leave its loop, the block at which a trip goes on.
BlockId after_exit_test(const MachineCode& code, BlockId id) {
  constexpr size_t kShortHeader = 4;
  const Block& header = code.blocks[id];
  if (header.end != Block::End::Branch || header.instrs.size() > kShortHeader) return {};
  const auto stays = [&](BlockId arm) { return arm >= id && arm < header.loop_end && !code.blocks[arm].leaves_loop; };
  if (stays(header.taken) == stays(header.target)) return {};
  return stays(header.taken) ? header.taken : header.target;
}

void rotate_loops(MachineCode& code, std::span<const BlockId> blocks) {
  for (const BlockId id : blocks) {
    Block& latch = code.blocks[id];
    if (latch.end != Block::End::Jump || latch.target >= id || latch.is_cold) continue;
    const BlockId body = after_exit_test(code, latch.target);
    if (!body) continue;
    Block& header = code.blocks[latch.target];
    latch.instrs.insert(latch.instrs.end(), header.instrs.begin(), header.instrs.end());
    latch.end = Block::End::Branch;
    latch.condition = header.condition;
    latch.taken = header.taken;
    latch.target = header.target;
    header.starts_trip = false;
    code.blocks[body].starts_trip = true;
  }
}

}  // namespace

std::vector<BlockId> lay_out(MachineCode& code) {
  std::vector<BlockId> order = thread_jumps(code);
  rotate_loops(code, order);
  std::stable_partition(order.begin() + 1, order.end(),
                        [&](BlockId id) { return !code.blocks[id].is_cold && !code.blocks[id].leaves_loop; });
  return order;
}

std::array<Jump, 2> jumps_of(const Block& block, BlockId id, BlockId next) {
  const auto unless_next = [&](BlockId target) { return Jump{target == next ? BlockId() : target}; };
  if (block.end == Block::End::Return) return {};
  if (block.end == Block::End::Jump) return {unless_next(block.target)};
  // Where neither arm follows, the one that goes back is the likelier, and takes the first jump.
  const bool prefers_target =
      block.target != next && block.target <= id && (block.taken > id || block.taken < block.target);
  if (block.taken == next || prefers_target)
    return {Jump{block.target, opposite(block.condition)}, unless_next(block.taken)};
  return {Jump{block.taken, block.condition}, unless_next(block.target)};
}

}  // namespace weft::codegen

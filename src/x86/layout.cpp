#include <algorithm>

#include "x86/stages.h"

namespace weft::x86 {

std::vector<BlockId> lay_out(MachineCode& code) {
  // Where each block really leads. Back to front, so that chains of forward jumps collapse in one walk.
  Table<BlockId, BlockId> destinations(code.blocks.size());
  std::vector<BlockId> order;
  for (u32 i = code.blocks.size(); i-- > 0;) {
    const BlockId id(i);
    const Block& block = code.blocks[id];
    const bool only_jumps = i != 0 && block.instrs.empty() && block.end == Block::End::Jump && !block.loop_end;
    destinations[id] = !only_jumps ? id : block.target < id ? block.target : destinations[block.target];
    if (!only_jumps) order.push_back(id);
  }
  for (const BlockId id : order) {
    Block& block = code.blocks[id];
    if (block.end == Block::End::Branch) block.taken = destinations[BlockId(id.index + 1)];
    if (block.end != Block::End::Return) block.target = destinations[block.target];
  }
  std::ranges::reverse(order);
  std::stable_partition(order.begin() + 1, order.end(),
                        [&](BlockId id) { return !code.blocks[id].is_cold && !code.blocks[id].leaves_loop; });
  return order;
}

std::array<Jump, 2> jumps_of(const Block& block, BlockId id, BlockId next) {
  const auto unless_next = [&](BlockId target) { return Jump{target == next ? BlockId() : target}; };
  if (block.end == Block::End::Return) return {};
  if (block.end == Block::End::Jump) return {unless_next(block.target)};
  if (block.taken == next || (block.target != next && block.target <= id))
    return {Jump{block.target, opposite(block.condition)}, unless_next(block.taken)};
  return {Jump{block.taken, block.condition}, unless_next(block.target)};
}

}  // namespace weft::x86

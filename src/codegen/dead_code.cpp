#include "codegen/passes.h"

namespace weft::codegen {

// Back to front, so that users come before what they use. Loop params go the other way, and are all kept.
UseCounts drop_unused(MachineCode& code) {
  UseCounts counts(code.regs.size());
  for (u32 i = code.blocks.size(); i-- > 0;) {
    Block& block = code.blocks[BlockId(i)];
    for (const Reg arg : block.args)
      if (arg) ++counts[arg];
    auto kept = block.instrs.end();
    bool is_next_kept = true;
    for (size_t at = block.instrs.size(); at-- > 0;) {
      const Instr& instr = block.instrs[at];
      const OpcodeInfo& info = code.info(instr);
      if (!info.has(kSetsFlags)) is_next_kept = info.has(kHasEffect) || counts[instr.result.reg] != 0;
      if (!is_next_kept) continue;
      for (const Operand& use : instr.uses)
        if (use) ++counts[use.reg];
      *--kept = instr;
    }
    block.instrs.erase(block.instrs.begin(), kept);
  }
  return counts;
}

}  // namespace weft::codegen

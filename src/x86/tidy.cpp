#include <algorithm>

#include "x86/stages.h"

namespace weft::x86 {
namespace {

using UseCounts = Table<Reg, u32>;

// Back to front, so that users come before what they use. Loop params go the other way, and are all kept.
UseCounts drop_unused(MachineCode& code) {
  UseCounts counts(code.regs.size());
  for (u32 i = code.blocks.size(); i-- > 0;) {
    Block& block = code.blocks[BlockId(i)];
    for (const Reg arg : block.args)
      if (arg) ++counts[arg];
    auto kept = block.instrs.end();
    bool is_next_kept = true;
    for (auto instr = block.instrs.end(); instr-- != block.instrs.begin();) {
      if (!has(instr->mnemonic, kSetsFlags))
        is_next_kept = has(instr->mnemonic, kWrites) || counts[instr->result.reg] != 0;
      if (!is_next_kept) continue;
      for (const Operand& use : instr->uses)
        if (use) ++counts[use.reg];
      *--kept = *instr;
    }
    block.instrs.erase(block.instrs.begin(), kept);
  }
  return counts;
}

bool fold_into(Instr& user, const Instr& load) {
  const Form form = user.form();
  const bool reads_half = form == Form::Yx || form == Form::YYxi;
  if (user.memory_source >= 0 || (load.bytes != kVectorBytes && !(reads_half && load.bytes == 16))) return false;
  if (has(user.mnemonic, kCommutes) && user.uses[0].reg == load.result.reg) std::swap(user.uses[0], user.uses[1]);
  for (u32 source = 0; source < Instr::kSources; ++source) {
    if (user.uses[source].reg != load.result.reg || (sources_allowed_in_memory(form) >> source & 1) == 0) continue;
    user.uses[source] = {};
    user.memory_source = static_cast<i8>(source);
    user.uses[Instr::kBase] = load.uses[Instr::kBase];
    user.uses[Instr::kIndex] = load.uses[Instr::kIndex];
    user.displacement = load.displacement;
    return true;
  }
  return false;
}

void fold_loads(std::vector<Instr>& instrs, const UseCounts& counts) {
  constexpr size_t kReach = 24;
  size_t kept = 0;
  for (size_t at = 0; at < instrs.size(); ++at) {
    const Instr& load = instrs[at];
    bool is_folded = false;
    if (load.mnemonic == Mnemonic::vload && counts[load.result.reg] == 1) {
      for (size_t user = at + 1; user < std::min(at + kReach, instrs.size()); ++user) {
        const auto is_loaded = [&](const Operand& use) { return use.reg == load.result.reg; };
        const bool is_user = std::ranges::any_of(instrs[user].uses, is_loaded);
        if (is_user) is_folded = fold_into(instrs[user], load);
        if (is_user || has(instrs[user].mnemonic, kWrites)) break;
      }
    }
    if (!is_folded) instrs[kept++] = load;
  }
  instrs.resize(kept);
}

}  // namespace

void tidy(MachineCode& code) {
  const UseCounts counts = drop_unused(code);
  for (Block& block : code.blocks) fold_loads(block.instrs, counts);
}

}  // namespace weft::x86

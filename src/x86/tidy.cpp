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
    for (size_t at = block.instrs.size(); at-- > 0;) {
      const Instr& instr = block.instrs[at];
      if (!has(instr.mnemonic, kSetsFlags))
        is_next_kept = has(instr.mnemonic, kWrites) || counts[instr.result.reg] != 0;
      if (!is_next_kept) continue;
      for (const Operand& use : instr.uses)
        if (use) ++counts[use.reg];
      *--kept = instr;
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

// Source code likes to load everything first. Each load instead waits for its first user or the next write,
// along with the instructions that only assemble or widen loaded values.
class LoadSinker {
 public:
  LoadSinker(const MachineCode& code, const UseCounts& counts)
      : code_(code), counts_(counts), waiting_(code.regs.size()) {}

  void run(std::vector<Instr>& instrs) {
    out_.clear();
    out_.reserve(instrs.size());
    for (const Instr& instr : instrs) {
      if (can_wait(instr)) {
        waiting_[instr.result.reg] = &instr;
        queue_.push_back(instr.result.reg);
      } else {
        emit(instr);
      }
    }
    flush();
    instrs.swap(out_);
  }

 private:
  bool can_wait(const Instr& instr) const {
    const Form form = instr.form();
    const bool assembles =
        form == Form::Yx || form == Form::YYxi || form == Form::XXmi || instr.mnemonic == Mnemonic::vpblendd;
    if (instr.is_pinned || (!assembles && form != Form::VectorLoad && form != Form::Load)) return false;
    // An address of its own would hold two registers to free one.
    if (const Operand& index = instr.uses[Instr::kIndex]; index && counts_[index.reg] == 1) return false;
    return std::all_of(instr.uses.begin(), instr.uses.begin() + Instr::kSources, [&](const Operand& source) {
      return !source || waiting_[source.reg] != nullptr || code_.regs[source.reg].is_constant;
    });
  }

  void emit(Instr instr) {
    for (const Operand& use : std::array(instr.uses)) {
      if (!use || waiting_[use.reg] == nullptr) continue;
      const Instr& source = *std::exchange(waiting_[use.reg], nullptr);
      const bool is_plain_load = source.mnemonic == Mnemonic::vload && counts_[use.reg] == 1;
      if (is_plain_load && fold_into(instr, source)) {
        for (const Operand& part : std::span(source.uses).subspan(Instr::kBase)) release(part.reg);
      } else {
        emit(source);
      }
    }
    if (has(instr.mnemonic, kWrites) || instr.is_pinned) flush();
    out_.push_back(instr);
  }

  void release(Reg reg) {
    if (reg && waiting_[reg] != nullptr) emit(*std::exchange(waiting_[reg], nullptr));
  }
  void flush() {
    for (const Reg reg : queue_) release(reg);
    queue_.clear();
  }

  const MachineCode& code_;
  const UseCounts& counts_;
  Table<Reg, const Instr*> waiting_;
  std::vector<Reg> queue_;
  std::vector<Instr> out_;
};

}  // namespace

void tidy(MachineCode& code) {
  const UseCounts counts = drop_unused(code);
  LoadSinker sinker(code, counts);
  for (Block& block : code.blocks) sinker.run(block.instrs);
}

}  // namespace weft::x86

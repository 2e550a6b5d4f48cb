// Source code likes to load everything first. Each load instead waits for its first user or the next write, along with
// the instructions that only assemble or widen loaded values, and becomes a memory operand where it can:
//
//   a = vload [p]                    b = vload [q]
//   b = vload [q]           ==>      c = vmulps b, b
//   c = vmulps b, b                  d = vaddps c, [p]
//   d = vaddps a, c
#include <algorithm>

#include "targets/x86/instructions.h"
#include "targets/x86/x86.h"

namespace weft::x86 {
namespace {

using codegen::UseCounts;

bool fold_into(const MachineCode& code, Instr& user, const Instr& load) {
  const Form form = form_of(user);
  const u32 whole = code.registers().vector_bytes;
  const u32 read = form == Form::Insert ? user.bytes : form == Form::Yh ? whole / 2 : form == Form::Yx ? 16 : whole;
  if (user.memory_source >= 0 || load.bytes < read) return false;
  if (code.info(user).has(codegen::kCommutes) && user.uses[0].reg == load.result.reg)
    std::swap(user.uses[0], user.uses[1]);
  for (u32 source = 0; source < Instr::kSources; ++source) {
    if (user.uses[source].reg != load.result.reg || (code.foldable_sources(user) >> source & 1) == 0) continue;
    user.uses[source] = {};
    user.memory_source = static_cast<i8>(source);
    user.base() = load.base();
    user.index() = load.index();
    user.displacement = load.displacement;
    return true;
  }
  return false;
}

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
    const Form form = form_of(instr);
    const bool assembles = form == Form::Yx || form == Form::Yh || form == Form::Insert || form == Form::XXmi ||
                           mnemonic_of(instr) == Mnemonic::vpblendd;
    if (instr.is_pinned || (!assembles && form != Form::VectorLoad && form != Form::Load)) return false;
    // An address of its own would hold two registers to free one.
    if (const Operand& index = instr.index(); index && counts_[index.reg] == 1) return false;
    return std::ranges::all_of(instr.sources(), [&](const Operand& source) {
      return !source || waiting_[source.reg] != nullptr || code_.regs[source.reg].is_constant;
    });
  }

  void emit(Instr instr) {
    for (const Operand& use : std::array(instr.uses)) {
      if (!use || waiting_[use.reg] == nullptr) continue;
      const Instr& source = *std::exchange(waiting_[use.reg], nullptr);
      const bool is_plain_load = mnemonic_of(source) == Mnemonic::vload && counts_[use.reg] == 1;
      if (is_plain_load && fold_into(code_, instr, source)) {
        release(source.base().reg);
        release(source.index().reg);
      } else {
        emit(source);
      }
    }
    if (code_.info(instr).has(codegen::kHasEffect) || instr.is_pinned) flush();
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

void sink_loads(MachineCode& code, const UseCounts& counts) {
  LoadSinker sinker(code, counts);
  for (Block& block : code.blocks) sinker.run(block.instrs);
}

}  // namespace weft::x86

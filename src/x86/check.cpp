// Runs allocated code on names instead of numbers. It shares nothing with the allocator but the code itself.
#include <algorithm>
#include <optional>

#include "ir/fail.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

class AllocationChecker {
  // The value in each register, and then in each 8 bytes of the frame.
  using Contents = std::vector<Reg>;

 public:
  explicit AllocationChecker(const MachineCode& code) : code_(code), entries_(code.blocks.size()) {
    Contents& first = entries_[BlockId(0)].emplace(kRegisterCount + code.frame_bytes / 8);
    const std::vector<Operand>& params = code.blocks[BlockId(0)].params;
    for (size_t i = 0; i < params.size(); ++i) first[kArgumentPlaces[i]] = params[i].reg;
  }

  // What is known only shrinks, so a use that is wrong in any round is wrong in the last.
  void run() {
    do {
      has_changed_ = false;
      for (const BlockId block : code_.blocks.ids())
        if (entries_[block]) run_block(block, *entries_[block]);
    } while (has_changed_);
  }

 private:
  bool is_in_pool(const Operand& operand) const {
    return operand.place == kHome && code_.regs[operand.reg].is_constant;
  }
  size_t cell_of(const Operand& operand) const {
    const RegInfo& reg = code_.regs[operand.reg];
    if (operand.place == kHome && reg.home >= 0) return kRegisterCount + reg.home / 8;
    if (operand.place >= kRegisterCount || (operand.place >= kFirstVector) != (reg.bank == Bank::Vector))
      fail_internal("register allocation: v{} has no place in its bank", operand.reg.index);
    return operand.place;
  }
  Reg read(const Contents& contents, const Operand& operand) const {
    return is_in_pool(operand) ? operand.reg : contents[cell_of(operand)];
  }

  void run_block(BlockId id, Contents contents) {
    const Block& block = code_.blocks[id];
    for (const Instr& instr : block.instrs) {
      if (instr.mnemonic != Mnemonic::move) check_operands(id, instr, contents);
      const Reg value = instr.mnemonic == Mnemonic::move ? read(contents, instr.uses[0]) : instr.result.reg;
      if (instr.temporary) contents[cell_of(instr.temporary)] = {};
      if (instr.mnemonic != Mnemonic::move) contents[kRax] = {};
      if (instr.result) contents[cell_of(instr.result)] = value;
    }
    if (block.end == Block::End::Branch) flow_into(id, BlockId(id.index + 1), contents);
    if (block.end == Block::End::Jump) pass_arguments(id, contents);
    if (block.end != Block::End::Return) flow_into(id, block.target, contents);
  }

  void check_operands(BlockId block, const Instr& instr, const Contents& contents) const {
    const auto complain = [&](std::string_view what) {
      fail_internal("register allocation: in block {}, `{}` {}", block.index, list_instruction(code_, instr), what);
    };
    u32 at_home = 0;
    for (u32 i = 0; i < instr.uses.size(); ++i) {
      const Operand& use = instr.uses[i];
      if (!use) continue;
      if (read(contents, use) != use.reg) complain(fmt::format("does not find its operand {} there", i));
      at_home |= (use.place == kHome) << i;
      const bool is_overwritten = use.place == instr.result.place || use.place == instr.temporary.place;
      if (has(instr.mnemonic, kKeepsSources) && is_overwritten) complain("overwrites a source");
    }
    const u32 needed = sources_needed_in_memory(instr.form());
    const u32 optional = at_home & ~needed,
              allowed = instr.memory_source < 0 ? sources_allowed_in_memory(instr.form()) : 0;
    if ((at_home & needed) != needed || (optional & ~allowed) != 0 || (optional & (optional - 1)) != 0)
      complain("has the wrong operands in memory");
  }

  void pass_arguments(BlockId id, Contents& contents) const {
    const Block& block = code_.blocks[id];
    const std::vector<Operand>& params = code_.blocks[block.target].params;
    for (size_t i = 0; i < params.size(); ++i)
      if (block.args[i] && read(contents, params[i]) != block.args[i])
        fail_internal("register allocation: block {} does not pass its argument {}", id.index, i);
    for (const Operand& param : params) contents[cell_of(param)] = param.reg;
  }

  void flow_into(BlockId from, BlockId to, const Contents& contents) {
    std::optional<Contents>& known = entries_[to];
    if (!known) known = contents;
    for (size_t cell = 0; cell < contents.size(); ++cell) {
      if (!(*known)[cell] || (*known)[cell] == contents[cell]) continue;
      (*known)[cell] = {};
      has_changed_ |= to <= from;
    }
  }

  const MachineCode& code_;
  Table<BlockId, std::optional<Contents>> entries_;
  bool has_changed_ = false;
};

}  // namespace

void check_allocation(const MachineCode& code) { AllocationChecker(code).run(); }

}  // namespace weft::x86

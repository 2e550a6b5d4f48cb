// Checks an allocation by abstract interpretation (as Fallin's checker for regalloc2 does, 2021): it runs the code on
// names instead of numbers, and shares nothing with the allocator but the code itself.
//
//   %1:r0 = load          r0 holds %1
//   %1:[32] = move r0     so does the slot at 32
//   %2:r0 = add %1:r0     r0 holds %2
//   store %1:r0           wrong
#include <algorithm>
#include <bit>
#include <optional>

#include "base/fail.h"
#include "codegen/passes.h"

namespace weft::codegen {
namespace {

class AllocationChecker {
  // The value in each register, and then in each cell of the frame.
  using Contents = std::vector<Reg>;
  static constexpr u32 kCellBytes = 8;

 public:
  explicit AllocationChecker(const MachineCode& code)
      : code_(code), file_(code.registers()), entries_(code.blocks.size()) {
    Contents& first = entries_[kEntryBlock].emplace(file_.count + code.frame.bytes / kCellBytes);
    const std::vector<Operand>& params = code.blocks[kEntryBlock].params;
    for (size_t i = 0; i < params.size(); ++i) first[file_.parameters[i]] = params[i].reg;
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
  size_t cell_of(const Operand& operand) const {
    const RegInfo& reg = code_.regs[operand.reg];
    const auto slot = static_cast<u32>(reg.slot);
    if (operand.is_in_memory() && slot >= code_.frame.spill_slots && slot < code_.frame.bytes)
      return file_.count + slot / kCellBytes;
    if ((set_of(operand.location) & file_.of(reg.bank) & (file_.allocatable | set_of(file_.scratch))) == 0)
      fail_internal("register allocation: %{} has no location in its bank", operand.reg.index);
    return operand.location;
  }
  Reg read(const Contents& contents, const Operand& operand) const {
    const bool is_in_pool = operand.is_in_memory() && code_.regs[operand.reg].is_constant;
    return is_in_pool ? operand.reg : contents[cell_of(operand)];
  }

  void run_block(BlockId id, Contents contents) {
    const Block& block = code_.blocks[id];
    for (const Instr& instr : block.instrs) {
      const bool is_move = instr.opcode == kMove;
      if (!is_move) check_operands(id, instr, contents);
      const Reg value = is_move ? read(contents, instr.sources().front()) : instr.result.reg;
      if (instr.temporary) contents[cell_of(instr.temporary)] = {};
      if (!is_move) contents[file_.scratch] = {};
      if (code_.info(instr).has(kClobbersAsCall)) clobber(contents);
      if (instr.result) contents[cell_of(instr.result)] = value;
      if (code_.info(instr).run > 1) fill_run(id, instr, contents);
    }
    if (block.end == Block::End::Branch) flow_into(id, after(id), contents);
    if (block.end == Block::End::Jump) pass_arguments(id, contents);
    if (block.end != Block::End::Return) flow_into(id, block.target, contents);
  }

  void clobber(Contents& contents) const {
    for (Location location = 0; location < file_.count; ++location)
      if ((set_of(location) & file_.preserved) == 0) contents[location] = {};
  }

  // All of a run holds its first value, until the parts take their names.
  void fill_run(BlockId block, const Instr& instr, Contents& contents) const {
    const Operand& first = instr.temporary ? instr.temporary : instr.result;
    for (u32 i = 0; i < code_.info(instr).run; ++i) {
      const auto location = static_cast<Location>(first.location + i);
      if ((set_of(location) & file_.allocatable) == 0)
        fail_internal("register allocation: in block {}, the run of %{} is cut short", block.index, first.reg.index);
      contents[cell_of({first.reg, location})] = first.reg;
    }
  }

  void check_operands(BlockId block, const Instr& instr, const Contents& contents) const {
    const auto complain = [&](std::string_view what) {
      fail_internal("register allocation: in block {}, `{}` {}", block.index, print_instruction(code_, instr), what);
    };
    const OpcodeInfo& info = code_.info(instr);
    RegisterSet written = set_of(instr.result.location) | set_of(instr.temporary.location);
    if (info.run > 1) written = run_of((instr.temporary ? instr.temporary : instr.result).location, info.run);
    for (u32 i = 0; i < Instr::kSources; ++i)
      if ((info.tied >> i & 1) != 0) written &= ~set_of(instr.uses[i].location);
    if (const Operand& run = instr.uses[0]; info.has(kTakesPart))
      if (instr.result.location != run.location + instr.imm || contents[cell_of(instr.result)] != run.reg)
        complain("does not find its part there");
    u32 in_memory = 0;
    for (u32 i = 0; i < instr.uses.size(); ++i) {
      const Operand& use = instr.uses[i];
      if (!use) continue;
      if (read(contents, use) != use.reg) complain(fmt::format("does not find its operand {} there", i));
      if (use.is_in_memory()) in_memory |= 1U << i;
      if (info.has(kEarlyClobber) && (written & set_of(use.location)) != 0) complain("overwrites a source");
    }
    const u32 needed = info.must_be_in_memory, folded = in_memory & ~needed;
    if ((in_memory & needed) != needed || (folded & ~code_.foldable_sources(instr)) != 0 || std::popcount(folded) > 1)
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
  const RegisterFile& file_;
  Table<BlockId, std::optional<Contents>> entries_;
  bool has_changed_ = false;
};

}  // namespace

void check_allocation(const MachineCode& code) { AllocationChecker(code).run(); }

}  // namespace weft::codegen

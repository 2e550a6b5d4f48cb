// Spill slots: coalescing across jumps, then linear scan (Poletto and Sarkar, 1999) over the slots' intervals.
//
// A spilled value occupies its slot over one interval. For a param that lives in memory, that covers every jump that
// writes it. An argument that dies in such a jump is given the param's slot, which saves a copy from memory to memory,
// if the slot is idle for all of the argument's life:
//
//                                     slot of p
//   b0:   a = ...                     a    idle before the first jump
//         jump b1(a)                  a
//   b1(p):            ; loop          p
//         ... = use p                 p
//         b = ...                     b    idle again once the trip has last read p
//         jump b1(b)                  b
#include "codegen/frame.h"

#include <algorithm>
#include <queue>

#include "base/fail.h"
#include "codegen/moves.h"

namespace weft::codegen {
namespace {

// The frame is on the stack of whichever thread runs the kernel.
constexpr u32 kMaxFrameBytes = 512 * 1024;

struct Spill {
  Interval occupancy;
  Reg shares_with;

  explicit operator bool() const { return !occupancy.empty(); }
};
using Spills = Table<Reg, Spill>;

Spills find_spills(const MachineCode& code, const Liveness& liveness, Reg cycle_breaker) {
  Spills spills(code.regs.size());
  const auto note = [&](const Operand& operand) {
    if (!operand.is_in_memory() || code.regs[operand.reg].is_constant) return;
    spills[operand.reg].occupancy = operand.reg == cycle_breaker ? Interval{0, kNever} : liveness.range(operand.reg);
  };
  for (const Block& block : code.blocks) {
    std::ranges::for_each(block.params, note);
    for (const Instr& instr : block.instrs) std::ranges::for_each(instr.uses, note);
  }
  for (const BlockId id : code.blocks.ids()) {
    if (code.blocks[id].end != Block::End::Jump) continue;
    for (const Operand& param : code.blocks[code.blocks[id].target].params)
      if (param.is_in_memory()) spills[param.reg].occupancy.cover(liveness.end(id));
  }
  return spills;
}

void coalesce_slots(const MachineCode& code, const Liveness& liveness, Spills& spills) {
  Table<Reg, Position> previous_jumps(code.regs.size());
  for (const BlockId id : code.blocks.ids()) {
    const Block& block = code.blocks[id];
    const Position jump = liveness.end(id);
    for (size_t i = 0; i < block.args.size(); ++i) {
      const Reg arg = block.args[i];
      const Operand& param = code.blocks[block.target].params[i];
      if (!param.is_in_memory()) continue;
      const Position previous_jump = std::exchange(previous_jumps[param.reg], jump);
      if (!arg || !spills[arg] || spills[arg].shares_with || arg == param.reg) continue;

      const Interval own = spills[arg].occupancy;
      const Position last_read = liveness.range(param.reg).last;
      // An instruction writes its result after it has read, but a jump's moves to a param may come in any order.
      const bool is_written_by_jump = own.first != liveness.range(arg).first;
      const bool overwrites_param = own.first < last_read || (is_written_by_jump && own.first == last_read);
      const bool is_back_edge = block.target <= id;
      if (own.last != jump || own.first <= previous_jump || (is_back_edge && overwrites_param)) continue;
      spills[arg].shares_with = param.reg;
      spills[param.reg].occupancy.cover(own.first);
    }
  }
}

void assign_slots(MachineCode& code, const Spills& spills) {
  std::vector<Reg> owners;
  for (const Reg reg : code.regs.ids())
    if (spills[reg] && !spills[reg].shares_with) owners.push_back(reg);
  std::ranges::sort(owners, {}, [&](Reg reg) { return std::pair(spills[reg].occupancy.first, reg); });

  u32& frame_bytes = code.frame.bytes = code.frame.spill_slots;
  // The wider slots come first, so that all are aligned.
  for (const Bank bank : {Bank::Vector, Bank::General}) {
    const auto ends_later = [&](Reg x, Reg y) {
      return std::pair(spills[x].occupancy.last, code.regs[x].slot) >
             std::pair(spills[y].occupancy.last, code.regs[y].slot);
    };
    std::priority_queue<Reg, std::vector<Reg>, decltype(ends_later)> tenants(ends_later);
    for (const Reg reg : owners) {
      if (code.regs[reg].bank != bank) continue;
      if (!tenants.empty() && spills[tenants.top()].occupancy.ends_before(spills[reg].occupancy)) {
        code.regs[reg].slot = code.regs[tenants.top()].slot;
        tenants.pop();
      } else {
        code.regs[reg].slot = static_cast<i32>(frame_bytes);
        frame_bytes += code.registers().bytes_of(bank);
      }
      tenants.push(reg);
    }
  }
  if (frame_bytes > kMaxFrameBytes)
    fail_limit("the shader keeps {} bytes of values at once, past the limit of {}", frame_bytes, kMaxFrameBytes);

  for (const Reg reg : code.regs.ids()) {
    Reg owner = reg;
    while (spills[owner].shares_with) owner = spills[owner].shares_with;
    code.regs[reg].slot = code.regs[owner].slot;
  }
}

bool moves_within_slot(const MachineCode& code, const Instr& move) {
  const Operand &to = move.result, &from = move.sources().front();
  return to.is_in_memory() && from.is_in_memory() && !code.regs[from.reg].is_constant &&
         code.regs[to.reg].slot == code.regs[from.reg].slot;
}

void add_stores(MachineCode& code, const Spills& spills) {
  std::vector<Instr> out;
  const auto store = [&](const Operand& value) {
    if (value && !value.is_in_memory() && spills[value.reg])
      out.push_back(make_move(code, {value.reg, kInMemory}, value));
  };
  for (Block& block : code.blocks) {
    out.clear();
    std::ranges::for_each(block.params, store);
    for (const Instr& instr : block.instrs) {
      if (instr.opcode == kMove && moves_within_slot(code, instr)) continue;
      out.push_back(instr);
      if (instr.opcode != kMove) store(instr.result);
    }
    block.instrs.swap(out);
  }
}

}  // namespace

void place_spills(MachineCode& code, const Liveness& liveness, Reg cycle_breaker) {
  Spills spills = find_spills(code, liveness, cycle_breaker);
  coalesce_slots(code, liveness, spills);
  assign_slots(code, spills);
  if (code.frame.bytes > code.frame.spill_slots) add_stores(code, spills);
}

}  // namespace weft::codegen

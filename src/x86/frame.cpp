#include "x86/frame.h"

#include <algorithm>
#include <queue>

#include "ir/fail.h"
#include "x86/moves.h"

namespace weft::x86 {
namespace {

// The frame is on the stack of whichever thread runs the kernel.
constexpr u32 kMaxFrameBytes = 512 * 1024;

struct Lifetime {
  Position start = kNever, end = 0;
  Reg shares_with;

  bool is_spilled() const { return start != kNever; }
};
using Lifetimes = Table<Reg, Lifetime>;

Lifetimes find_spilled(const MachineCode& code, const Liveness& liveness, Reg spare) {
  Lifetimes lifetimes(code.regs.size());
  const auto note = [&](const Operand& operand) {
    if (operand.place != kHome || code.regs[operand.reg].is_constant) return;
    lifetimes[operand.reg] = operand.reg == spare
                                 ? Lifetime{0, kNever}
                                 : Lifetime{liveness.definition(operand.reg), liveness.last_use(operand.reg)};
  };
  for (const Block& block : code.blocks) {
    std::ranges::for_each(block.params, note);
    for (const Instr& instr : block.instrs) std::ranges::for_each(instr.uses, note);
  }
  // A param that starts at home is written by each jump to it.
  for (const BlockId id : code.blocks.ids()) {
    if (code.blocks[id].end != Block::End::Jump) continue;
    for (const Operand& param : code.blocks[code.blocks[id].target].params) {
      Lifetime& lifetime = lifetimes[param.reg];
      if (param.place == kHome)
        lifetime = {std::min(lifetime.start, liveness.end(id)), std::max(lifetime.end, liveness.end(id))};
    }
  }
  return lifetimes;
}

// An argument that dies in its jump can live in its param's slot, which saves copying from memory to memory.
// Before a param's first jump, its slot is free; so is a loop param's once the trip has last read it.
void share_slots(const MachineCode& code, const Liveness& liveness, Lifetimes& lifetimes) {
  Table<Reg, Position> free_from(code.regs.size());
  for (const BlockId id : code.blocks.ids()) {
    const Block& block = code.blocks[id];
    for (size_t i = 0; i < block.args.size(); ++i) {
      const Reg arg = block.args[i];
      const Operand& param = code.blocks[block.target].params[i];
      if (param.place != kHome) continue;
      const Position taken_until = std::exchange(free_from[param.reg], liveness.end(id));
      if (!arg || !lifetimes[arg].is_spilled() || lifetimes[arg].shares_with || arg == param.reg) continue;
      Lifetime &own = lifetimes[arg], &shared = lifetimes[param.reg];
      // An instruction writes its result after it has read, but a jump's moves to a param may come in any order.
      const Position last_read = liveness.last_use(param.reg) + (own.start == liveness.definition(arg) ? 0 : 1);
      const bool is_back_edge = block.target <= id;
      if (own.end != liveness.end(id) || own.start <= taken_until || (is_back_edge && own.start < last_read)) continue;
      own.shares_with = param.reg;
      shared.start = std::min(shared.start, own.start);
    }
  }
}

void assign_slots(MachineCode& code, const Lifetimes& lifetimes) {
  std::vector<Reg> owners;
  for (const Reg reg : code.regs.ids())
    if (lifetimes[reg].is_spilled() && !lifetimes[reg].shares_with) owners.push_back(reg);
  std::ranges::sort(owners, {}, [&](Reg reg) { return std::pair(lifetimes[reg].start, reg); });

  code.frame_bytes = kEncoderFrameBytes;
  for (const Bank bank : {Bank::Vector, Bank::Gpr}) {
    using Slot = std::pair<Position, i32>;  // busy until, offset
    std::priority_queue<Slot, std::vector<Slot>, std::greater<>> slots;
    for (const Reg reg : owners) {
      if (code.regs[reg].bank != bank) continue;
      i32& home = code.regs[reg].home;
      if (!slots.empty() && slots.top().first < lifetimes[reg].start) {
        home = slots.top().second;
        slots.pop();
      } else {
        home = static_cast<i32>(code.frame_bytes);
        code.frame_bytes += bank == Bank::Vector ? kVectorBytes : 8;
      }
      slots.emplace(lifetimes[reg].end, home);
    }
  }
  if (code.frame_bytes > kMaxFrameBytes)
    fail_limit("the shader keeps {} bytes of values at once, past the limit of {}", code.frame_bytes, kMaxFrameBytes);

  for (const Reg reg : code.regs.ids()) {
    Reg owner = reg;
    while (lifetimes[owner].shares_with) owner = lifetimes[owner].shares_with;
    code.regs[reg].home = code.regs[owner].home;
  }
}

void add_stores(MachineCode& code, const Lifetimes& lifetimes) {
  std::vector<Instr> out;
  const auto store = [&](const Operand& value) {
    if (value && value.place != kHome && lifetimes[value.reg].is_spilled())
      out.push_back(make_move(code, {value.reg, kHome}, value));
  };
  for (Block& block : code.blocks) {
    out.clear();
    std::ranges::for_each(block.params, store);
    for (const Instr& instr : block.instrs) {
      const bool is_move = instr.mnemonic == Mnemonic::move;
      const bool is_within_slot = is_move && instr.result.place == kHome && instr.uses[0].place == kHome &&
                                  !code.regs[instr.uses[0].reg].is_constant &&
                                  code.regs[instr.result.reg].home == code.regs[instr.uses[0].reg].home;
      if (!is_within_slot) out.push_back(instr);
      if (!is_move) store(instr.result);
    }
    block.instrs.swap(out);
  }
}

}  // namespace

void place_spills(MachineCode& code, const Liveness& liveness, Reg spare) {
  Lifetimes lifetimes = find_spilled(code, liveness, spare);
  share_slots(code, liveness, lifetimes);
  assign_slots(code, lifetimes);
  if (code.frame_bytes > kEncoderFrameBytes) add_stores(code, lifetimes);
}

}  // namespace weft::x86

#include "codegen/moves.h"

#include <bit>

namespace weft::codegen {

Instr make_move(const MachineCode& code, Operand to, Operand from) {
  const auto bytes = static_cast<u8>(code.registers().bytes_of(code.regs[to.reg].bank));
  return {.opcode = kMove, .bytes = bytes, .result = to, .uses = {from}};
}

MoveSequencer::MoveSequencer(MachineCode& code)
    : code_(code), cycle_breaker_(code.regs.add({Bank::Vector})), cells_(kMaxRegisters + code.regs.size()) {}

// The lowest idle vector register is kept for copies from slot to slot.
Operand MoveSequencer::aside_for(Reg reg, RegisterSet idle_vectors) const {
  if (code_.regs[reg].bank == Bank::General) return {reg, code_.registers().scratch};
  const RegisterSet others = idle_vectors & (idle_vectors - 1);
  return {cycle_breaker_, others != 0 ? static_cast<Location>(std::countr_zero(others)) : kInMemory};
}

void MoveSequencer::append(std::vector<Instr>& out, std::vector<Move>& moves, RegisterSet busy) {
  std::erase_if(moves, [&](const Move& move) { return &cell(move.to) == &cell(move.from); });
  for (u32 i = 0; i < moves.size(); ++i) {
    ++cell(moves[i].from).readers;
    cell(moves[i].to).writer = i;
  }
  for (u32 i = 0; i < moves.size(); ++i)
    if (cell(moves[i].to).readers == 0) ready_.push_back(i);

  const RegisterSet idle_vectors = code_.registers().allocatable_in(Bank::Vector) & ~busy;
  const auto emit = [&](const Move& move) {
    Instr& instr = out.emplace_back(make_move(code_, move.to, move.from));
    if (move.to.is_in_memory() && move.from.is_in_memory() && code_.regs[move.to.reg].bank == Bank::Vector &&
        idle_vectors != 0)
      instr.temporary = {cycle_breaker_, static_cast<Location>(std::countr_zero(idle_vectors))};
  };
  const auto finish_reading = [&](const Operand& source) {
    Cell& read = cell(source);
    if (--read.readers == 0 && read.writer != kNone) ready_.push_back(read.writer);
  };
  for (u32 stuck = 0;; ++stuck) {
    while (!ready_.empty()) {
      const Move& move = moves[ready_.back()];
      ready_.pop_back();
      emit(move);
      cell(move.to).writer = kNone;
      finish_reading(move.from);
    }
    while (stuck < moves.size() && cell(moves[stuck].to).writer == kNone) ++stuck;
    if (stuck >= moves.size()) return;
    const Operand source = moves[stuck].from;
    const Operand aside = aside_for(source.reg, idle_vectors);
    emit({aside, source});
    moves[stuck].from = aside;
    ++cell(aside).readers;
    finish_reading(source);
  }
}

}  // namespace weft::codegen

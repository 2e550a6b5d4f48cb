#include "x86/moves.h"

#include <bit>

namespace weft::x86 {

Instr make_move(const MachineCode& code, Operand to, Operand from) {
  const u8 bytes = code.regs[to.reg].bank == Bank::Vector ? kVectorBytes : 8;
  return {.mnemonic = Mnemonic::move, .bytes = bytes, .result = to, .uses = {from}};
}

MoveSequencer::MoveSequencer(MachineCode& code)
    : code_(code), spare_(code.regs.add({Bank::Vector})), cells_(kRegisterCount + code.regs.size()) {}

void MoveSequencer::append(std::vector<Instr>& out, std::vector<Move>& moves, u32 busy) {
  std::erase_if(moves, [&](const Move& move) { return &cell(move.to) == &cell(move.from); });
  for (u32 i = 0; i < moves.size(); ++i) {
    ++cell(moves[i].from).readers;
    cell(moves[i].to).writer = i;
  }
  for (u32 i = 0; i < moves.size(); ++i)
    if (cell(moves[i].to).readers == 0) ready_.push_back(i);

  const u32 idle_vectors = allocatable(Bank::Vector) & ~busy;
  const auto emit = [&](const Move& move) {
    Instr& instr = out.emplace_back(make_move(code_, move.to, move.from));
    if (move.to.place == kHome && move.from.place == kHome && instr.bytes == kVectorBytes && idle_vectors != 0)
      instr.temporary = {spare_, static_cast<Place>(std::countr_zero(idle_vectors))};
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
    // Only cycles are left. Setting one source aside opens its cycle.
    while (stuck < moves.size() && cell(moves[stuck].to).writer == kNone) ++stuck;
    if (stuck >= moves.size()) return;
    const Operand source = moves[stuck].from;
    const Operand aside = code_.regs[source.reg].bank == Bank::Gpr ? Operand(source.reg, kRax) : Operand(spare_, kHome);
    emit({aside, source});
    moves[stuck].from = aside;
    ++cell(aside).readers;
    finish_reading(source);
  }
}

}  // namespace weft::x86

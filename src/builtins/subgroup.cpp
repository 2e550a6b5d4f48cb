// Subgroup ops and derivatives, from ballots and shuffles.
#include "base/fail.h"
#include "builtins/expansions.h"
#include "lang/lang.h"

namespace weft::builtins {
namespace {

using lang::Bool;
using lang::UInt;

UInt own_lane() { return lang::emit<UInt>(ir::Op::SubgroupLane); }

Bool holds_anywhere(ir::Builder& b, const Bool& condition, u32 subgroup_size) {
  const auto word = [&](u32 index) {
    return lang::wrap<UInt>(b.emit(ir::Op::Ballot, ir::Type::I32, {lang::unwrap(condition)}, index));
  };
  UInt lanes = word(0);
  for (u32 index = 1; 32 * index < subgroup_size; ++index) lanes |= word(index);
  return lanes != 0;
}

ir::Value from_first_lane(ir::Builder& b, ir::Value value) { return b.emit(ir::Op::ReadFirst, b.type(value), {value}); }

ir::Value from_lane(ir::Builder& b, ir::Value value, const UInt& lane) {
  return b.emit(ir::Op::Shuffle, b.type(value), {value, lang::unwrap(lane)});
}

Bool differs_from_first(ir::Builder& b, ir::Value value) {
  return lang::wrap<Bool>(
      b.alu(is_float(b.type(value)) ? ir::Op::Fneu : ir::Op::Ine, {value, from_first_lane(b, value)}));
}

/// The lane that a shuffling op reads.
UInt source_lane(const ir::Inst& inst, u32 subgroup_size) {
  const UInt lane = own_lane();
  if (inst.op == ir::Op::QuadSwap) return lane ^ inst.imm;
  const auto operand = lang::wrap<UInt>(inst.args[1]);
  switch (inst.op) {
    case ir::Op::ShuffleXor: return lane ^ operand;
    case ir::Op::ShuffleUp: return lane - operand;
    case ir::Op::ShuffleDown: return lane + operand;
    case ir::Op::QuadBroadcast: return (lane & ~3) | (operand & 3);
    default: {
      const u32 within = (inst.imm != 0 ? inst.imm : subgroup_size) - 1;
      return (lane & ~within) | ((lane + operand) & within);
    }
  }
}

/// A fine derivative uses the lane's own row or column of the quad, and a coarse one the first.
ir::Value derivative(ir::Builder& b, const ir::Inst& inst) {
  constexpr u64 kCoarse = 2;
  const u32 axis = inst.op == ir::Op::Ddx ? 1 : 2;
  const UInt near = own_lane() & ~(inst.imm == kCoarse ? 3 : axis);
  return b.alu(ir::Op::Fsub, {from_lane(b, inst.args[0], near | axis), from_lane(b, inst.args[0], near)});
}

}  // namespace

ir::Value expand_subgroup_op(ir::Builder& builder, const ir::Inst& inst, u32 subgroup_size) {
  const lang::Scope scope(builder);
  const auto anywhere = [&](const Bool& condition) { return holds_anywhere(builder, condition, subgroup_size); };
  switch (inst.op) {
    case ir::Op::Elect: return lang::unwrap(own_lane() == first_lane(own_lane()));
    case ir::Op::VoteAny: return lang::unwrap(anywhere(lang::wrap<Bool>(inst.args[0])));
    case ir::Op::VoteAll: return lang::unwrap(!anywhere(!lang::wrap<Bool>(inst.args[0])));
    case ir::Op::VoteEqual: return lang::unwrap(!anywhere(differs_from_first(builder, inst.args[0])));
    // Every lane reads the same one; read_first lets the vectoriser know.
    case ir::Op::Broadcast:
      return from_first_lane(builder, from_lane(builder, inst.args[0], lang::wrap<UInt>(inst.args[1])));
    case ir::Op::ShuffleXor:
    case ir::Op::ShuffleUp:
    case ir::Op::ShuffleDown:
    case ir::Op::Rotate:
    case ir::Op::QuadBroadcast:
    case ir::Op::QuadSwap: return from_lane(builder, inst.args[0], source_lane(inst, subgroup_size));
    case ir::Op::Ddx:
    case ir::Op::Ddy: return derivative(builder, inst);
    default: fail_unsupported("{} can run only in a fragment shader that is being rendered", name_of(inst.op));
  }
}

}  // namespace weft::builtins

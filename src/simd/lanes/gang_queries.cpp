// gang_all, gang_few and gang_first, through which passes on scalar code ask about the mask.
#include "simd/lanes/emitters.h"

namespace weft::simd {
namespace {

using namespace ir;

// Lanes that are 32 apart count as one.
Value are_few_active(Gang& gang, u64 most) {
  Builder& b = gang.b;
  Value bits = b.word(0);
  for (u32 part = 0; part < gang.part_count; ++part)
    bits = b.alu(Op::Ior, {bits, gang.with(Op::Ishl, gang.mask_bits(gang.mask[part]), part * gang.target.lanes % 32)});
  for (u64 i = 0; i < most; ++i) bits = gang.without_first_bit(bits);
  return gang.with(Op::Ieq, bits, 0);
}

Value answer_to(Gang& gang, const Inst& query) {
  switch (query.op) {
    case Op::GangAll: return is_surely(gang, query.operand(), query.imm != 0);
    case Op::GangFew: return are_few_active(gang, query.imm);
    default: return gang.in_first_active_lane(gang.lanes(query.operand()));
  }
}

}  // namespace

void emit_gang_query(Gang& gang, Value query) { gang.define(query, {answer_to(gang, gang.in[query])}); }

}  // namespace weft::simd

#include "check/doubt.h"

namespace weft::check {

u64 doubt_after(ir::Op op, ir::Type source, ir::Type result, const ir::Operands& values, const ir::Operands& doubts) {
  using ir::Op;
  const auto [a, b, c, d] = values;
  const auto [doubt_a, doubt_b, doubt_c, doubt_d] = doubts;
  const u64 any = doubt_a | doubt_b | doubt_c | doubt_d, all = result == ir::Type::Ref ? ~u64{0} : all_ones(result);
  if (any == 0) return 0;
  const u64 carried = (any | -any) & all;
  switch (op) {
    case Op::Iand: return any & (a | doubt_a) & (b | doubt_b);
    case Op::Ior: return any & (~a | doubt_a) & (~b | doubt_b);
    case Op::Ixor:
    case Op::Inot:
    case Op::Bitcast: return any;
    case Op::Iadd:
    case Op::Isub:
    case Op::Ineg: return carried;
    case Op::Imul: return (a | doubt_a) == 0 || (b | doubt_b) == 0 ? 0 : carried;
    case Op::Ieq:
    case Op::Ine: return ((a ^ b) & ~any) == 0;
    case Op::Bcsel: return doubt_a != 0 ? (b ^ c) | doubt_b | doubt_c : a != 0 ? doubt_b : doubt_c;

    // These only move bits, so they move doubts in the same way.
    case Op::I2i:
    case Op::U2u:
    case Op::B2i:
    case Op::Pack64:
    case Op::Unpack64X:
    case Op::Unpack64Y:
    case Op::BitfieldReverse: return evaluate(op, source, result, doubts);
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr:
    case Op::UbitfieldExtract:
    case Op::IbitfieldExtract: return (doubt_b | doubt_c) != 0 ? all : evaluate(op, source, result, {doubt_a, b, c});
    case Op::BitfieldInsert:
      return (doubt_c | doubt_d) != 0 ? all : evaluate(op, source, result, {doubt_a, doubt_b, c, d});
    case Op::PackHalf: return 0xffff;
    case Op::UnpackHalf: return (doubt_a & 0xffff) != 0 ? all : 0;
    default: return all;
  }
}

}  // namespace weft::check

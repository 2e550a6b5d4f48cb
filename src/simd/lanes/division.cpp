// Vector units have no integer division, but a double holds every quotient of words with room to spare.
#include "simd/lanes/gang.h"

namespace weft::simd {
namespace {

using namespace ir;

// (x + 0.5) / y is at least 0.5 / y away from an integer, far more than two roundings can move it. So a uniform
// divisor needs just one division, for its reciprocal.
Value unsigned_quotient(Builder& b, Value x, Value y) {
  constexpr double kIntegerShift = 0x1p52;  // puts an integer in a double's low bits
  const auto as_double = [&](Value word, double addend) {
    const Value shifted = b.alu(Op::Pack64, Type::F64, {word, b.word(float_bits(Type::F64, kIntegerShift) >> 32)});
    return b.alu(Op::Fsub, {shifted, b.real(Type::F64, kIntegerShift - addend)});
  };
  const Value above = as_double(x, 0.5), below = as_double(y, 0);
  const Value ratio = b[y].is_vector ? b.alu(Op::Fdiv, {above, below})
                                     : b.alu(Op::Fmul, {above, b.alu(Op::Fdiv, {b.real(Type::F64, 1), below})});
  return b.alu(Op::Unpack64X, {b.alu(Op::Fadd, {b.alu(Op::Ffloor, {ratio}), b.real(Type::F64, kIntegerShift)})});
}

}  // namespace

Value emit_division(Builder& b, Op op, Value dividend, Value divisor) {
  Value quotient;
  if (op == Op::Udiv || op == Op::Umod) {
    quotient = unsigned_quotient(b, dividend, divisor);
  } else {
    const Value magnitude = unsigned_quotient(b, b.alu(Op::Iabs, {dividend}), b.alu(Op::Iabs, {divisor}));
    const Value sign = b.alu(Op::Ishr, {b.alu(Op::Ixor, {dividend, divisor}), b.word(31)});
    quotient = b.alu(Op::Isub, {b.alu(Op::Ixor, {magnitude, sign}), sign});
  }
  const Value by_zero = b.alu(Op::Ineg, {b.alu(Op::B2i, Type::I32, {b.alu(Op::Ieq, {divisor, b.word(0)})})});
  quotient = b.alu(Op::Ior, {quotient, by_zero});
  if (op == Op::Udiv || op == Op::Idiv) return quotient;
  const Value remainder = b.alu(Op::Isub, {dividend, b.alu(Op::Imul, {quotient, divisor})});
  if (op != Op::Imod) return remainder;
  const Value signs_differ = b.alu(Op::Ilt, {b.alu(Op::Ixor, {remainder, divisor}), b.word(0)});
  const Value needs_divisor = b.alu(Op::Iand, {signs_differ, b.alu(Op::Ine, {remainder, b.word(0)})});
  return b.alu(Op::Iadd, {remainder, b.alu(Op::Bcsel, {needs_divisor, divisor, b.word(0)})});
}

}  // namespace weft::simd

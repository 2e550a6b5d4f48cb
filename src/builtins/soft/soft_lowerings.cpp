// Which function of soft.h computes each op on a 64-bit type. Those not listed go through lower_alu_op().
#include "builtins/formula.h"
#include "builtins/lowerings.h"
#include "builtins/soft/soft.h"

namespace weft::builtins {
namespace {

using lang::Bool;
using lang::Int;

Bool doubles_are_equal(const Wide& x, const Wide& y) { return soft::is_same_number(x, y) && !soft::is_unordered(x, y); }
Bool doubles_differ(const Wide& x, const Wide& y) { return !soft::is_same_number(x, y) && !soft::is_unordered(x, y); }
Bool double_is_less(const Wide& x, const Wide& y) { return soft::is_smaller_number(x, y) && !soft::is_unordered(x, y); }
Bool double_is_not_less(const Wide& x, const Wide& y) {
  return !soft::is_smaller_number(x, y) && !soft::is_unordered(x, y);
}
Wide double_of_boolean(const Bool& x) { return Wide::high(select(x, lang::UInt(0x3ff00000), 0)); }

template <auto kComparison>
Bool opposite(const Wide& x, const Wide& y) {
  return !kComparison(x, y);
}

Wide wide_add(const Wide& x, const Wide& y) { return x + y; }
Wide wide_subtract(const Wide& x, const Wide& y) { return x - y; }
Wide wide_multiply(const Wide& x, const Wide& y) { return x * y; }
Wide wide_multiply_high(const Wide& x, const Wide& y) {
  const Words<4> product = full_product(x, y);
  return wide(product[2], product[3]);
}
Wide wide_and(const Wide& x, const Wide& y) { return x & y; }
Wide wide_or(const Wide& x, const Wide& y) { return x | y; }
Wide wide_xor(const Wide& x, const Wide& y) { return x ^ y; }
Wide wide_not(const Wide& x) { return ~x; }
Wide wide_signed_right(const Wide& x, const Int& count) {
  const Wide sign = Wide::all(convert<u32>(convert<i32>(x[1]) >> 31));
  return shifted_right(x ^ sign, count) ^ sign;
}
Bool wide_is_less(const Wide& x, const Wide& y) { return select(x[1] == y[1], x[0] < y[0], signed_less(x[1], y[1])); }
Wide wide_of_boolean(const Bool& x) { return Wide::low(convert<u32>(x)); }

enum Size : bool { kSmall, kLarge };

struct SoftLowering {
  Lowering lowering;
  Size size = kSmall;
};

constexpr ir::Type kF64 = ir::Type::F64, kI64 = ir::Type::I64, kAny = ir::Type::Void;

constexpr SoftLowering kSoftLowerings[] = {
    {{ir::Op::Fadd, formula<soft::add>, kF64}, kLarge},
    {{ir::Op::Fmul, formula<soft::multiply>, kF64}, kLarge},
    {{ir::Op::Fdiv, formula<soft::divide>, kF64}, kLarge},
    {{ir::Op::Ffma, formula<soft::multiply_add>, kF64}, kLarge},
    {{ir::Op::Fsqrt, formula<soft::square_root>, kF64}, kLarge},
    {{ir::Op::Fneg, formula<soft::negate>, kF64}},
    {{ir::Op::Fabs, formula<soft::absolute>, kF64}},
    {{ir::Op::Ffloor, formula<soft::floor>, kF64}, kLarge},
    {{ir::Op::Fceil, formula<soft::ceil>, kF64}, kLarge},
    {{ir::Op::Ftrunc, formula<soft::trunc>, kF64}},
    {{ir::Op::FroundEven, formula<soft::round_even>, kF64}, kLarge},
    {{ir::Op::Ldexp, formula<soft::ldexp>, kF64}, kLarge},
    {{ir::Op::FrexpSig, formula<soft::frexp_significand>, kF64}},
    {{ir::Op::FrexpExp, formula<soft::frexp_exponent>, kF64}},
    {{ir::Op::Feq, formula<doubles_are_equal>, kF64}},
    {{ir::Op::Fneo, formula<doubles_differ>, kF64}},
    {{ir::Op::Flt, formula<double_is_less>, kF64}},
    {{ir::Op::Fge, formula<double_is_not_less>, kF64}},
    {{ir::Op::Funord, formula<soft::is_unordered>, kF64}},
    {{ir::Op::Fneu, formula<opposite<doubles_are_equal>>, kF64}},
    {{ir::Op::Fequ, formula<opposite<doubles_differ>>, kF64}},
    {{ir::Op::Fgeu, formula<opposite<double_is_less>>, kF64}},
    {{ir::Op::Fltu, formula<opposite<double_is_not_less>>, kF64}},
    {{ir::Op::Ford, formula<opposite<soft::is_unordered>>, kF64}},
    {{ir::Op::F2f, soft::double_to_float, kF64}, kLarge},
    {{ir::Op::F2f, soft::float_to_double, kAny, kF64}, kLarge},
    {{ir::Op::F2i, soft::float_to_integer, kF64}, kLarge},
    {{ir::Op::F2u, soft::float_to_integer, kF64}, kLarge},
    {{ir::Op::I2f, soft::integer_to_double, kAny, kF64}, kLarge},
    {{ir::Op::U2f, soft::integer_to_double, kAny, kF64}, kLarge},
    {{ir::Op::B2f, formula<double_of_boolean>, kAny, kF64}},

    {{ir::Op::Iadd, formula<wide_add>, kI64}},
    {{ir::Op::Isub, formula<wide_subtract>, kI64}},
    {{ir::Op::Imul, formula<wide_multiply>, kI64}},
    {{ir::Op::UmulHigh, formula<wide_multiply_high>, kI64}},
    {{ir::Op::Idiv, formula<soft::signed_quotient>, kI64}, kLarge},
    {{ir::Op::Udiv, formula<soft::unsigned_quotient>, kI64}, kLarge},
    {{ir::Op::Iand, formula<wide_and>, kI64}},
    {{ir::Op::Ior, formula<wide_or>, kI64}},
    {{ir::Op::Ixor, formula<wide_xor>, kI64}},
    {{ir::Op::Inot, formula<wide_not>, kI64}},
    {{ir::Op::Ishl, formula<shifted_left<2>>, kI64}},
    {{ir::Op::Ishr, formula<wide_signed_right>, kI64}},
    {{ir::Op::Ushr, formula<shifted_right<2>>, kI64}},
    {{ir::Op::Ieq, formula<is_equal>, kI64}},
    {{ir::Op::Ilt, formula<wide_is_less>, kI64}},
    {{ir::Op::Ult, formula<is_below>, kI64}},
    {{ir::Op::Ine, formula<opposite<is_equal>>, kI64}},
    {{ir::Op::Ige, formula<opposite<wide_is_less>>, kI64}},
    {{ir::Op::Uge, formula<opposite<is_below>>, kI64}},
    {{ir::Op::I2i, soft::resize_integer, kI64}},
    {{ir::Op::U2u, soft::resize_integer, kI64}},
    {{ir::Op::I2i, soft::resize_integer, kAny, kI64}},
    {{ir::Op::U2u, soft::resize_integer, kAny, kI64}},
    {{ir::Op::B2i, formula<wide_of_boolean>, kAny, kI64}},
};

const SoftLowering* find_soft_lowering(ir::Op op, ir::Type source, ir::Type result) {
  for (const SoftLowering& row : kSoftLowerings)
    if (row.lowering.covers(op, source, result)) return &row;
  return nullptr;
}

}  // namespace

ir::Value lower_to_words(ir::Builder& builder, const ir::Inst& inst) {
  const SoftLowering* row = find_soft_lowering(inst.op, builder.type(inst.args[0]), inst.type);
  if (row == nullptr) return {};
  const lang::Scope scope(builder);
  return row->lowering.compute(inst);
}

bool is_large_in_words(ir::Op op, ir::Type source, ir::Type result) {
  const SoftLowering* row = find_soft_lowering(op, source, result);
  return row != nullptr && row->size == kLarge;
}

}  // namespace weft::builtins

#include "builtins/lowerings.h"

#include "builtins/expansions.h"
#include "builtins/formula.h"
#include "builtins/math/float_format.h"
#include "builtins/math/integer.h"
#include "builtins/soft/soft.h"

namespace weft::builtins {
namespace {

using lang::Bits;
using lang::Real;
using lang::SignedBits;

Bits carry_by_comparing(const Bits& x, const Bits& y) { return convert<lang::AnyUnsigned>(x + y < x); }
Bits borrow_by_comparing(const Bits& x, const Bits& y) { return convert<lang::AnyUnsigned>(x < y); }
SignedBits negate_by_subtracting(const SignedBits& x) { return 0 - x; }
SignedBits abs_by_selecting(const SignedBits& x) { return select(x < 0, -x, x); }

template <class V>
V min_by_selecting(const V& x, const V& y) {
  if constexpr (jit::Floating<V>) return select(x < y || is_nan(y), x, y);
  return select(x < y, x, y);
}

template <class V>
V max_by_selecting(const V& x, const V& y) {
  if constexpr (jit::Floating<V>) return select(x > y || is_nan(y), x, y);
  return select(x > y, x, y);
}

template <class V>
V remainder_by_dividing(const V& x, const V& y) {
  return x - x / y * y;
}

lang::UInt mix_each_half(const lang::Int& a, const lang::Int& b, const lang::Int& weights) {
  const auto half = [&](u32 i) {
    const lang::Int first = integer::field_of(a, i, 16);
    const lang::Int difference = integer::field_of(integer::field_of(b, i, 16) - first, 0, 16);
    return convert<u32>(first + ((difference * integer::field_of(weights, i, 16) + 0x4000) >> 15));
  };
  return (half(0) & 0xffff) | half(1) << 16;
}

Real saturate_by_clamping(const Real& x) { return min(select(x > 0, x, 0), 1); }
Real sign_by_selecting(const Real& x) { return select(x > 0, 1, select(x < 0, -1, select(x == 0, x, 0))); }
Real fract_by_flooring(const Real& x) { return x - floor(x); }
Real subtract_by_adding(const Real& x, const Real& y) { return x + -y; }
Real fma_in_two_steps(const Real& x, const Real& y, const Real& z) { return x * y + z; }

/// `size`, which is not negative, with the sign of x. No integer is needed, so it suits halves and doubles anywhere.
Real with_sign_of(const Real& size, const Real& x) { return select(x == 0, x, select(x < 0, -size, size)); }

// From 2^fraction_bits up, floats are integers: adding that rounds. A GPU may round it either way, so the
// result is only known to be one of the two nearest integers.
Real trunc_by_adding(const Real& x) {
  const double all_integers = std::ldexp(1.0, FloatFormat(lang::width()).fraction_bits);
  const Real size = abs(x), near = size + all_integers - all_integers;
  return select(size < all_integers, with_sign_of(select(near > size, near - 1, near), x), x);
}

Real floor_by_truncating(const Real& x) { return select(trunc(x) > x, trunc(x) - 1, trunc(x)); }
Real ceil_by_truncating(const Real& x) { return select(trunc(x) < x, trunc(x) + 1, trunc(x)); }

Real round_by_truncating(const Real& x) {
  const Real whole = trunc(abs(x)), rest = abs(x) - whole;
  const lang::Bool is_odd = trunc(whole * 0.5) * 2 != whole;
  return with_sign_of(select(rest > 0.5 || (rest == 0.5 && is_odd), whole + 1, whole), x);
}

ir::Value by_expanding(const ir::Inst& inst) { return expand_alu_op(lang::builder(), inst); }

constexpr Lowering kLowerings[] = {
    {ir::Op::Ineg, formula<negate_by_subtracting>},
    {ir::Op::Iabs, formula<abs_by_selecting>},
    {ir::Op::Isign, formula<integer::sign>},
    {ir::Op::ImulHigh, formula<integer::signed_mul_high>},
    {ir::Op::UmulHigh, formula<integer::unsigned_mul_high>},
    {ir::Op::UaddCarry, formula<carry_by_comparing>},
    {ir::Op::UsubBorrow, formula<borrow_by_comparing>},
    {ir::Op::Imin, formula<min_by_selecting<SignedBits>>},
    {ir::Op::Imax, formula<max_by_selecting<SignedBits>>},
    {ir::Op::Umin, formula<min_by_selecting<Bits>>},
    {ir::Op::Umax, formula<max_by_selecting<Bits>>},
    {ir::Op::Sdot4x8, formula<integer::dot_of_bytes<lang::Int, lang::Int>>},
    {ir::Op::Udot4x8, formula<integer::dot_of_bytes<lang::UInt, lang::UInt>>},
    {ir::Op::Sudot4x8, formula<integer::dot_of_bytes<lang::Int, lang::UInt>>},
    {ir::Op::Mix2x16, formula<mix_each_half>},
    {ir::Op::Irem, formula<remainder_by_dividing<SignedBits>>},
    {ir::Op::Umod, formula<remainder_by_dividing<Bits>>},
    {ir::Op::Imod, formula<integer::mod>},
    {ir::Op::BitCount, formula<integer::bit_count>},
    {ir::Op::BitfieldReverse, formula<integer::bit_reverse>},
    {ir::Op::FindLsb, formula<integer::find_lsb>},
    {ir::Op::UfindMsb, formula<integer::unsigned_find_msb>},
    {ir::Op::IfindMsb, formula<integer::signed_find_msb>},
    {ir::Op::UbitfieldExtract, formula<integer::unsigned_extract>},
    {ir::Op::IbitfieldExtract, formula<integer::signed_extract>},
    {ir::Op::BitfieldInsert, formula<integer::insert>},
    {ir::Op::Fsub, formula<subtract_by_adding>},
    {ir::Op::Ffma, formula<fma_in_two_steps>},
    {ir::Op::Ffloor, formula<floor_by_truncating>},
    {ir::Op::Fceil, formula<ceil_by_truncating>},
    {ir::Op::Ftrunc, formula<trunc_by_adding>},
    {ir::Op::FroundEven, formula<round_by_truncating>},
    {ir::Op::Ffract, formula<fract_by_flooring>},
    {ir::Op::Fmin, formula<min_by_selecting<Real>>},
    {ir::Op::Fmax, formula<max_by_selecting<Real>>},
    {ir::Op::Fsat, formula<saturate_by_clamping>},
    {ir::Op::Fsign, formula<sign_by_selecting>},
    {.op = ir::Op::U2f, .compute = integer::word_to_float, .source = ir::Type::I32},
    {.op = ir::Op::U2f, .compute = integer::long_to_float, .source = ir::Type::I64},
    {.op = ir::Op::I2f, .compute = integer::long_to_float, .source = ir::Type::I64},
    {.op = ir::Op::F2u, .compute = integer::float_to_word, .result = ir::Type::I32},
    {.op = ir::Op::F2u, .compute = soft::float_to_integer, .result = ir::Type::I64},
    {.op = ir::Op::F2i, .compute = soft::float_to_integer, .result = ir::Type::I64},
    {ir::Op::Frsq, by_expanding},
    {ir::Op::Fmod, by_expanding},
    {ir::Op::Frem, by_expanding},
};

const Lowering* find_lowering(ir::Op op, ir::Type source, ir::Type result) {
  for (const Lowering& lowering : kLowerings)
    if (lowering.covers(op, source, result)) return &lowering;
  return nullptr;
}

}  // namespace

bool has_lowering(ir::Op op, ir::Type source, ir::Type result) { return find_lowering(op, source, result) != nullptr; }

ir::Value lower_alu_op(ir::Builder& builder, const ir::Inst& inst) {
  const ir::Type source = builder.type(inst.args[0]);
  const Lowering* lowering = find_lowering(inst.op, source, inst.type);
  if (lowering == nullptr) return {};
  const lang::Scope scope(builder, ir::bit_width(source));
  return lowering->compute(inst);
}

}  // namespace weft::builtins

// The shader built-ins. They have GLSL's meanings, and the errors that docs/accuracy.md gives.
#pragma once

#include "weft/jit/operators.h"

namespace weft::jit {

template <class V>
concept SignedNumber = Floating<V> || ValueOfKind<V, detail::Kind::Signed>;
/// As in GLSL, doubles have no transcendental functions.
template <class V>
concept NarrowFloating = Floating<V> && !std::is_same_v<typename V::Scalar, double>;
/// A bit's position, a count of bits, or an exponent.
template <class V>
using Count = Like<std::int32_t, V>;

WEFT_JIT_UNARY(abs, SignedNumber, V, "fabs", "iabs")
WEFT_JIT_UNARY(sign, SignedNumber, V, "fsign", "isign")
// These pass over a NaN.
WEFT_JIT_BINARY(min, Number, V, "fmin", "imin", "umin")
WEFT_JIT_BINARY(max, Number, V, "fmax", "imax", "umax")
/// The remainder that has the sign of the divisor.
WEFT_JIT_BINARY(mod, Number, V, "fmod", "imod", "umod")

template <class A, class B, class C, Number V = Common<A, B, C>>
V clamp(const A& x, const B& low, const C& high) {
  return jit::min(jit::max(V(x), low), high);
}

WEFT_JIT_BINARY(mul_high, Integer, V, "imul_high", "imul_high", "umul_high")
// 1 or 0, for the operands taken as unsigned.
WEFT_JIT_BINARY(add_carry, Integer, V, "uadd_carry")
WEFT_JIT_BINARY(sub_borrow, Integer, V, "usub_borrow")
WEFT_JIT_UNARY(bit_reverse, Integer, V, "bitfield_reverse")
WEFT_JIT_UNARY(bit_count, Integer, Count<V>, "bit_count")
// -1 where there is no such bit. For a negative number find_msb finds the highest zero.
WEFT_JIT_UNARY(find_lsb, Integer, Count<V>, "find_lsb")
WEFT_JIT_UNARY(find_msb, Integer, Count<V>, "ifind_msb", "ifind_msb", "ufind_msb")

/// Extends the field with its sign if the type is signed.
template <Integer A, class Offset, class Bits, class V = Like<typename A::Scalar, A, Offset, Bits>>
V bitfield_extract(const A& a, const Offset& offset, const Bits& bits) {
  return detail::make<V>(
      detail::opcode_for<typename V::Scalar, "ibitfield_extract", "ibitfield_extract", "ubitfield_extract">(), V(a),
      detail::to<std::uint32_t>(offset), detail::to<std::uint32_t>(bits));
}

template <class A, class B, class Offset, class Bits,
          Integer V = Like<typename Common<A, B>::Scalar, A, B, Offset, Bits>>
V bitfield_insert(const A& base, const B& field, const Offset& offset, const Bits& bits) {
  return detail::make<V>(detail::opcode<"bitfield_insert">(), V(base), V(field), detail::to<std::uint32_t>(offset),
                         detail::to<std::uint32_t>(bits));
}

WEFT_JIT_UNARY(floor, Floating, V, "ffloor")
WEFT_JIT_UNARY(ceil, Floating, V, "fceil")
WEFT_JIT_UNARY(trunc, Floating, V, "ftrunc")
WEFT_JIT_UNARY(round_even, Floating, V, "fround_even")
WEFT_JIT_UNARY(fract, Floating, V, "ffract")
WEFT_JIT_UNARY(saturate, Floating, V, "fsat")
WEFT_JIT_UNARY(sqrt, Floating, V, "fsqrt")
WEFT_JIT_UNARY(inverse_sqrt, Floating, V, "frsq")
WEFT_JIT_UNARY(frexp_significand, Floating, V, "frexp_sig")
WEFT_JIT_UNARY(frexp_exponent, Floating, Count<V>, "frexp_exp")

/// a * b + c, rounded once.
template <class A, class B, class C, Floating V = Common<A, B, C>>
V fma(const A& a, const B& b, const C& c) {
  const V operands[] = {V(a), V(b), V(c)};
  return detail::make<V>(detail::opcode<"ffma">(), operands[0], operands[1], operands[2]);
}

template <Floating A, detail::IntegerOperand Exponent, class V = Like<typename A::Scalar, A, Exponent>>
V ldexp(const A& x, const Exponent& exponent) {
  return detail::make<V>(detail::opcode<"ldexp">(), V(x), detail::to<std::int32_t>(exponent));
}

template <Floating A>
Mask<A> is_nan(const A& x) {
  return unordered(x, x);
}

template <Floating A>
Mask<A> is_inf(const A& x) {
  return jit::abs(x) == __builtin_inf();
}

template <class A, class B, class C, Floating V = Common<A, B, C>>
V mix(const A& x, const B& y, const C& t) {
  return jit::fma(y, V(t), x * (1 - V(t)));
}

template <class A, class B, Floating V = Common<A, B>>
V step(const A& edge, const B& x) {
  return select(x < edge, V(0), 1);
}

template <class A, class B, class C, Floating V = Common<A, B, C>>
V smoothstep(const A& low, const B& high, const C& x) {
  const V t = saturate((V(x) - low) / (V(high) - low));
  return t * t * jit::fma(t, -2, 3);
}

WEFT_JIT_UNARY(sin, NarrowFloating, V, "fsin")
WEFT_JIT_UNARY(cos, NarrowFloating, V, "fcos")
WEFT_JIT_UNARY(tan, NarrowFloating, V, "ftan")
WEFT_JIT_UNARY(asin, NarrowFloating, V, "fasin")
WEFT_JIT_UNARY(acos, NarrowFloating, V, "facos")
WEFT_JIT_UNARY(atan, NarrowFloating, V, "fatan")
WEFT_JIT_BINARY(atan2, NarrowFloating, V, "fatan2")
WEFT_JIT_UNARY(sinh, NarrowFloating, V, "fsinh")
WEFT_JIT_UNARY(cosh, NarrowFloating, V, "fcosh")
WEFT_JIT_UNARY(tanh, NarrowFloating, V, "ftanh")
WEFT_JIT_UNARY(asinh, NarrowFloating, V, "fasinh")
WEFT_JIT_UNARY(acosh, NarrowFloating, V, "facosh")
WEFT_JIT_UNARY(atanh, NarrowFloating, V, "fatanh")
WEFT_JIT_UNARY(exp, NarrowFloating, V, "fexp")
WEFT_JIT_UNARY(exp2, NarrowFloating, V, "fexp2")
WEFT_JIT_UNARY(log, NarrowFloating, V, "flog")
WEFT_JIT_UNARY(log2, NarrowFloating, V, "flog2")
WEFT_JIT_BINARY(pow, NarrowFloating, V, "fpow")

}  // namespace weft::jit

// Arithmetic, logic and comparisons. Integers wrap, floats follow IEEE 754, and nothing is promoted or fused.
#pragma once

#include "weft/jit/value.h"

// Defines a function of operands with a common type V. The ops are for floats, signed and unsigned integers.
#define WEFT_JIT_UNARY(name, Concept, Result, ...)                                            \
  template <class A, Concept V = Common<A>>                                                   \
  Result name(const A& a) {                                                                   \
    return detail::make<Result>(detail::opcode_for<typename V::Scalar, __VA_ARGS__>(), V(a)); \
  }
#define WEFT_JIT_BINARY(name, Concept, Result, ...)                                                               \
  template <class A, class B, Concept V = Common<A, B>>                                                           \
  Result name(const A& a, const B& b) {                                                                           \
    const V operands[] = {V(a), V(b)};                                                                            \
    return detail::make<Result>(detail::opcode_for<typename V::Scalar, __VA_ARGS__>(), operands[0], operands[1]); \
  }

namespace weft::jit {

/// What comparing two Vs gives.
template <class V>
using Mask = Like<bool, V>;

WEFT_JIT_UNARY(operator-, Number, V, "fneg", "ineg")
WEFT_JIT_BINARY(operator+, Number, V, "fadd", "iadd")
WEFT_JIT_BINARY(operator-, Number, V, "fsub", "isub")
WEFT_JIT_BINARY(operator*, Number, V, "fmul", "imul")
// Dividing an integer by zero gives all ones, and leaves the dividend as the remainder.
WEFT_JIT_BINARY(operator/, Number, V, "fdiv", "idiv", "udiv")
WEFT_JIT_BINARY(operator%, Integer, V, "irem", "irem", "umod")

WEFT_JIT_UNARY(operator~, Bitwise, V, "inot")
WEFT_JIT_BINARY(operator&, Bitwise, V, "iand")
WEFT_JIT_BINARY(operator|, Bitwise, V, "ior")
WEFT_JIT_BINARY(operator^, Bitwise, V, "ixor")

// Both sides are always evaluated.
WEFT_JIT_UNARY(operator!, Boolean, V, "inot")
WEFT_JIT_BINARY(operator&&, Boolean, V, "iand")
WEFT_JIT_BINARY(operator||, Boolean, V, "ior")

namespace detail {

template <class A>
concept IntegerOperand = Integer<A> || OfKind<A, Kind::Signed, Kind::Unsigned>;

/// An integer of any type, or a literal, as a T.
template <class T, IntegerOperand A>
Like<T, A> to(const A& operand) {
  if constexpr (Readable<A>) {
    return jit::convert<T>(operand);
  } else {
    return operand;
  }
}

}  // namespace detail

// The count may be of any integer type, and is taken modulo the width.
template <Integer A, detail::IntegerOperand Count, class V = Like<typename A::Scalar, A, Count>>
V operator<<(const A& a, const Count& count) {
  return detail::make<V>(detail::opcode<"ishl">(), V(a), detail::to<std::uint32_t>(count));
}
template <Integer A, detail::IntegerOperand Count, class V = Like<typename A::Scalar, A, Count>>
V operator>>(const A& a, const Count& count) {
  return detail::make<V>(detail::opcode_for<typename V::Scalar, "ishr", "ishr", "ushr">(), V(a),
                         detail::to<std::uint32_t>(count));
}

#define WEFT_JIT_ASSIGNING(op)                          \
  template <class A, class B>                           \
  requires detail::Readable<std::remove_reference_t<A>> \
  auto operator op##=(A&& a, const B& b)->decltype(void(static_cast<A&&>(a) = a op b)) { static_cast<A&&>(a) = a op b; }
WEFT_JIT_ASSIGNING(+)
WEFT_JIT_ASSIGNING(-)
WEFT_JIT_ASSIGNING(*)
WEFT_JIT_ASSIGNING(/)
WEFT_JIT_ASSIGNING(%)
WEFT_JIT_ASSIGNING(&)
WEFT_JIT_ASSIGNING(|)
WEFT_JIT_ASSIGNING(^)
WEFT_JIT_ASSIGNING(<<)
WEFT_JIT_ASSIGNING(>>)
#undef WEFT_JIT_ASSIGNING

// Defines `name` as `mirror` with its operands exchanged.
#define WEFT_JIT_MIRRORED(name, Concept, mirror)        \
  template <class A, class B, Concept V = Common<A, B>> \
  Mask<V> name(const A& a, const B& b) {                \
    return mirror(b, a);                                \
  }

// As in C++: the type says whether integers are signed, and only != holds for a NaN.
WEFT_JIT_BINARY(operator==, class, Mask<V>, "feq", "ieq")
WEFT_JIT_BINARY(operator!=, class, Mask<V>, "fneu", "ine")
template <class V>
concept Ordered = Number<V> || Address<V>;
WEFT_JIT_BINARY(operator<, Ordered, Mask<V>, "flt", "ilt", "ult")
WEFT_JIT_BINARY(operator>=, Ordered, Mask<V>, "fge", "ige", "uge")
WEFT_JIT_MIRRORED(operator>, Ordered, operator<)
WEFT_JIT_MIRRORED(operator<=, Ordered, operator>=)

// The ten integer comparisons. The name says whether they are signed, whatever the type.
WEFT_JIT_BINARY(equal, Integer, Mask<V>, "ieq")
WEFT_JIT_BINARY(not_equal, Integer, Mask<V>, "ine")
WEFT_JIT_BINARY(signed_less, Integer, Mask<V>, "ilt")
WEFT_JIT_BINARY(signed_greater_equal, Integer, Mask<V>, "ige")
WEFT_JIT_MIRRORED(signed_greater, Integer, signed_less)
WEFT_JIT_MIRRORED(signed_less_equal, Integer, signed_greater_equal)
WEFT_JIT_BINARY(unsigned_less, Integer, Mask<V>, "ult")
WEFT_JIT_BINARY(unsigned_greater_equal, Integer, Mask<V>, "uge")
WEFT_JIT_MIRRORED(unsigned_greater, Integer, unsigned_less)
WEFT_JIT_MIRRORED(unsigned_less_equal, Integer, unsigned_greater_equal)

// The fourteen float comparisons. With a NaN, the ordered ones are false and the unordered ones true.
WEFT_JIT_BINARY(ordered, Floating, Mask<V>, "ford")
WEFT_JIT_BINARY(ordered_equal, Floating, Mask<V>, "feq")
WEFT_JIT_BINARY(ordered_not_equal, Floating, Mask<V>, "fneo")
WEFT_JIT_BINARY(ordered_less, Floating, Mask<V>, "flt")
WEFT_JIT_BINARY(ordered_greater_equal, Floating, Mask<V>, "fge")
WEFT_JIT_MIRRORED(ordered_greater, Floating, ordered_less)
WEFT_JIT_MIRRORED(ordered_less_equal, Floating, ordered_greater_equal)
WEFT_JIT_BINARY(unordered, Floating, Mask<V>, "funord")
WEFT_JIT_BINARY(unordered_equal, Floating, Mask<V>, "fequ")
WEFT_JIT_BINARY(unordered_not_equal, Floating, Mask<V>, "fneu")
WEFT_JIT_BINARY(unordered_less, Floating, Mask<V>, "fltu")
WEFT_JIT_BINARY(unordered_greater_equal, Floating, Mask<V>, "fgeu")
WEFT_JIT_MIRRORED(unordered_greater, Floating, unordered_less)
WEFT_JIT_MIRRORED(unordered_less_equal, Floating, unordered_greater_equal)
#undef WEFT_JIT_MIRRORED

/// `condition ? a : b`, in each lane. One of `a` and `b` may be a literal.
template <Boolean Condition, class A, class B, class V = Like<typename Common<A, B>::Scalar, Condition, A, B>>
V select(const Condition& condition, const A& a, const B& b) {
  const V arms[] = {V(a), V(b)};
  return detail::make<V>(detail::opcode<"bcsel">(), condition.read(), arms[0], arms[1]);
}

}  // namespace weft::jit

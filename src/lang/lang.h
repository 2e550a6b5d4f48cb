// The typed language as the compiler's own code uses it:
//
//   lang::Scope scope(builder);
//   const Float x = wrap<Float>(value);
//   return unwrap(fma(x, x, 1));
//
// Built-ins take every value as varying. The vectoriser finds those that are not.
#pragma once

#include "lang/scope.h"
#include "weft/jit/language.h"

namespace weft::lang {

// Scalars as wide as the Scope says, so that one function serves every width.
struct AnyFloat {};
struct AnyUnsigned {};
struct AnySigned {};

}  // namespace weft::lang

namespace weft::jit::detail {

template <>
inline constexpr ScalarType kTypeOf<lang::AnyFloat> = {Kind::Float, 0};
template <>
inline constexpr ScalarType kTypeOf<lang::AnyUnsigned> = {Kind::Unsigned, 0};
template <>
inline constexpr ScalarType kTypeOf<lang::AnySigned> = {Kind::Signed, 0};

}  // namespace weft::jit::detail

namespace weft::lang {

using Bool = jit::Varying<bool>;
using Int = jit::Varying<i32>;
using UInt = jit::Varying<u32>;
using Long = jit::Varying<i64>;
using ULong = jit::Varying<u64>;
using Half = jit::Varying<jit::Half>;
using Float = jit::Varying<float>;
using Double = jit::Varying<double>;
using Real = jit::Varying<AnyFloat>;
using Bits = jit::Varying<AnyUnsigned>;
using SignedBits = jit::Varying<AnySigned>;

inline u32 width() { return Scope::current().width; }

template <class V>
ir::Type type_of() {
  return Scope::current().type_of(jit::detail::kTypeOf<typename V::Scalar>);
}

template <class V>
V wrap(ir::Value value) {
  assert(builder().type(value) == type_of<V>());
  return V(Scope::current().handle_of(value));
}

template <jit::detail::Readable A>
ir::Value unwrap(const A& value) {
  return Scope::current().value_of(value.read().handle());
}

/// Any op that the language has no name for.
template <class Result, class... Operands>
Result emit(ir::Op op, const Operands&... operands) {
  return jit::detail::make<Result>(static_cast<jit::detail::Opcode>(op), operands.read()...);
}

/// The V at `offset` bytes from `base`, or zero where `mask` is false. `access.bytes` is as given.
template <class V>
V load_at(const ULong& base, const Int& offset, const Bool& mask, ir::Access access, ir::Flags flags = 0) {
  return wrap<V>(builder().emit(ir::Op::LoadAt, type_of<V>(), {unwrap(base), unwrap(offset), unwrap(mask)},
                                ir::to_imm(access), flags));
}

template <class V>
void store_at(const ULong& base, const Int& offset, const Bool& mask, const V& value, ir::Access access,
              ir::Flags flags = 0) {
  builder().emit(ir::Op::StoreAt, ir::Type::Void, {unwrap(base), unwrap(offset), unwrap(mask), unwrap(value)},
                 ir::to_imm(access), flags);
}

}  // namespace weft::lang

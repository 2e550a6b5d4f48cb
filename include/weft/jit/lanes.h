// Work across the lanes of a vector. Only the active lanes take part.
#pragma once

#include "weft/jit/operators.h"

namespace weft::jit {

/// 0, 1, 2, ...
inline Varying<std::int32_t> lane_index() {
  return detail::make<Varying<std::int32_t>>(detail::opcode<"subgroup_lane">());
}
inline Uniform<std::int32_t> lane_count() {
  return detail::make<Uniform<std::int32_t>>(detail::opcode<"subgroup_size">());
}

WEFT_JIT_UNARY(any, Boolean, Uniform<bool>, "vote_any")
WEFT_JIT_UNARY(all, Boolean, Uniform<bool>, "vote_all")

template <Boolean A>
Uniform<bool> none(const A& mask) {
  return !any(mask);
}

/// Bit i is set where `mask` holds in lane i.
inline Uniform<std::uint64_t> ballot(const Varying<bool>& mask) {
  return Uniform<std::uint64_t>(detail::ballot(mask.handle()));
}

#define WEFT_JIT_ACROSS(name, Concept, Result, op, ...)                                                        \
  template <Concept A, class T = typename A::Scalar>                                                           \
  Result<T> name(const A& a) {                                                                                 \
    return Result<T>(                                                                                          \
        detail::combine_lanes(detail::opcode<op>(), detail::opcode_for<T, __VA_ARGS__>(), a.read().handle())); \
  }
// A reduction combines neighbours, then neighbouring pairs, and so on.
WEFT_JIT_ACROSS(reduce_add, Number, Uniform, "reduce", "fadd", "iadd")
WEFT_JIT_ACROSS(reduce_mul, Number, Uniform, "reduce", "fmul", "imul")
WEFT_JIT_ACROSS(reduce_min, Number, Uniform, "reduce", "fmin", "imin", "umin")
WEFT_JIT_ACROSS(reduce_max, Number, Uniform, "reduce", "fmax", "imax", "umax")
WEFT_JIT_ACROSS(reduce_and, Bitwise, Uniform, "reduce", "iand")
WEFT_JIT_ACROSS(reduce_or, Bitwise, Uniform, "reduce", "ior")
WEFT_JIT_ACROSS(reduce_xor, Bitwise, Uniform, "reduce", "ixor")
WEFT_JIT_ACROSS(inclusive_sum, Number, Varying, "inclusive_scan", "fadd", "iadd")
WEFT_JIT_ACROSS(exclusive_sum, Number, Varying, "exclusive_scan", "fadd", "iadd")
#undef WEFT_JIT_ACROSS

/// The value in the lowest active lane.
WEFT_JIT_UNARY(first_lane, class, Uniform<typename V::Scalar>, "read_first")

/// The value in `lane`, which must be active.
template <detail::Readable A, class Result = Uniform<typename A::Scalar>>
Result extract(const A& a, const Uniform<std::int32_t>& lane) {
  return detail::make<Result>(detail::opcode<"broadcast">(), a.read(), lane);
}

/// `a` with `scalar` in `lane`.
template <detail::Readable A, class T = typename A::Scalar>
Varying<T> insert(const A& a, const Uniform<std::int32_t>& lane, const Uniform<typename A::Scalar>& scalar) {
  return select(lane_index() == lane, scalar, a);
}

/// In each lane, the value from the active lane that `source` names, modulo lane_count().
template <detail::Readable A, class Result = Varying<typename A::Scalar>>
Result shuffle(const A& a, const Varying<std::int32_t>& source) {
  return detail::make<Result>(detail::opcode<"shuffle">(), a.read(), source);
}

}  // namespace weft::jit

// Control flow. A body is a lambda, which runs once, to write its code. A uniform condition branches; a
// varying one runs the body with only those lanes active for which it holds.
#pragma once

#include "weft/jit/operators.h"

namespace weft::jit {

template <Boolean Condition, class Then>
void If(const Condition& condition, Then&& then) {
  detail::begin_if(condition.read().handle(), Condition::kIsVarying);
  then();
  detail::end_if({});
}

/// Gives what the arms return, if they return a value.
template <Boolean Condition, class Then, class Else>
auto If(const Condition& condition, Then&& then, Else&& otherwise) {
  detail::begin_if(condition.read().handle(), Condition::kIsVarying);
  if constexpr (std::is_void_v<decltype(then())> && std::is_void_v<decltype(otherwise())>) {
    then();
    detail::begin_else({});
    otherwise();
    detail::end_if({});
  } else {
    using Arms = Common<decltype(then()), decltype(otherwise())>;
    detail::begin_else(Arms(then()).handle());
    return Like<typename Arms::Scalar, Arms, Condition>(detail::end_if(Arms(otherwise()).handle()));
  }
}

/// `condition` is a lambda too, because it is tested before each trip.
template <class Test, class Body, Boolean Condition = std::invoke_result_t<Test>>
void While(Test&& condition, Body&& body) {
  detail::begin_loop();
  detail::leave_loop_unless(condition().read().handle(), Condition::kIsVarying);
  detail::begin_trip();
  body();
  detail::end_trip();
  detail::end_loop();
}

namespace detail {

template <class... A>
struct Counter {
  using Type = Common<A...>;
};
template <class... A>
requires(std::is_integral_v<A>&&...) struct Counter<A...> {
  using Type = Uniform<std::common_type_t<A...>>;
};

}  // namespace detail

/// `for (i = first; i < end; i += stride) body(i)`. The bounds and the stride are read once.
template <class First, class End, class Stride, class Body,
          Integer V = typename detail::Counter<First, End, Stride>::Type>
void For(const First& first, const End& end, const Stride& stride, Body&& body) {
  const V limit = end, increment = stride;
  const V counter(detail::begin_loop(V(first).handle()));
  detail::leave_loop_unless((counter < limit).handle(), V::kIsVarying);
  detail::begin_trip();
  body(counter);
  detail::end_trip();
  detail::end_loop((counter + increment).handle());
}

template <class First, class End, class Body, Integer V = typename detail::Counter<First, End>::Type>
void For(const First& first, const End& end, Body&& body) {
  For(V(first), end, 1, body);
}

// These act on the active lanes.
inline void Break() { detail::break_loop(); }
inline void Continue() { detail::continue_loop(); }

/// Leaves the innermost Subroutine, or else the function.
inline void Return() { detail::leave_subroutine({}, {}, false); }
template <detail::Readable A>
void Return(const A& result) {
  detail::leave_subroutine(result.read().handle(), detail::kTypeOf<typename A::Scalar>, A::kIsVarying);
}
template <class Host>
requires std::is_arithmetic_v<Host>
void Return(Host literal) { Return(Uniform<Host>(literal)); }

/// Writes `body` in place as something that Return leaves. The body may also end in a C++ `return`.
template <class Result = void, class Body>
Result Subroutine(Body&& body) {
  if constexpr (std::is_void_v<Result>) {
    detail::begin_subroutine({}, false);
    body();
    detail::end_subroutine();
  } else {
    detail::begin_subroutine(detail::kTypeOf<typename Result::Scalar>, Result::kIsVarying);
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      const Result result = body();
      Return(result);
    }
    return Result(detail::end_subroutine());
  }
}

}  // namespace weft::jit

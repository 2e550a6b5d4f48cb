// Compiles the typed language to machine code. docs/jit.md describes it. Whatever fails throws weft::Error.
#pragma once

#include <algorithm>
#include <utility>

#include "weft/error.h"
#include "weft/jit/compile.h"
#include "weft/jit/language.h"

namespace weft::jit {

template <class Signature>
class Function;

/// Owns the code for one function, and is called like one. Copies share the code, and so may threads.
///
///   const Function<int(int, int)> larger([](Uniform<int> a, Uniform<int> b) { return select(a > b, a, b); });
template <class Result, class... Params>
class Function<Result(Params...)> {
 public:
  /// Runs `body` once, with a Uniform for each parameter. It gives its result by `return` or by Return().
  template <class Body>
  requires std::is_invocable_v<Body&, Uniform<Params>...>
  explicit Function(Body body, const Options& options = {})
      : code_(detail::compile_function(
            {detail::kTypeOf<Params>...},
            [&](const detail::Handle* params) { return write(body, params, std::index_sequence_for<Params...>()); },
            options)) {}

  Result operator()(Params... args) const {
    if constexpr (std::is_void_v<Result>) {
      call(detail::Frame(nullptr, args...));
    } else {
      std::conditional_t<std::is_same_v<Result, bool>, std::uint32_t, Result> result{};
      call(detail::Frame(&result, args...));
      return static_cast<Result>(result);
    }
  }

 private:
  template <class Body, std::size_t... kAt>
  static detail::Handle write(Body& body, [[maybe_unused]] const detail::Handle* params, std::index_sequence<kAt...>) {
    const auto run = [&] { return body(Uniform<Params>(params[kAt])...); };
    if constexpr (std::is_void_v<Result>) {
      static_assert(std::is_void_v<decltype(run())>, "the body returns a value, and the signature has none");
      Subroutine(run);
      return {};
    } else {
      return Subroutine<Uniform<Result>>(run).handle();
    }
  }

  void call(const detail::Frame& frame) const { code_.entry(&frame, code_.context, 0, 1, 0, 0); }

  detail::FunctionCode code_;
};

/// Owns code that runs for each index of a range, on every lane of every core. Copies share the code, and so may
/// threads.
///
///   const RangeKernel<float*> twice([](Varying<int> i, Uniform<float*> x) { x[i] *= 2; });
template <class... Params>
class RangeKernel {
 public:
  /// Runs `body` once, with the index and then a Uniform for each parameter. Return() ends the work on an index.
  template <class Body>
  requires std::is_invocable_v<Body&, Varying<std::int32_t>, Uniform<Params>...>
  explicit RangeKernel(Body body, const Options& options = {})
      : code_(detail::compile_range(
            {detail::kTypeOf<Params>...},
            [&](const detail::Handle* params) { return write(body, params, std::index_sequence_for<Params...>()); },
            kMaxCount, options)) {}

  /// So that `p[i]` reaches every element of the widest array.
  static constexpr std::size_t kMaxCount =
      ((std::size_t{1} << 31) - 1) / std::max({std::size_t{1}, detail::kPointeeSize<Params>...});

  /// Runs indices 0 to `count` - 1, in no set order, and returns when all have ended.
  void operator()(std::size_t count, Params... args) const {
    detail::run_range(*code_, count, detail::Frame(count, args...));
  }

 private:
  template <class Body, std::size_t... kAt>
  static detail::Handle write(Body& body, const detail::Handle* params, std::index_sequence<kAt...>) {
    Subroutine([&] { body(Varying<std::int32_t>(params[0]), Uniform<Params>(params[kAt + 1])...); });
    return {};
  }

  std::shared_ptr<const detail::RangeCode> code_;
};

}  // namespace weft::jit

// Lists of values, and control flow that carries them.
#pragma once

#include "lang/lang.h"

namespace weft::lang {

using Floats = std::vector<Float>;
using Ints = std::vector<Int>;
using UInts = std::vector<UInt>;

/// The bits of `value`, if they are known already.
template <class V>
std::optional<u64> known(const V& value) {
  return builder().function().constant(unwrap(value));
}

/// `make(i)` for each i below `count`.
template <class Make>
auto tabulate(size_t count, Make make) {
  std::vector<decltype(make(0U))> values;
  values.reserve(count);
  for (u32 i = 0; i < count; ++i) values.push_back(make(i));
  return values;
}

template <class V>
std::vector<ir::Value> unwrap_all(const std::vector<V>& values) {
  return tabulate(values.size(), [&](u32 i) { return unwrap(values[i]); });
}

template <class V, class Range>
std::vector<V> wrap_all(const Range& values) {
  return tabulate(values.size(), [&](u32 i) { return wrap<V>(values[i]); });
}

/// An `if` whose arms give lists of values. Where the condition is known, only its arm is written.
template <class Then, class Else, class Values = std::invoke_result_t<Then>>
Values branch(const Bool& condition, Then then, Else otherwise) {
  if (const auto holds = known(condition)) return *holds != 0 ? then() : otherwise();
  ir::Builder& b = builder();
  const ir::Value construct = b.begin_if(unwrap(condition));
  b.exit(construct, unwrap_all(then()));
  b.begin_else();
  b.exit(construct, unwrap_all<typename Values::value_type>(otherwise()));
  return wrap_all<typename Values::value_type>(b.end());
}

/// `values = step(i, values)` for each i below `count`, which is at least 1.
template <class V, class Step>
std::vector<V> iterate(const UInt& count, const std::vector<V>& values, Step step) {
  ir::Builder& b = builder();
  std::vector<ir::Value> carried = unwrap_all(values);
  carried.push_back(b.word(0));
  const ir::Value loop = b.begin_loop(carried, ir::kDontUnroll);
  const ir::ValueRange params = b.function().params(loop);
  const UInt index = wrap<UInt>(params[values.size()]);
  carried = unwrap_all<V>(step(index, wrap_all<V>(ir::ValueRange{params.first, params.count - 1})));
  const UInt next = index + 1;
  b.exit_if(unwrap(next >= count), loop, carried);
  carried.push_back(unwrap(next));
  b.repeat(loop, carried);
  return wrap_all<V>(b.end());
}

/// `do body(); while (condition)`, where `body` gives the condition.
template <class Body>
void DoWhile(Body body) {
  jit::detail::begin_loop();
  jit::detail::leave_loop_unless(Bool(body()).handle(), true);
  jit::detail::end_loop();
}

}  // namespace weft::lang

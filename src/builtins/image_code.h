// What the code for images is written with: reads of descriptors, and control flow that carries several values.
#pragma once

#include "ir/image.h"
#include "lang/lang.h"

namespace weft::builtins {

using lang::Bool;
using lang::Float;
using lang::Int;
using lang::UInt;
using lang::ULong;
using Floats = std::vector<Float>;
using Ints = std::vector<Int>;
using UInts = std::vector<UInt>;

/// The bits of `value`, if they are known already.
template <class V>
std::optional<u64> known(const V& value) {
  return lang::builder().function().constant(lang::unwrap(value));
}

/// A host structure as generated code sees it: `view(view->levels)` gives that field.
template <class T>
class Record {
 public:
  /// One that is known now, so that its fields are constants.
  explicit Record(const T& contents) : host_(&contents) {}
  /// One that is `offset` bytes past `base` when the code runs. `stand_in` only shows where its fields lie.
  Record(const ULong& base, const T& stand_in, i32 offset = 0) : host_(&stand_in), base_(base), offset_(offset) {}

  bool is_known() const { return !base_; }
  const T* operator->() const { return host_; }

  template <class Field>
  auto operator()(const Field& field) const {
    if constexpr (std::is_pointer_v<Field>) {
      return base_ ? load<ULong>(offset_of(&field)) : ULong(reinterpret_cast<uintptr_t>(field));
    } else if constexpr (std::is_same_v<Field, float>) {
      return base_ ? load<Float>(offset_of(&field)) : Float(field);
    } else {
      return base_ ? load<UInt>(offset_of(&field)) : UInt(static_cast<u32>(field));
    }
  }
  /// A field as a signed number.
  Int number(const u32& field) const { return convert<i32>((*this)(field)); }
  template <class Enum>
  Bool has(const Enum& field, Enum value) const {
    return (*this)(field) == static_cast<u32>(value);
  }
  template <size_t kCount>
  Int element(const std::array<u32, kCount>& field, const Int& index) const {
    return load<Int>(index * sizeof(u32) + offset_of(&field));
  }
  template <class Part>
  Record<Part> part(const Part& field) const {
    return base_ ? Record<Part>(*base_, field, offset_of(&field)) : Record<Part>(field);
  }

 private:
  i32 offset_of(const void* field) const {
    return offset_ + (static_cast<const std::byte*>(field) - reinterpret_cast<const std::byte*>(host_));
  }
  template <class V>
  V load(const Int& offset) const {
    const ir::Access access{ir::Space::Constant, sizeof(typename V::Scalar)};
    return lang::load_at<V>(*base_, offset, true, access, ir::kInvariant);
  }

  const T* host_;
  std::optional<ULong> base_;
  i32 offset_ = 0;
};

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
  return tabulate(values.size(), [&](u32 i) { return lang::unwrap(values[i]); });
}

template <class V, class Range>
std::vector<V> wrap_all(const Range& values) {
  return tabulate(values.size(), [&](u32 i) { return lang::wrap<V>(values[i]); });
}

/// An `if` whose arms give lists of values. Where the condition is known, only its arm is written.
template <class Then, class Else, class Values = std::invoke_result_t<Then>>
Values branch(const Bool& condition, Then then, Else otherwise) {
  if (const auto holds = known(condition)) return *holds != 0 ? then() : otherwise();
  ir::Builder& b = lang::builder();
  const ir::Value construct = b.begin_if(lang::unwrap(condition));
  b.exit(construct, unwrap_all(then()));
  b.begin_else();
  b.exit(construct, unwrap_all<typename Values::value_type>(otherwise()));
  return wrap_all<typename Values::value_type>(b.end());
}

/// `values = step(i, values)` for each i below `count`, which is at least 1.
template <class V, class Step>
std::vector<V> iterate(const UInt& count, const std::vector<V>& values, Step step) {
  ir::Builder& b = lang::builder();
  std::vector<ir::Value> carried = unwrap_all(values);
  carried.push_back(b.word(0));
  const ir::Value loop = b.begin_loop(carried, ir::kDontUnroll);
  const ir::ValueRange params = b.function().params(loop);
  const UInt index = lang::wrap<UInt>(params[values.size()]);
  carried = unwrap_all<V>(step(index, wrap_all<V>(ir::ValueRange{params.first, params.count - 1})));
  const UInt next = index + 1;
  b.exit_if(lang::unwrap(next >= count), loop, carried);
  carried.push_back(lang::unwrap(next));
  b.repeat(loop, carried);
  return wrap_all<V>(b.end());
}

}  // namespace weft::builtins

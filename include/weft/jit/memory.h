// Memory. `p[i]` is one scalar where both are uniform, one vector access where `i` is lane_index() plus
// something uniform, and otherwise a gather or scatter. Inactive lanes touch nothing.
#pragma once

#include "weft/jit/operators.h"

namespace weft::jit {

template <Address P, detail::IntegerOperand Index, class V = Like<typename P::Scalar, P, Index>>
V operator+(const P& pointer, const Index& index) {
  const auto bytes = detail::to<std::int64_t>(index) * sizeof(std::remove_pointer_t<typename P::Scalar>);
  return bit_cast<typename P::Scalar>(bit_cast<std::int64_t>(pointer) + bytes);
}

template <Address P, detail::IntegerOperand Index, class V = Like<typename P::Scalar, P, Index>>
V operator-(const P& pointer, const Index& index) {
  return pointer + -detail::to<std::int64_t>(index);
}

/// An element of memory. It is loaded each time that it is read, and assigning to it stores.
template <class T, bool kVarying>
class Element {
 public:
  using Scalar = std::remove_const_t<T>;
  static constexpr bool kIsVarying = kVarying;
  using Loaded = Value<Scalar, kVarying>;

  explicit Element(const detail::EffectiveAddress& address) : address_(address) {}
  Element(const Element&) = default;

  Loaded read() const { return load(*this); }
  const detail::EffectiveAddress& address() const { return address_; }

  // Only `p[i] = x` stores: after `auto y = p[i]`, `y = x` would read as if it changed a copy.
  void operator=(const Element& other) && requires(!std::is_const_v<T>) { store(*this, other); }
  template <class Source>
  requires(!std::is_const_v<T> && std::is_convertible_v<const Source&, Loaded>) void operator=(
      const Source& source) && {
    store(*this, source);
  }

 private:
  static_assert(!std::is_same_v<Scalar, bool>, "load a byte and compare it with zero");

  detail::EffectiveAddress address_;
};

/// `pointer[index]`.
template <Address P, detail::IntegerOperand Index, class T = std::remove_pointer_t<typename P::Scalar>>
auto element(const P& pointer, const Index& index) {
  using Result = Element<T, P::kIsVarying || detail::kVaries<Index>>;
  if constexpr (detail::kVaries<Index>) {
    using Scalar = typename Index::Scalar;
    if constexpr (sizeof(Scalar) <= sizeof(std::int32_t)) {
      const auto word = convert<std::int32_t>(index);
      return Result({pointer.read().handle(), (word * sizeof(T)).handle(),
                     sizeof(Scalar) == sizeof(std::int32_t) ? word.handle() : detail::Handle(),
                     !std::is_unsigned_v<Scalar>});
    }
  }
  return Result({(pointer + index).handle(), Uniform<std::int32_t>(0).handle()});
}

template <Address P>
auto operator*(const P& pointer) {
  return element(pointer, 0);
}

/// Loads now. Where `mask` is false it touches nothing and gives zero.
template <class T, bool kVarying, class Condition = bool,
          class V = Value<std::remove_const_t<T>, kVarying || detail::kVaries<Condition>>>
V load(const Element<T, kVarying>& source, const Condition& mask = true) {
  return V(detail::load(detail::kTypeOf<typename V::Scalar>, source.address(), Mask<V>(mask).handle()));
}

/// Stores where `mask` holds. Of lanes that store to one place, any one may win.
template <class T, bool kVarying>
requires(!std::is_const_v<T>) void store(const Element<T, kVarying>& target,
                                         const typename Element<T, kVarying>::Loaded& value,
                                         const Varying<bool>& mask = true) {
  detail::store(target.address(), mask.handle(), value.handle());
}

}  // namespace weft::jit

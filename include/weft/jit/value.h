// Values and variables. Working on them computes nothing: it adds code to the function being built.
#pragma once

#include <type_traits>

#include "weft/jit/core.h"

namespace weft::jit {

/// A 16-bit float as it lies in memory.
struct Half {
  std::uint16_t bits;
};

template <class T, bool kVarying>
class Value;

/// One value for all lanes: a scalar.
template <class T>
using Uniform = Value<T, false>;
/// A value for each lane: a full-width vector.
template <class T>
using Varying = Value<T, true>;

namespace detail {

template <class T>
constexpr ScalarType describe() {
  if constexpr (std::is_same_v<T, bool>) return {Kind::Bool, 1};
  if constexpr (std::is_pointer_v<T>) return {Kind::Pointer, 64};
  if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, float> || std::is_same_v<T, double>)
    return {Kind::Float, 8 * sizeof(T)};
  if constexpr (std::is_integral_v<T>) return {std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned, 8 * sizeof(T)};
  return {};
}

template <class T>
inline constexpr ScalarType kTypeOf = describe<T>();

template <class T, Kind... kKinds>
concept OfKind = ((kTypeOf<T>.kind == kKinds) || ...);

/// A C++ value that can stand for a constant of type T.
template <class Host, class T>
concept LiteralOf = (std::is_same_v<Host, bool> && std::is_same_v<T, bool>) ||
                    (OfKind<Host, Kind::Signed, Kind::Unsigned> &&
                     OfKind<T, Kind::Signed, Kind::Unsigned, Kind::Float>) ||
                    (std::is_floating_point_v<Host> && OfKind<T, Kind::Float>) ||
                    (std::is_pointer_v<T> && std::is_convertible_v<Host, T>);

/// Something that gives a Value when it is read: a Value, a Var or an element of memory.
template <class A>
concept Readable = requires(const A& source) {
  typename A::Scalar;
  source.read();
};

template <class A, class T, bool kVarying>
concept ReadableAs = Readable<A> &&(kVarying || !A::kIsVarying) &&
                     (std::is_same_v<typename A::Scalar, T> ||
                      (std::is_pointer_v<T> && std::is_same_v<const std::remove_pointer_t<typename A::Scalar>*, T> &&
                       std::is_pointer_v<typename A::Scalar>));

template <class T, class Host>
Handle literal(Host host) {
  if constexpr (OfKind<T, Kind::Float>) {
    return real(kTypeOf<T>, static_cast<double>(host));
  } else if constexpr (std::is_pointer_v<T>) {
    return integer(kTypeOf<T>, reinterpret_cast<std::uintptr_t>(static_cast<T>(host)), false);
  } else if constexpr (std::is_signed_v<Host>) {
    return integer(kTypeOf<T>, static_cast<std::uint64_t>(std::int64_t{host}), host < 0);
  } else {
    return integer(kTypeOf<T>, host, false);
  }
}

}  // namespace detail

/// The result of an expression. Literals and uniform values convert to it; other types need convert().
///
/// Assigning gives the C++ name to another value and adds no code, so it throws inside an If or loop that
/// the name is older than. That takes a Var.
template <class T, bool kVarying>
class Value {
 public:
  using Scalar = T;
  static constexpr bool kIsVarying = kVarying;

  Value() = default;
  explicit Value(detail::Handle handle) : handle_(handle) {}
  Value(const Value& other) : handle_(other.handle_) {}
  template <detail::LiteralOf<T> Host>
  Value(Host literal) : handle_(detail::literal<T>(literal)) {}
  template <detail::ReadableAs<T, kVarying> Source>
  Value(const Source& source) : handle_(source.read().handle()) {}

  Value& operator=(const Value& other) & {  // NOLINT(bugprone-unhandled-self-assignment): it owns nothing
    if (handle_.function != 0) detail::check_rebinding(born_);
    handle_ = other.handle_;
    return *this;
  }

  /// The element at `index`. See weft/jit/memory.h.
  template <class Index>
  requires std::is_pointer_v<T>
  auto operator[](const Index& index) const { return element(*this, index); }

  const Value& read() const { return *this; }
  detail::Handle handle() const { return handle_; }

 private:
  static_assert(detail::kTypeOf<T>.kind != detail::Kind::None, "a value is a bool, an integer, a float or a pointer");

  detail::Handle handle_;
  std::uint32_t born_ = detail::now();
};

/// A variable of the generated code, such as Var<Varying<float>>. Assigning changes only the active lanes.
template <class V>
class Var {
 public:
  using Scalar = typename V::Scalar;
  static constexpr bool kIsVarying = V::kIsVarying;

  /// Starts as zero.
  Var() : Var(V(detail::integer(detail::kTypeOf<Scalar>, 0, false))) {}
  Var(const Var& other) : Var(other.read()) {}
  template <class Source>
  requires std::is_convertible_v<const Source&, V> Var(const Source& initial)
      : variable_(detail::declare(V(initial).handle())) {}

  Var& operator=(const Var& other) {  // NOLINT(bugprone-unhandled-self-assignment): it owns nothing
    *this = other.read();
    return *this;
  }
  template <class Source>
  requires std::is_convertible_v<const Source&, V> Var& operator=(const Source& source) {
    detail::set(variable_, V(source).handle(), kIsVarying);
    return *this;
  }

  template <class Index>
  requires std::is_pointer_v<Scalar>
  auto operator[](const Index& index) const { return read()[index]; }

  V read() const { return V(detail::get(variable_)); }

 private:
  detail::Handle variable_;
};

template <detail::Readable Source>
Var(const Source&) -> Var<Value<typename Source::Scalar, Source::kIsVarying>>;

namespace detail {

template <class A>
inline constexpr bool kVaries = false;
template <Readable A>
inline constexpr bool kVaries<A> = A::kIsVarying;

template <class... A>
struct FirstScalar {};
template <class A, class... Rest>
struct FirstScalar<A, Rest...> : FirstScalar<Rest...> {};
template <Readable A, class... Rest>
struct FirstScalar<A, Rest...> {
  using Type = typename A::Scalar;
};

template <class... A>
using Joined = Value<typename FirstScalar<A...>::Type, (kVaries<A> || ...)>;

template <class V, class... A>
using IfAllConvert = std::enable_if_t<(std::is_convertible_v<const A&, V> && ...), V>;

/// An op's name as a template argument.
struct Name {
  char text[24]{};
  constexpr Name(const char* name) {
    for (std::size_t i = 0; name[i] != '\0'; ++i) text[i] = name[i];
  }
};

template <Name kName>
Opcode opcode() {
  static const Opcode found = find_opcode(kName.text);
  return found;
}

/// The op for T's kind. Booleans and pointers count as unsigned.
template <class T, Name kFloat, Name kSigned = kFloat, Name kUnsigned = kSigned>
Opcode opcode_for() {
  if constexpr (OfKind<T, Kind::Float>) {
    return opcode<kFloat>();
  } else if constexpr (OfKind<T, Kind::Signed>) {
    return opcode<kSigned>();
  } else {
    return opcode<kUnsigned>();
  }
}

template <class Result, class... Operands>
Result make(Opcode op, const Operands&... operands) {
  return Result(apply(op, kTypeOf<typename Result::Scalar>, {operands.handle()...}));
}

}  // namespace detail

/// The Value that operands have in common: varying if any is. There is none if their scalar types differ.
template <class... A>
using Common = detail::IfAllConvert<detail::Joined<A...>, A...>;

/// A value of type T that is varying if any of the operands is.
template <class T, class... A>
using Like = Value<T, (detail::kVaries<A> || ...)>;

template <class V, detail::Kind... kKinds>
concept ValueOfKind = detail::OfKind<typename V::Scalar, kKinds...>;
template <class V>
concept Boolean = ValueOfKind<V, detail::Kind::Bool>;
template <class V>
concept Integer = ValueOfKind<V, detail::Kind::Signed, detail::Kind::Unsigned>;
template <class V>
concept Floating = ValueOfKind<V, detail::Kind::Float>;
template <class V>
concept Address = ValueOfKind<V, detail::Kind::Pointer>;
template <class V>
concept Number = Integer<V> || Floating<V>;
template <class V>
concept Bitwise = Integer<V> || Boolean<V>;

/// Converts as static_cast does, but floats saturate on the way to integers and NaN gives 0.
template <class To, class A, class V = Common<A>>
requires(!Address<V> && !std::is_pointer_v<To>) Like<To, V> convert(const A& value) {
  return Like<To, V>(detail::convert(V(value).handle(), detail::kTypeOf<typename V::Scalar>, detail::kTypeOf<To>));
}

/// The same bits as another type of the same width. A boolean gives an integer of all ones or all zeros.
template <class To, class A, class V = Common<A>>
requires(Boolean<V> ? Integer<Uniform<To>>
                    : detail::kTypeOf<typename V::Scalar>.bits ==
                          detail::kTypeOf<To>.bits) Like<To, V> bit_cast(const A& value) {
  return Like<To, V>(detail::reinterpret(V(value).handle(), detail::kTypeOf<To>));
}

}  // namespace weft::jit

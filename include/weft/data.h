// C++ numbers and memory as arguments, with enough of their types kept to check them against a shader's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

namespace weft {

struct NumberType {
  enum class Kind : std::uint8_t { None, Bool, Signed, Unsigned, Float };
  Kind kind = Kind::None;
  std::uint8_t bytes = 0;

  template <class T>
  static constexpr NumberType of() {
    if constexpr (std::is_same_v<T, bool>) return {Kind::Bool, 1};
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) return {Kind::Float, sizeof(T)};
    if constexpr (std::is_integral_v<T> || std::is_pointer_v<T>)
      return {std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned, sizeof(T)};
    return {};
  }
};

/// Converts to the shader's type if its value fits. A pointer is a buffer device address.
struct Number {
  template <class T>
  requires(NumberType::of<T>().kind != NumberType::Kind::None) Number(T value) : type(NumberType::of<T>()) {
    std::memcpy(&bits, &value, sizeof(T));
  }

  NumberType type;
  std::uint64_t bits = 0;
};

/// A vector, array or span whose elements outlive the expression that names it.
template <class Range>
concept LastingArray = std::ranges::contiguous_range<Range> && std::ranges::borrowed_range<Range> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// A view of an array. It copies nothing, so a temporary container is a compile error.
struct Memory {
  template <LastingArray Range, class T = std::remove_reference_t<std::ranges::range_reference_t<Range>>>
  Memory(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a Memory is not a range
      : data(std::data(range)),
        bytes(std::size(range) * sizeof(T)),
        is_const(std::is_const_v<T>),
        element(NumberType::of<std::remove_const_t<T>>()),
        element_bytes(sizeof(T)) {}

  const void* data;
  std::size_t bytes;
  bool is_const;
  NumberType element;
  std::size_t element_bytes;
};

}  // namespace weft

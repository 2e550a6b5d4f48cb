// Bytes for a shader to read and write.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

#include "ir/type.h"

namespace weft::test {

struct Buffer {
  std::vector<std::byte> bytes;
  ir::Type type = ir::Type::I32;  ///< How to compare and print it. In a buffer of floats all NaNs are equal.

  Buffer() = default;
  /// `count` zeros.
  Buffer(ir::Type element, size_t count) : bytes(count * byte_size(element)), type(element) {}
  template <class T>
  Buffer(const std::vector<T>& values) : bytes(values.size() * sizeof(T)) {
    if constexpr (std::is_integral_v<T>) type = ir::int_type(8 * sizeof(T));
    if constexpr (std::is_floating_point_v<T>) type = ir::float_type(8 * sizeof(T));
    if (!values.empty()) std::memcpy(bytes.data(), values.data(), bytes.size());
  }
  /// Elements from their bits.
  static Buffer of(ir::Type element, const std::vector<u64>& bits);

  template <class T>
  std::vector<T> as() const {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }
  size_t size() const { return bytes.size() / byte_size(type); }
  /// An element's bits.
  u64 operator[](size_t index) const;
};

using Buffers = std::vector<Buffer>;

/// The first element, from `start` on, at which two buffers of one size differ.
std::optional<size_t> first_difference(const Buffer& expected, const Buffer& actual, size_t start = 0);

/// Lists the first few elements that differ. Empty when none does.
std::string difference(const Buffers& expected, const Buffers& actual);

}  // namespace weft::test

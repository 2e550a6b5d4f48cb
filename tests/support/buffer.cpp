#include "support/buffer.h"

#include <fmt/core.h>

#include <cmath>

namespace weft::test {
namespace {

bool is_nan(ir::Type type, u64 bits) { return is_float(type) && std::isnan(float_value(type, bits)); }

std::string show(ir::Type type, u64 bits) {
  return is_float(type) ? fmt::format("{:#x} ({})", bits, float_value(type, bits)) : fmt::format("{:#x}", bits);
}

}  // namespace

Buffer Buffer::of(ir::Type element, const std::vector<u64>& bits) {
  Buffer buffer(element, bits.size());
  const u32 size = byte_size(element);
  for (size_t i = 0; i < bits.size(); ++i) std::memcpy(&buffer.bytes[i * size], &bits[i], size);
  return buffer;
}

u64 Buffer::operator[](size_t index) const {
  u64 bits = 0;
  std::memcpy(&bits, &bytes.at(index * byte_size(type)), byte_size(type));
  return bits;
}

std::optional<size_t> first_difference(const Buffer& expected, const Buffer& actual, size_t start) {
  const size_t size = byte_size(expected.type), count = expected.size();
  const std::byte *wanted = expected.bytes.data(), *got = actual.bytes.data();
  if (count == 0 || (start == 0 && std::memcmp(wanted, got, count * size) == 0)) return std::nullopt;
  for (size_t i = start; i < count; ++i) {
    if (std::memcmp(wanted + i * size, got + i * size, size) == 0) continue;
    if (!is_nan(expected.type, expected[i]) || !is_nan(expected.type, actual[i])) return i;
  }
  return std::nullopt;
}

std::string difference(const Buffers& expected, const Buffers& actual) {
  constexpr u32 kListed = 8;
  std::string text;
  u32 count = 0;
  for (size_t binding = 0; binding < expected.size(); ++binding) {
    const Buffer &wanted = expected[binding], &got = actual.at(binding);
    for (auto at = first_difference(wanted, got); at; at = first_difference(wanted, got, *at + 1)) {
      if (++count > kListed) continue;
      text += fmt::format("  binding {}, element {} is {}, not {}\n", binding, *at, show(wanted.type, got[*at]),
                          show(wanted.type, wanted[*at]));
    }
  }
  if (count > kListed) text += fmt::format("  and {} more\n", count - kListed);
  return text;
}

}  // namespace weft::test

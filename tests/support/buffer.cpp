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

std::string difference(const Buffers& expected, const Buffers& actual) {
  constexpr u32 kListed = 8;
  std::string text;
  u32 count = 0;
  for (size_t binding = 0; binding < expected.size(); ++binding) {
    const Buffer &wanted = expected[binding], &got = actual.at(binding);
    if (wanted.bytes.empty() || std::memcmp(wanted.bytes.data(), got.bytes.data(), wanted.bytes.size()) == 0) continue;
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] == got[i] || (is_nan(wanted.type, wanted[i]) && is_nan(wanted.type, got[i]))) continue;
      if (++count > kListed) continue;
      text += fmt::format("  binding {}, element {} is {}, not {}\n", binding, i, show(wanted.type, got[i]),
                          show(wanted.type, wanted[i]));
    }
  }
  if (count > kListed) text += fmt::format("  and {} more\n", count - kListed);
  return text;
}

}  // namespace weft::test

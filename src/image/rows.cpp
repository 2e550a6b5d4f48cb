#include "image/rows.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::image {
namespace {

/// Finds a value's sRGB code with no power. No two codes begin within one cell of the table.
class SrgbEncoder {
 public:
  SrgbEncoder() {
    const Format& format = *find_format("r8_srgb");
    const auto code_of = [&](u32 bits) {
      std::byte code{};
      encode_texel(format, {bits}, &code);
      return static_cast<u8>(code);
    };
    for (u32 cell = 0; cell <= kCells; ++cell)
      first_codes_[cell] = code_of(std::bit_cast<u32>(static_cast<float>(cell) / kCells));
    for (u32 code = 0; code < ends_.size(); ++code) {
      u32 low = 0, high = std::bit_cast<u32>(2.0F);
      while (high - low > 1) (code_of((low + high) / 2) <= code ? low : high) = (low + high) / 2;
      ends_[code] = std::bit_cast<float>(high);
    }
  }

  /// Of a value from 0 to 1.
  u8 operator()(float value) const {
    const u8 code = first_codes_[static_cast<u32>(value * kCells)];
    return code + (value >= ends_[code] ? 1 : 0);
  }

 private:
  static constexpr u32 kCells = 4096;
  std::array<u8, kCells + 1> first_codes_{};
  std::array<float, 256> ends_{};  // the least value that has a higher code
};

bool is_srgb_component(const Format& format, u32 component) {
  return format.encoding == Encoding::Srgb && component < 3;
}

void decode_bytes(const Format& format, const std::byte* first, std::span<const u32> offsets, std::span<Color> colors) {
  for (u32 c = 0; c < 4; ++c) {
    const std::array<float, 256>& values = is_srgb_component(format, c) ? srgb_table() : unorm_table();
    const std::byte* codes = first + format.fields[c].offset / 8;
    const bool is_present = format.fields[c].bits != 0;
    for (size_t i = 0; i < colors.size(); ++i)
      colors[i][c] = is_present ? values[static_cast<u8>(codes[offsets[i]])] : c == 3 ? 1 : 0;
  }
}

template <class Encode>
void encode_byte_component(const Format& format, u32 component, std::span<const Color> colors, std::byte* first,
                           const Encode& encode) {
  std::byte* codes = first + format.fields[component].offset / 8;
  const size_t step = format.bytes;
  for (size_t i = 0; i < colors.size(); ++i) {
    const float value = colors[i][component];
    codes[i * step] = static_cast<std::byte>(encode(value > 0 ? std::min(value, 1.0F) : 0));
  }
}

void encode_bytes(const Format& format, std::span<const Color> colors, std::byte* first) {
  // The sum leaves the nearest integer in its low bits.
  const auto unorm = [](float value) { return static_cast<u8>(std::bit_cast<u32>(value * 255 + 0x1p23F)); };
  for (u32 c = 0; c < 4; ++c) {
    if (format.fields[c].bits == 0) continue;
    if (is_srgb_component(format, c)) {
      static const SrgbEncoder srgb;
      encode_byte_component(format, c, colors, first, srgb);
    } else {
      encode_byte_component(format, c, colors, first, unorm);
    }
  }
}

float widened_half(u32 half) {
  const u32 size = half & 0x7fff;
  const float value = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                   : std::bit_cast<float>((size << 13) + ((size < 0x7c00 ? 112 : 224) << 23));
  return half > 0x7fff ? -value : value;
}

u16 nearest_half(float value) {
  const u32 bits = std::bit_cast<u32>(value), size = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
  if (size > 0x7f800000) return sign | 0x7e00;
  // Floats near a half are as far apart as subnormal halves are.
  if (size < 113 << 23) return sign | (std::bit_cast<u32>(std::bit_cast<float>(size) + 0.5F) & 0x7ff);
  return sign | std::min<u32>((size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13, 0x7c00);
}

}  // namespace

bool has_byte_components(const Format& format) {
  return (format.encoding == Encoding::Unorm || format.encoding == Encoding::Srgb) &&
         std::ranges::count(format.fields, 8, &Field::bits) == format.bytes;
}

void decode_texels(const Format& format, const std::byte* first, std::span<const u32> offsets,
                   std::span<Color> colors) {
  if (has_byte_components(format)) return decode_bytes(format, first, offsets, colors);
  const bool is_four_halves = format.encoding == Encoding::Float16 && format.bytes == 8;
  for (size_t i = 0; i < colors.size(); ++i) {
    if (is_four_halves) {
      std::array<u16, 4> halves{};
      std::memcpy(&halves, first + offsets[i], sizeof halves);
      std::ranges::transform(halves, colors[i].begin(), widened_half);
    } else {
      colors[i] = std::bit_cast<Color>(decode_texel(format, first + offsets[i]));
    }
  }
}

void encode_texels(const Format& format, std::span<const Color> colors, std::byte* first) {
  if (has_byte_components(format)) return encode_bytes(format, colors, first);
  const bool is_four_halves = format.encoding == Encoding::Float16 && format.bytes == 8;
  for (size_t i = 0; i < colors.size(); ++i, first += format.bytes) {
    if (is_four_halves) {
      std::array<u16, 4> halves{};
      std::ranges::transform(colors[i], halves.begin(), nearest_half);
      std::memcpy(first, &halves, sizeof halves);
    } else {
      encode_texel(format, std::bit_cast<Texel>(colors[i]), first);
    }
  }
}

}  // namespace weft::image

// One texel to and from its bytes, for clears, blits and files.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "image/format.h"
#include "ir/type.h"

namespace weft::image {
namespace {

using ir::float_bits;
using ir::float_value;
using ir::Type;

constexpr u32 kSharedExponentShift = 27;
constexpr int kSharedExponentBias = 15 + 9;  // of the exponent, and for the mantissa's bits

i32 signed_code(u32 code, Field field) { return static_cast<i32>((code ^ field.sign()) - field.sign()); }

// NaN gives zero.
float clamp_component(float value, float least, float most) {
  return std::isnan(value) ? 0 : std::clamp(value, least, most);
}

u32 nearest_code(float value, u32 largest) { return std::lrint(value * static_cast<float>(largest)); }

float decode_real(Encoding encoding, u32 code, Field field, u32 word) {
  switch (encoding) {
    case Encoding::Snorm: return std::max(static_cast<float>(signed_code(code, field)) / (field.sign() - 1), -1.0F);
    case Encoding::Srgb: return srgb_table()[code];
    case Encoding::Uscaled: return static_cast<float>(code);
    case Encoding::Sscaled: return static_cast<float>(signed_code(code, field));
    case Encoding::Float16: return float_value(Type::F16, code);
    case Encoding::Ufloat: return float_value(Type::F16, code << (15 - field.bits));
    case Encoding::SharedExponent:
      return std::ldexp(code, static_cast<int>(word >> kSharedExponentShift) - kSharedExponentBias);
    default: return static_cast<float>(code) / field.mask();
  }
}

// Five bits of exponent as in a half, and no sign.
u32 encode_ufloat(float value, Field field) {
  const u32 mantissa_bits = field.bits - 5;
  const u32 infinity = 31 << mantissa_bits;
  if (std::isnan(value)) return field.mask();
  if (value <= 0) return 0;
  if (std::isinf(value)) return infinity;
  const u32 dropped = 23 - mantissa_bits;
  return std::min((std::bit_cast<u32>(value * 0x1p-112F) + (1 << (dropped - 1))) >> dropped, infinity - 1);
}

u32 encode_shared_exponent(const Texel& texel) {
  std::array<float, 3> color{};
  for (u32 i = 0; i < 3; ++i) color[i] = clamp_component(std::bit_cast<float>(texel[i]), 0, 511 << 7);
  const auto mantissa = [](float value, int exponent) {
    return static_cast<u32>(std::lround(std::ldexp(value, kSharedExponentBias - exponent)));
  };
  const float largest = std::max({color[0], color[1], color[2]});
  int exponent = std::ilogb(std::max(largest, 0x1p-16F)) + 16;
  exponent += mantissa(largest, exponent) == 512;
  u32 word = static_cast<u32>(exponent) << kSharedExponentShift;
  for (u32 i = 0; i < 3; ++i) word |= mantissa(color[i], exponent) << 9 * i;
  return word;
}

u32 encode_component(Encoding encoding, u32 bits, Field field) {
  const float value = std::bit_cast<float>(bits);
  const i32 largest_signed = static_cast<i32>(field.sign() - 1);
  switch (encoding) {
    case Encoding::Unorm: return nearest_code(clamp_component(value, 0, 1), field.mask());
    case Encoding::Snorm: return nearest_code(clamp_component(value, -1, 1), largest_signed);
    case Encoding::Uscaled: return nearest_code(clamp_component(value, 0, field.mask()), 1);
    case Encoding::Sscaled: return nearest_code(clamp_component(value, -largest_signed - 1, largest_signed), 1);
    case Encoding::Uint: return std::min(bits, field.mask());
    case Encoding::Sint: return std::clamp(static_cast<i32>(bits), -largest_signed - 1, largest_signed);
    case Encoding::Float16: return float_bits(Type::F16, value);
    case Encoding::Ufloat: return encode_ufloat(value, field);
    case Encoding::Srgb: {
      const float linear = clamp_component(value, 0, 1);
      return nearest_code(linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F, 255);
    }
    default: return bits;
  }
}

Encoding encoding_of(const Format& format, u32 component) {
  return format.encoding == Encoding::Srgb && component == 3 ? Encoding::Unorm : format.encoding;
}

}  // namespace

Texel decode_texel(const Format& format, const std::byte* bytes) {
  std::array<u32, 4> words{};
  std::memcpy(words.data(), bytes, format.bytes);
  Texel texel{0, 0, 0, format.is_integer() ? 1 : std::bit_cast<u32>(1.0F)};
  for (u32 i = 0; i < 4; ++i) {
    const Field field = format.fields[i];
    if (field.bits == 0) continue;
    const u32 code = words[field.offset / 32] >> field.offset % 32 & field.mask();
    if (format.encoding == Encoding::Uint || format.encoding == Encoding::Float32) {
      texel[i] = code;
    } else if (format.encoding == Encoding::Sint) {
      texel[i] = signed_code(code, field);
    } else {
      texel[i] = std::bit_cast<u32>(decode_real(encoding_of(format, i), code, field, words[0]));
    }
  }
  return texel;
}

void encode_texel(const Format& format, const Texel& texel, std::byte* bytes) {
  std::array<u32, 4> words{};
  if (format.encoding == Encoding::SharedExponent) {
    words[0] = encode_shared_exponent(texel);
  } else {
    for (u32 i = 0; i < 4; ++i)
      if (const Field field = format.fields[i]; field.bits != 0)
        words[field.offset / 32] |= (encode_component(encoding_of(format, i), texel[i], field) & field.mask())
                                    << field.offset % 32;
  }
  std::memcpy(bytes, words.data(), format.bytes);
}

void encode_clear_value(const Format& format, const Texel& value, std::byte* bytes) {
  Texel cast = value;
  for (u32 i = 0; i < 4 && format.is_integer(); ++i) {
    const Field field = format.fields[i];
    cast[i] &= field.mask();
    if (format.encoding == Encoding::Sint) cast[i] = signed_code(cast[i], field);
  }
  encode_texel(format, cast, bytes);
}

const std::array<float, 256>& unorm_table() {
  static constexpr std::array<float, 256> kTable = [] {
    std::array<float, 256> table{};
    for (u32 code = 0; code < table.size(); ++code) table[code] = static_cast<float>(code) / 255;
    return table;
  }();
  return kTable;
}

const std::array<float, 256>& srgb_table() {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> linear{};
    for (u32 code = 0; code < linear.size(); ++code) {
      const double value = code / 255.0;
      linear[code] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
    return linear;
  }();
  return table;
}

}  // namespace weft::image

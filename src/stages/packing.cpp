#include "stages/packing.h"

#include <bit>
#include <cmath>

#include "builtins/images/srgb.h"
#include "builtins/math/float_format.h"

namespace weft::stages {
namespace {

using image::Encoding;
using image::Field;
using lang::Float;
using lang::Int;
using lang::UInt;
using lang::UInts;

Encoding component_encoding(const image::Format& format, u32 component) {
  return format.encoding == Encoding::Srgb && component == 3 ? Encoding::Unorm : format.encoding;
}

/// Times the largest code it gives exactly 1.
float unit_of(u32 largest) {
  const auto most = static_cast<float>(largest);
  return 1 / most * most == 1 ? 1 / most : std::nextafter(1 / most, 1.0F);
}

UInt unpack_component(Encoding encoding, Field field, const UInt& word) {
  const u32 shift = field.offset % 32U;
  const UInt code = word >> shift & field.mask();
  const Int signed_code = bit_cast<i32>(word) << (32 - shift - field.bits) >> (32 - field.bits);
  const auto real = [](const auto& integer) { return convert<float>(bit_cast<i32>(integer)); };
  switch (encoding) {
    case Encoding::Unorm: return bit_cast<u32>(real(code) * unit_of(field.mask()));
    case Encoding::Snorm: return bit_cast<u32>(max(real(signed_code) * unit_of(field.sign() - 1), -1));
    case Encoding::Srgb: return bit_cast<u32>(builtins::srgb_code_to_linear(real(code)));
    case Encoding::Uscaled: return bit_cast<u32>(real(code));
    case Encoding::Sscaled: return bit_cast<u32>(real(signed_code));
    case Encoding::Sint: return bit_cast<u32>(signed_code);
    case Encoding::Float16: return bit_cast<u32>(lang::emit<Float>(ir::Op::UnpackHalf, code));
    case Encoding::Ufloat: return bit_cast<u32>(lang::emit<Float>(ir::Op::UnpackHalf, code << (15 - field.bits)));
    default: return code;
  }
}

// Five bits of exponent as in a half, and no sign.
UInt ufloat_code(const Float& value, Field field) {
  const u32 dropped = 23 - (field.bits - 5U), infinity = 31U << (field.bits - 5U);
  const UInt rounded = (bit_cast<u32>(abs(max(value, 0)) * 0x1p-112) + (1U << (dropped - 1))) >> dropped;
  const UInt finite = min(rounded, infinity - 1);
  return select(is_nan(value), field.mask(), select(value == INFINITY, infinity, finite));
}

/// Adding this rounds a code to an integer, and leaves that below the exponent, which is all in the top byte.
constexpr float kCodeRounder = 0x1p23F;

UInt placed_code(Field field, const Float& rounded) {
  const u32 shift = field.offset % 32U;
  return (shift < 8 ? bit_cast<u32>(rounded) & field.mask() : bit_cast<u32>(rounded)) << shift;
}

/// The component's bits, in their place in its word.
UInt pack_component(Encoding encoding, Field field, const UInt& bits) {
  const u32 shift = field.offset % 32U;
  const auto placed = [&](const UInt& code) { return (code & field.mask()) << shift; };
  const Float value = bit_cast<float>(bits);
  switch (encoding) {
    case Encoding::Unorm: return placed_code(field, fma(saturate(value), field.mask(), kCodeRounder));
    case Encoding::Snorm: {
      const Float clamped = select(is_nan(value), 0, clamp(value, -1, 1));
      return placed(bit_cast<u32>(fma(clamped, field.sign() - 1, builtins::kRounder)));
    }
    case Encoding::Srgb: return placed_code(field, builtins::linear_to_srgb_code(saturate(value)) + kCodeRounder);
    case Encoding::Float16: return lang::emit<UInt>(ir::Op::PackHalf, value) << shift;
    case Encoding::Ufloat: return ufloat_code(value, field) << shift;
    default: return placed(bits);
  }
}

}  // namespace

UInts unpack(const image::Format& format, const UInts& words) {
  return lang::tabulate(4, [&](u32 i) -> UInt {
    const Field field = format.fields[i];
    if (field.bits == 0) return i < 3 ? 0 : format.is_integer() ? 1 : std::bit_cast<u32>(1.0F);
    return unpack_component(component_encoding(format, i), field, words[field.offset / 32]);
  });
}

UInts pack(const image::Format& format, const UInts& color) {
  UInts words(word_count(format), UInt(0));
  for (u32 i = 0; i < 4; ++i)
    if (const Field field = format.fields[i]; field.bits != 0)
      words[field.offset / 32] |= pack_component(component_encoding(format, i), field, color[i]);
  return words;
}

Float unorm_code(const image::Format& format, u32 component, const UInts& words) {
  const Field field = format.fields[component];
  return field.bits == 0 ? Float(0)
                         : convert<float>(bit_cast<i32>(words[field.offset / 32] >> field.offset % 32U & field.mask()));
}

UInts pack_unorm_codes(const image::Format& format, const lang::Floats& codes) {
  UInts words(word_count(format), UInt(0));
  for (u32 i = 0; i < 4; ++i)
    if (const Field field = format.fields[i]; field.bits != 0)
      words[field.offset / 32] |= placed_code(field, codes[i] + kCodeRounder);
  return words;
}

}  // namespace weft::stages

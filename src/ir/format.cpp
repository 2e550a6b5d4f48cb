#include "ir/format.h"

#include <algorithm>

namespace weft::ir {
namespace {

constexpr Encoding encoding_in(std::string_view name, u32 first_bits) {
  const auto says = [name](std::string_view word) { return name.find(word) != std::string_view::npos; };
  if (says("_unorm")) return Encoding::Unorm;
  if (says("_snorm")) return Encoding::Snorm;
  if (says("_uint")) return Encoding::Uint;
  if (says("_sint")) return Encoding::Sint;
  if (says("_srgb")) return Encoding::Srgb;
  if (says("_ufloat")) return name[0] == 'e' ? Encoding::SharedExponent : Encoding::Ufloat;
  return first_bits == 16 ? Encoding::Float16 : Encoding::Float32;
}

// A format's name spells out its layout: components from the first byte up, or in a packed one from the top bit down.
constexpr Format row(u32 vulkan, std::string_view name, u8 spirv = 0, std::string_view qualifier = {}) {
  Format format{.name = name, .qualifier = qualifier, .vulkan = vulkan, .spirv = spirv};
  const auto is_digit = [name](size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; };
  const size_t packing = name.find("_pack");
  u8 total = 0;
  for (size_t at = 0; at < std::min(name.size(), packing);) {
    const char letter = name[at++];
    if (!is_digit(at)) continue;
    u8 bits = 0;
    while (is_digit(at)) bits = bits * 10 + (name[at++] - '0');
    if (letter == 'd') format.aspect = Format::Aspect::Depth;
    if (letter == 's') format.aspect = Format::Aspect::Stencil;
    const size_t component = format.aspect == Format::Aspect::Color ? std::string_view("rgba").find(letter) : 0;
    if (component < 4) format.fields[component] = {total, bits};
    total += bits;
  }
  if (packing != std::string_view::npos)
    for (Field& field : format.fields)
      if (field.bits != 0) field.offset = total - field.offset - field.bits;
  format.bytes = total / 8;
  format.encoding = encoding_in(name, format.fields[0].bits);
  return format;
}

constexpr Format kFormats[] = {
    row(1, "r4g4_unorm_pack8"),
    row(2, "r4g4b4a4_unorm_pack16"),
    row(3, "b4g4r4a4_unorm_pack16"),
    row(4, "r5g6b5_unorm_pack16"),
    row(5, "b5g6r5_unorm_pack16"),
    row(6, "r5g5b5a1_unorm_pack16"),
    row(7, "b5g5r5a1_unorm_pack16"),
    row(8, "a1r5g5b5_unorm_pack16"),
    row(9, "r8_unorm", 15, "r8"),
    row(10, "r8_snorm", 20, "r8_snorm"),
    row(13, "r8_uint", 39, "r8ui"),
    row(14, "r8_sint", 29, "r8i"),
    row(15, "r8_srgb"),
    row(16, "r8g8_unorm", 13, "rg8"),
    row(17, "r8g8_snorm", 18, "rg8_snorm"),
    row(20, "r8g8_uint", 37, "rg8ui"),
    row(21, "r8g8_sint", 27, "rg8i"),
    row(22, "r8g8_srgb"),
    row(37, "r8g8b8a8_unorm", 4, "rgba8"),
    row(38, "r8g8b8a8_snorm", 5, "rgba8_snorm"),
    row(41, "r8g8b8a8_uint", 32, "rgba8ui"),
    row(42, "r8g8b8a8_sint", 23, "rgba8i"),
    row(43, "r8g8b8a8_srgb"),
    row(44, "b8g8r8a8_unorm"),
    row(45, "b8g8r8a8_snorm"),
    row(48, "b8g8r8a8_uint"),
    row(49, "b8g8r8a8_sint"),
    row(50, "b8g8r8a8_srgb"),
    row(51, "a8b8g8r8_unorm_pack32"),
    row(52, "a8b8g8r8_snorm_pack32"),
    row(55, "a8b8g8r8_uint_pack32"),
    row(56, "a8b8g8r8_sint_pack32"),
    row(57, "a8b8g8r8_srgb_pack32"),
    row(58, "a2r10g10b10_unorm_pack32"),
    row(62, "a2r10g10b10_uint_pack32"),
    row(64, "a2b10g10r10_unorm_pack32", 11, "rgb10_a2"),
    row(68, "a2b10g10r10_uint_pack32", 34, "rgb10_a2ui"),
    row(70, "r16_unorm", 14, "r16"),
    row(71, "r16_snorm", 19, "r16_snorm"),
    row(74, "r16_uint", 38, "r16ui"),
    row(75, "r16_sint", 28, "r16i"),
    row(76, "r16_sfloat", 9, "r16f"),
    row(77, "r16g16_unorm", 12, "rg16"),
    row(78, "r16g16_snorm", 17, "rg16_snorm"),
    row(81, "r16g16_uint", 36, "rg16ui"),
    row(82, "r16g16_sint", 26, "rg16i"),
    row(83, "r16g16_sfloat", 7, "rg16f"),
    row(91, "r16g16b16a16_unorm", 10, "rgba16"),
    row(92, "r16g16b16a16_snorm", 16, "rgba16_snorm"),
    row(95, "r16g16b16a16_uint", 31, "rgba16ui"),
    row(96, "r16g16b16a16_sint", 22, "rgba16i"),
    row(97, "r16g16b16a16_sfloat", 2, "rgba16f"),
    row(98, "r32_uint", 33, "r32ui"),
    row(99, "r32_sint", 24, "r32i"),
    row(100, "r32_sfloat", 3, "r32f"),
    row(101, "r32g32_uint", 35, "rg32ui"),
    row(102, "r32g32_sint", 25, "rg32i"),
    row(103, "r32g32_sfloat", 6, "rg32f"),
    row(107, "r32g32b32a32_uint", 30, "rgba32ui"),
    row(108, "r32g32b32a32_sint", 21, "rgba32i"),
    row(109, "r32g32b32a32_sfloat", 1, "rgba32f"),
    row(122, "b10g11r11_ufloat_pack32", 8, "r11f_g11f_b10f"),
    row(123, "e5b9g9r9_ufloat_pack32"),
    row(124, "d16_unorm"),
    row(125, "x8_d24_unorm_pack32"),
    row(126, "d32_sfloat"),
    row(127, "s8_uint"),
    row(1000340000, "a4r4g4b4_unorm_pack16"),
    row(1000340001, "a4b4g4r4_unorm_pack16"),
};

template <class Predicate>
const Format* first_format(Predicate is_wanted) {
  const Format* found = std::find_if(std::begin(kFormats), std::end(kFormats), is_wanted);
  return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace

u32 Format::component_count() const {
  return std::count_if(fields.begin(), fields.end(), [](Field field) { return field.bits != 0; });
}

std::span<const Format> formats() { return kFormats; }

const Format* find_vulkan_format(u32 number) {
  return first_format([number](const Format& format) { return format.vulkan == number; });
}

const Format* find_spirv_format(u32 number) {
  return first_format([number](const Format& format) { return number != 0 && format.spirv == number; });
}

const Format* find_plain_format(u32 components, u32 bits, Encoding encoding) {
  const u32 count = components == 3 ? 4 : components;
  return first_format([=](const Format& format) {
    for (u32 i = 0; i < count; ++i)
      if (format.fields[i].offset != i * bits || format.fields[i].bits != bits) return false;
    return format.bytes * 8 == count * bits && format.encoding == encoding;
  });
}

const Format* find_format(std::string_view name) {
  return first_format(
      [name](const Format& format) { return format.name == name || (!name.empty() && format.qualifier == name); });
}

}  // namespace weft::ir

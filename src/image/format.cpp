#include "image/format.h"

#include <algorithm>

namespace weft::image {
namespace {

constexpr Encoding encoding_in(std::string_view name, u32 first_bits) {
  const auto says = [name](std::string_view word) { return name.find(word) != std::string_view::npos; };
  if (says("_unorm")) return Encoding::Unorm;
  if (says("_snorm")) return Encoding::Snorm;
  if (says("_uint")) return Encoding::Uint;
  if (says("_sint")) return Encoding::Sint;
  if (says("_uscaled")) return Encoding::Uscaled;
  if (says("_sscaled")) return Encoding::Sscaled;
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

constexpr Format for_buffers(u32 vulkan, std::string_view name) {
  Format format = row(vulkan, name);
  format.is_for_buffers = true;
  return format;
}

constexpr Format with_stencil(u32 vulkan, std::string_view name, std::string_view depth) {
  Format format = row(vulkan, depth);
  format.name = name;
  format.is_depth_stencil = true;
  return format;
}

// It has the fields and the encoding of the format that it is decoded to.
constexpr Format compressed(u32 vulkan, std::string_view name, Compression compression, u8 bytes,
                            std::string_view decoded, u8 width = 4, u8 height = 4) {
  Format format = row(vulkan, decoded);
  format.name = name;
  format.bytes = bytes;
  format.compression = compression;
  format.block = {width, height};
  return format;
}

constexpr std::string_view kLinear = "r8g8b8a8_unorm", kSrgb = "r8g8b8a8_srgb";

// The plain formats that users can name come first.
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
    row(1000470000, "a1b5g5r5_unorm_pack16"),
    row(1000470001, "a8_unorm"),

    for_buffers(11, "r8_uscaled"),
    for_buffers(12, "r8_sscaled"),
    for_buffers(18, "r8g8_uscaled"),
    for_buffers(19, "r8g8_sscaled"),
    for_buffers(23, "r8g8b8_unorm"),
    for_buffers(24, "r8g8b8_snorm"),
    for_buffers(25, "r8g8b8_uscaled"),
    for_buffers(26, "r8g8b8_sscaled"),
    for_buffers(27, "r8g8b8_uint"),
    for_buffers(28, "r8g8b8_sint"),
    for_buffers(30, "b8g8r8_unorm"),
    for_buffers(31, "b8g8r8_snorm"),
    for_buffers(32, "b8g8r8_uscaled"),
    for_buffers(33, "b8g8r8_sscaled"),
    for_buffers(34, "b8g8r8_uint"),
    for_buffers(35, "b8g8r8_sint"),
    for_buffers(39, "r8g8b8a8_uscaled"),
    for_buffers(40, "r8g8b8a8_sscaled"),
    for_buffers(46, "b8g8r8a8_uscaled"),
    for_buffers(47, "b8g8r8a8_sscaled"),
    for_buffers(53, "a8b8g8r8_uscaled_pack32"),
    for_buffers(54, "a8b8g8r8_sscaled_pack32"),
    for_buffers(59, "a2r10g10b10_snorm_pack32"),
    for_buffers(60, "a2r10g10b10_uscaled_pack32"),
    for_buffers(61, "a2r10g10b10_sscaled_pack32"),
    for_buffers(63, "a2r10g10b10_sint_pack32"),
    for_buffers(65, "a2b10g10r10_snorm_pack32"),
    for_buffers(66, "a2b10g10r10_uscaled_pack32"),
    for_buffers(67, "a2b10g10r10_sscaled_pack32"),
    for_buffers(69, "a2b10g10r10_sint_pack32"),
    for_buffers(72, "r16_uscaled"),
    for_buffers(73, "r16_sscaled"),
    for_buffers(79, "r16g16_uscaled"),
    for_buffers(80, "r16g16_sscaled"),
    for_buffers(84, "r16g16b16_unorm"),
    for_buffers(85, "r16g16b16_snorm"),
    for_buffers(86, "r16g16b16_uscaled"),
    for_buffers(87, "r16g16b16_sscaled"),
    for_buffers(88, "r16g16b16_uint"),
    for_buffers(89, "r16g16b16_sint"),
    for_buffers(90, "r16g16b16_sfloat"),
    for_buffers(93, "r16g16b16a16_uscaled"),
    for_buffers(94, "r16g16b16a16_sscaled"),
    for_buffers(104, "r32g32b32_uint"),
    for_buffers(105, "r32g32b32_sint"),
    for_buffers(106, "r32g32b32_sfloat"),

    with_stencil(128, "d16_unorm_s8_uint", "d16_unorm"),
    with_stencil(129, "d24_unorm_s8_uint", "x8_d24_unorm_pack32"),
    with_stencil(130, "d32_sfloat_s8_uint", "d32_sfloat"),

    compressed(131, "bc1_rgb_unorm_block", Compression::Bc1, 8, kLinear),
    compressed(132, "bc1_rgb_srgb_block", Compression::Bc1, 8, kSrgb),
    compressed(133, "bc1_rgba_unorm_block", Compression::Bc1Alpha, 8, kLinear),
    compressed(134, "bc1_rgba_srgb_block", Compression::Bc1Alpha, 8, kSrgb),
    compressed(135, "bc2_unorm_block", Compression::Bc2, 16, kLinear),
    compressed(136, "bc2_srgb_block", Compression::Bc2, 16, kSrgb),
    compressed(137, "bc3_unorm_block", Compression::Bc3, 16, kLinear),
    compressed(138, "bc3_srgb_block", Compression::Bc3, 16, kSrgb),
    compressed(139, "bc4_unorm_block", Compression::Bc4, 8, "r8_unorm"),
    compressed(140, "bc4_snorm_block", Compression::Bc4, 8, "r8_snorm"),
    compressed(141, "bc5_unorm_block", Compression::Bc5, 16, "r8g8_unorm"),
    compressed(142, "bc5_snorm_block", Compression::Bc5, 16, "r8g8_snorm"),
    compressed(143, "bc6h_ufloat_block", Compression::Bc6, 16, "r16g16b16a16_sfloat"),
    compressed(144, "bc6h_sfloat_block", Compression::Bc6Signed, 16, "r16g16b16a16_sfloat"),
    compressed(145, "bc7_unorm_block", Compression::Bc7, 16, kLinear),
    compressed(146, "bc7_srgb_block", Compression::Bc7, 16, kSrgb),
    compressed(147, "etc2_r8g8b8_unorm_block", Compression::Etc2, 8, kLinear),
    compressed(148, "etc2_r8g8b8_srgb_block", Compression::Etc2, 8, kSrgb),
    compressed(149, "etc2_r8g8b8a1_unorm_block", Compression::Etc2Punchthrough, 8, kLinear),
    compressed(150, "etc2_r8g8b8a1_srgb_block", Compression::Etc2Punchthrough, 8, kSrgb),
    compressed(151, "etc2_r8g8b8a8_unorm_block", Compression::Etc2Alpha, 16, kLinear),
    compressed(152, "etc2_r8g8b8a8_srgb_block", Compression::Etc2Alpha, 16, kSrgb),
    compressed(153, "eac_r11_unorm_block", Compression::EacRed, 8, "r16_unorm"),
    compressed(154, "eac_r11_snorm_block", Compression::EacRed, 8, "r16_snorm"),
    compressed(155, "eac_r11g11_unorm_block", Compression::EacRedGreen, 16, "r16g16_unorm"),
    compressed(156, "eac_r11g11_snorm_block", Compression::EacRedGreen, 16, "r16g16_snorm"),
    compressed(157, "astc_4x4_unorm_block", Compression::Astc, 16, kLinear, 4, 4),
    compressed(158, "astc_4x4_srgb_block", Compression::Astc, 16, kSrgb, 4, 4),
    compressed(159, "astc_5x4_unorm_block", Compression::Astc, 16, kLinear, 5, 4),
    compressed(160, "astc_5x4_srgb_block", Compression::Astc, 16, kSrgb, 5, 4),
    compressed(161, "astc_5x5_unorm_block", Compression::Astc, 16, kLinear, 5, 5),
    compressed(162, "astc_5x5_srgb_block", Compression::Astc, 16, kSrgb, 5, 5),
    compressed(163, "astc_6x5_unorm_block", Compression::Astc, 16, kLinear, 6, 5),
    compressed(164, "astc_6x5_srgb_block", Compression::Astc, 16, kSrgb, 6, 5),
    compressed(165, "astc_6x6_unorm_block", Compression::Astc, 16, kLinear, 6, 6),
    compressed(166, "astc_6x6_srgb_block", Compression::Astc, 16, kSrgb, 6, 6),
    compressed(167, "astc_8x5_unorm_block", Compression::Astc, 16, kLinear, 8, 5),
    compressed(168, "astc_8x5_srgb_block", Compression::Astc, 16, kSrgb, 8, 5),
    compressed(169, "astc_8x6_unorm_block", Compression::Astc, 16, kLinear, 8, 6),
    compressed(170, "astc_8x6_srgb_block", Compression::Astc, 16, kSrgb, 8, 6),
    compressed(171, "astc_8x8_unorm_block", Compression::Astc, 16, kLinear, 8, 8),
    compressed(172, "astc_8x8_srgb_block", Compression::Astc, 16, kSrgb, 8, 8),
    compressed(173, "astc_10x5_unorm_block", Compression::Astc, 16, kLinear, 10, 5),
    compressed(174, "astc_10x5_srgb_block", Compression::Astc, 16, kSrgb, 10, 5),
    compressed(175, "astc_10x6_unorm_block", Compression::Astc, 16, kLinear, 10, 6),
    compressed(176, "astc_10x6_srgb_block", Compression::Astc, 16, kSrgb, 10, 6),
    compressed(177, "astc_10x8_unorm_block", Compression::Astc, 16, kLinear, 10, 8),
    compressed(178, "astc_10x8_srgb_block", Compression::Astc, 16, kSrgb, 10, 8),
    compressed(179, "astc_10x10_unorm_block", Compression::Astc, 16, kLinear, 10, 10),
    compressed(180, "astc_10x10_srgb_block", Compression::Astc, 16, kSrgb, 10, 10),
    compressed(181, "astc_12x10_unorm_block", Compression::Astc, 16, kLinear, 12, 10),
    compressed(182, "astc_12x10_srgb_block", Compression::Astc, 16, kSrgb, 12, 10),
    compressed(183, "astc_12x12_unorm_block", Compression::Astc, 16, kLinear, 12, 12),
    compressed(184, "astc_12x12_srgb_block", Compression::Astc, 16, kSrgb, 12, 12),

    row(0, "r15x1g15x1b15x8a8x1_unorm"),  // linear_light_format()
};

constexpr size_t kPlainCount =
    std::find_if(std::begin(kFormats), std::end(kFormats), [](const Format& format) { return format.is_for_buffers; }) -
    std::begin(kFormats);

// Draws may name their vertex formats one by one, so the formats of Vulkan 1.0 are found without a search.
constexpr std::array<const Format*, 185> kCoreFormats = [] {
  std::array<const Format*, 185> by_number{};
  for (const Format& format : kFormats)
    if (format.vulkan != 0 && format.vulkan < by_number.size()) by_number[format.vulkan] = &format;
  return by_number;
}();

template <class Predicate>
const Format* first_format(Predicate is_wanted) {
  const Format* found = std::find_if(kFormats, kFormats + kPlainCount, is_wanted);
  return found == kFormats + kPlainCount ? nullptr : found;
}

const Format* plain_twin(const Format& format) {
  return first_format([&](const Format& plain) {
    return plain.aspect == format.aspect && plain.encoding == format.encoding && plain.fields == format.fields;
  });
}

}  // namespace

u32 Format::component_count() const {
  return std::count_if(fields.begin(), fields.end(), [](Field field) { return field.bits != 0; });
}

const Format* Format::plane(Aspect wanted) const {
  if (!is_depth_stencil) return wanted == aspect ? this : nullptr;
  if (wanted == Aspect::Color) return nullptr;
  return wanted == Aspect::Depth ? plain_twin(*this) : find_format("s8_uint");
}

const Format& Format::decoded() const { return *plain_twin(*this); }

static_assert(std::size(kFormats) < 0xff, "abi::TexelClass names one by a byte");

std::span<const Format> formats() { return {kFormats, kPlainCount}; }
std::span<const Format> all_formats() { return kFormats; }

const Format* find_vulkan_format(u32 number) {
  if (number < kCoreFormats.size()) return kCoreFormats[number];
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

}  // namespace weft::image

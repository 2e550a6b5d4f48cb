// The format table and the host's texels, against bytes worked out from the specification.
#include <gtest/gtest.h>

#include <cmath>

#include "fixtures.h"
#include "runtime/blit.h"

namespace weft::test {
namespace {

u64 encoded(std::string_view format, const ir::Texel& texel) {
  std::array<u64, 2> bytes{};
  encode_texel(*ir::find_format(format), texel, reinterpret_cast<std::byte*>(bytes.data()));
  return bytes[0];
}

ir::Texel decoded(std::string_view format, u64 bits) {
  const std::array<u64, 2> bytes{bits};
  return decode_texel(*ir::find_format(format), reinterpret_cast<const std::byte*>(bytes.data()));
}

TEST(Format, PutsEachComponentInItsPlace) {
  const struct {
    const char* format;
    std::array<float, 4> color;
    u64 bits;
  } cases[] = {
      {"r8g8b8a8_unorm", {1, 0.2, 0, 0.4}, 0x660033ff},
      {"b8g8r8a8_unorm", {1, 0.2, 0, 0.4}, 0x66ff3300},
      {"a8b8g8r8_unorm_pack32", {1, 0.2, 0, 0.4}, 0x660033ff},
      {"r5g6b5_unorm_pack16", {1, 0, 1.0 / 31, 1}, 0xf801},
      {"a1r5g5b5_unorm_pack16", {0, 1, 0, 1}, 0x83e0},
      {"b4g4r4a4_unorm_pack16", {0.2, 0.4, 1, 0}, 0xf630},
      {"a2b10g10r10_unorm_pack32", {1, 0, 0, 1.0 / 3}, 0x400003ff},
      {"r8g8_snorm", {-1, 1, 0, 1}, 0x7f81},
      {"r16g16b16a16_sfloat", {1, -2, 0.5, 65504}, 0x7bff3800c0003c00},
      {"r32g32_sfloat", {1, -2, 0, 1}, 0xc00000003f800000},
      {"b10g11r11_ufloat_pack32", {1, 65024, 0x1p-19, 1}, 0x3c0 | 0x7bf << 11 | 1 << 22},
      {"e5b9g9r9_ufloat_pack32", {1, 0.5, 0.25, 1}, 256 | 128 << 9 | 64 << 18 | 16U << 27},
      {"x8_d24_unorm_pack32", {1, 0, 0, 1}, 0xffffff},
      {"d16_unorm", {0.2, 0, 0, 1}, 0x3333},
  };
  for (const auto& [format, color, bits] : cases) {
    EXPECT_EQ(encoded(format, texel_of(color)), bits) << format;
    EXPECT_EQ(color_of(decoded(format, bits)), color) << format;
  }
}

TEST(Format, ClampsAndRounds) {
  EXPECT_EQ(encoded("rgba8", texel_of({-1, 2, NAN, 0.5})), 0x8000ff00);
  EXPECT_EQ(encoded("rgba8_snorm", texel_of({-2, 2, NAN, -0.5})), 0xc0007f81);
  EXPECT_EQ(encoded("rgba8ui", {256, 7, ~0U, 0}), 0x00ff07ff);
  EXPECT_EQ(encoded("rgba8i", {200, static_cast<u32>(-200), ~0U, 0}), 0x00ff807f);
  EXPECT_EQ(encoded("r11f_g11f_b10f", texel_of({-1, 1e9, INFINITY, 0})), 0x7bf << 11 | 0x3e0U << 22);
  EXPECT_EQ(encoded("r8g8b8a8_srgb", texel_of({0.5, 0.001, 1, 0.5})), 0x80ff03bc);
  EXPECT_EQ(color_of(decoded("r8_snorm", 0x80))[0], -1);
  EXPECT_EQ(decoded("rg8i", 0x7f80), (ir::Texel{static_cast<u32>(-128), 127, 0, 1}));
}

TEST(Format, KeepsEveryValueThatItHas) {
  Dice dice(1);
  for (const ir::Format& format : ir::formats()) {
    EXPECT_TRUE(std::has_single_bit(format.bytes)) << format.name;
    const runtime::HostImage image = random_image({.format = &format, .extent = {256, 1, 1}}, dice);
    for (u32 x = 0; x < 256; ++x) {
      const ir::Texel texel = decode_texel(format, image.texel(0, 0, {x, 0, 0}));
      std::array<std::byte, 16> again{};
      encode_texel(format, texel, again.data());
      ASSERT_EQ(decode_texel(format, again.data()), texel) << format.name;
    }
  }
}

std::vector<float> floats_in(const ir::Image& image, u32 level) {
  const auto* first = reinterpret_cast<const float*>(image.texel(level, 0));
  return {first, first + (image.level_offset(level + 1) - image.level_offset(level))};
}

runtime::HostImage float_image(const ir::Extent& extent, const std::vector<float>& values, u32 levels = 1) {
  runtime::HostImage image({.format = ir::find_format("r32f"), .extent = extent, .levels = levels});
  std::copy(values.begin(), values.end(), reinterpret_cast<float*>(image.data));
  return image;
}

TEST(Blit, StretchesAndMirrors) {
  const runtime::HostImage source = float_image({2, 1, 1}, {0, 8}), target = float_image({4, 1, 1}, {});
  runtime::blit({source, 0, 0, {}, {2, 1, 1}}, {target, 0, 0, {}, {4, 1, 1}}, abi::Filter::Linear);
  EXPECT_EQ(floats_in(target, 0), (std::vector<float>{0, 2, 6, 8}));
  runtime::blit({source, 0, 0, {}, {2, 1, 1}}, {target, 0, 0, {4, 0, 0}, {0, 1, 1}}, abi::Filter::Nearest);
  EXPECT_EQ(floats_in(target, 0), (std::vector<float>{8, 8, 0, 0}));
}

TEST(Blit, AveragesMipmaps) {
  const runtime::HostImage image = float_image({4, 2, 1}, {1, 3, 10, 20, 5, 7, 30, 40}, 3);
  runtime::make_mipmaps(image);
  EXPECT_EQ(floats_in(image, 1), (std::vector<float>{4, 25}));
  EXPECT_EQ(floats_in(image, 2), std::vector<float>{14.5});
}

}  // namespace
}  // namespace weft::test

// The format table and the host's texels, against bytes worked out from the specification.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "fixtures.h"
#include "image/rows.h"

namespace weft::test {
namespace {

u64 encoded(std::string_view format, const image::Texel& texel) {
  std::array<u64, 2> bytes{};
  encode_texel(*image::find_format(format), texel, reinterpret_cast<std::byte*>(bytes.data()));
  return bytes[0];
}

image::Texel decoded(std::string_view format, u64 bits) {
  const std::array<u64, 2> bytes{bits};
  return decode_texel(*image::find_format(format), reinterpret_cast<const std::byte*>(bytes.data()));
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
  EXPECT_EQ(decoded("rg8i", 0x7f80), (image::Texel{static_cast<u32>(-128), 127, 0, 1}));
}

TEST(Format, KeepsEveryValueThatItHas) {
  Dice dice(1);
  for (const image::Format& format : image::formats()) {
    EXPECT_TRUE(std::has_single_bit(format.bytes)) << format.name;
    const image::HostImage image = random_image({.format = &format, .extent = {256, 1, 1}}, dice);
    for (u32 x = 0; x < 256; ++x) {
      const image::Texel texel = decode_texel(format, image.texel(0, 0, {x, 0, 0}));
      std::array<std::byte, 16> again{};
      encode_texel(format, texel, again.data());
      ASSERT_EQ(decode_texel(format, again.data()), texel) << format.name;
    }
  }
}

TEST(Format, DescribesVerticesPlanesAndBlocks) {
  const auto vertex = [](u32 vulkan, const std::array<u32, 4>& words) {
    return color_of(decode_texel(*image::find_vulkan_format(vulkan), reinterpret_cast<const std::byte*>(words.data())));
  };
  constexpr u32 kB8G8R8Sscaled = 33, kA2B10G10R10Snorm = 65, kR32G32B32Sfloat = 106, kD24S8 = 129, kAstc10x6Srgb = 176;
  EXPECT_EQ(vertex(kB8G8R8Sscaled, {0x7780ff05}), (image::Color{-128, -1, 5, 1}));
  EXPECT_EQ(vertex(kA2B10G10R10Snorm, {0x800001ff}), (image::Color{1, 0, 0, -1}));
  EXPECT_EQ(vertex(kR32G32B32Sfloat, texel_of({1, 2, 3, 4})), (image::Color{1, 2, 3, 1}));

  using Aspect = image::Format::Aspect;
  const image::Format& both = *image::find_vulkan_format(kD24S8);
  EXPECT_EQ(both.plane(Aspect::Depth)->name, "x8_d24_unorm_pack32");
  EXPECT_EQ(both.plane(Aspect::Stencil)->name, "s8_uint");
  EXPECT_EQ(both.plane(Aspect::Color), nullptr);

  const image::Image blocks{image::find_vulkan_format(kAstc10x6Srgb), {21, 13, 1}, 2};
  EXPECT_EQ(blocks.format->decoded().name, "r8g8b8a8_srgb");
  EXPECT_EQ(blocks.bytes(), (3 * 3 + 1) * 16);
}

TEST(Format, ClearsIntegersToTheirLowBits) {
  std::array<u32, 4> words{};
  encode_clear_value(*image::find_format("rgba8i"), {200, 0x1234, ~0U, 256},
                     reinterpret_cast<std::byte*>(words.data()));
  EXPECT_EQ(words[0], 0x00ff34c8);
}

TEST(Rows, AgreeWithSingleTexels) {
  Dice dice(2);
  constexpr u32 kCount = 2000;
  std::vector<image::Color> colors(kCount), read(kCount);
  // Sizes from below the least half to above the greatest, with few enough bits that some are ties.
  for (u32 i = 0; i < kCount; ++i)
    for (float& value : colors[i])
      value = std::ldexp(dice.fraction(-1, 2, 1 << 12), i % 2 == 0 ? 0 : dice.between(-27, 17));
  colors[0] = {INFINITY, -INFINITY, -0.0F, 65520};
  for (const image::Format& format : image::formats()) {
    const image::HostImage row({.format = &format, .extent = {kCount, 1, 1}});
    std::vector<u32> offsets(kCount);
    for (u32 i = 0; i < kCount; ++i) offsets[i] = i * format.bytes;
    encode_texels(format, colors, row.data);
    decode_texels(format, row.data, offsets, read);
    for (u32 i = 0; i < kCount; ++i) {
      std::array<std::byte, 16> one{};
      encode_texel(format, texel_of(colors[i]), one.data());
      ASSERT_EQ(std::memcmp(one.data(), row.data + offsets[i], format.bytes), 0) << format.name << " " << i;
      ASSERT_EQ(texel_of(read[i]), decode_texel(format, one.data())) << format.name << " " << i;
    }
  }
}

}  // namespace
}  // namespace weft::test

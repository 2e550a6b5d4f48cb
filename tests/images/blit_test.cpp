// Blits and resolves: each quick way against the specification's formula.
#include "image/blit.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "fixtures.h"
#include "reference_sampler.h"

namespace weft::test {
namespace {

std::vector<float> floats_in(const image::Image& image, u32 level) {
  const auto* first = reinterpret_cast<const float*>(image.texel(level, 0));
  return {first, first + (image.level_offset(level + 1) - image.level_offset(level))};
}

image::HostImage float_image(const image::Extent& extent, const std::vector<float>& values, u32 levels = 1) {
  image::HostImage image({.format = image::find_format("r32f"), .extent = extent, .levels = levels});
  std::copy(values.begin(), values.end(), reinterpret_cast<float*>(image.data));
  return image;
}

TEST(Blit, StretchesAndMirrors) {
  const image::HostImage source = float_image({2, 1, 1}, {0, 8}), target = float_image({4, 1, 1}, {});
  image::blit({source, 0, 0, {}, {2, 1, 1}}, {target, 0, 0, {}, {4, 1, 1}}, abi::Filter::Linear);
  EXPECT_EQ(floats_in(target, 0), (std::vector<float>{0, 2, 6, 8}));
  image::blit({source, 0, 0, {}, {2, 1, 1}}, {target, 0, 0, {4, 0, 0}, {0, 1, 1}}, abi::Filter::Nearest);
  EXPECT_EQ(floats_in(target, 0), (std::vector<float>{8, 8, 0, 0}));
}

TEST(Blit, AveragesMipmaps) {
  const image::HostImage image = float_image({4, 2, 1}, {1, 3, 10, 20, 5, 7, 30, 40}, 3);
  image::make_mipmaps(image);
  EXPECT_EQ(floats_in(image, 1), (std::vector<float>{4, 25}));
  EXPECT_EQ(floats_in(image, 2), std::vector<float>{14.5});
}

constexpr const char* kBlitFormats[] = {"r8", "rg8", "rgba8", "b8g8r8a8_unorm", "b8g8r8a8_srgb", "rgba16f", "rgba32f"};

/// The texel must be one that a value very near `expected` is stored as.
void expect_stored(const image::Format& format, const std::byte* texel, const Rgba& expected) {
  const auto stored = [&](double by) {
    std::array<float, 4> color{};
    for (u32 c = 0; c < 4; ++c) color[c] = expected[c] + by;
    std::array<std::byte, 16> bytes{};
    encode_texel(format, texel_of(color), bytes.data());
    return color_of(decode_texel(format, bytes.data()));
  };
  const std::array<float, 4> given = color_of(decode_texel(format, texel)), least = stored(-1e-5), most = stored(1e-5);
  for (u32 c = 0; c < 4; ++c)
    ASSERT_TRUE(least[c] <= given[c] && given[c] <= most[c])
        << format.name << ": " << given[c] << ", not " << expected[c];
}

TEST(Blit, MatchesTheReferenceSampler) {
  Dice dice(4);
  const auto any_format = [&] { return image::find_format(kBlitFormats[dice.bits() % std::size(kBlitFormats)]); };
  for (u32 trial = 0; trial < 300; ++trial) {
    const image::HostImage source =
        random_image({.format = any_format(), .extent = {16, 16, 4}, .row_padding = 1}, dice);
    const image::HostImage target(
        {.format = trial % 3 == 0 ? any_format() : source.format, .extent = {10, 10, 3}, .row_padding = 2});
    const abi::Filter filter = dice.up_to(abi::Filter::Linear);
    image::ImageBox read{source}, written{target};
    for (u32 axis = 0; axis < 3; ++axis) {
      const u32 size = axis == 2 ? dice.between(1, 2) : 4 << dice.between(0, 1);
      const u32 read_size = trial % 4 == 3 ? dice.between(1, 4) : axis == 2 ? size : size << trial % 2;
      read.from[axis] = dice.between(0, source.extent[axis] - read_size);
      read.to[axis] = read.from[axis] + read_size;
      written.to[axis] = (written.from[axis] = 1) + size;
      if (dice.bits() % 4 == 0) std::swap(written.from[axis], written.to[axis]);
    }
    image::blit(read, written, filter);

    ReferenceSampler reference{source, image::kNoSwizzle, {filter, filter}, 3};
    reference.sampler.wrap.fill(abi::Wrap::ClampToEdge);
    for (u32 i = 0; i < 300; ++i) {
      const image::Extent at{i % 10, i / 10 % 10, i / 100};
      Lookup lookup;
      bool is_inside = true;
      for (u32 axis = 0; axis < 3; ++axis) {
        const double part = (at[axis] + 0.5 - written.from[axis]) / (1.0 * written.to[axis] - written.from[axis]);
        is_inside &= part > 0 && part < 1;
        lookup.coordinates[axis] = (read.from[axis] + part * (read.to[axis] - read.from[axis])) / source.extent[axis];
      }
      const std::byte* texel = target.texel(0, 0, at);
      if (is_inside) expect_stored(*target.format, texel, reference.sample(lookup, 0));
      ASSERT_TRUE(is_inside || *texel == std::byte{0}) << "trial " << trial;
      ASSERT_FALSE(HasFatalFailure()) << "trial " << trial;
    }
  }
}

TEST(Resolve, AveragesTheSamples) {
  Dice dice(5);
  constexpr u32 kWidth = 70;
  for (const char* name : kBlitFormats) {
    const image::Format& format = *image::find_format(name);
    const image::HostImage samples = random_image({&format, {kWidth, 2, 4}, 1, 2}, dice),
                           target({&format, {kWidth, 2, 1}, 1, 2});
    resolve_row(samples.surface(0, 0, 2, 4), target.surface(0, 0, 2), 1, 1);
    for (u32 x = 0; x < kWidth; ++x) {
      Rgba mean{};
      for (u32 sample = 0; sample < 4; ++sample)
        for (u32 c = 0; c < 4; ++c)
          mean[c] += color_of(decode_texel(format, samples.texel(0, 1, {x, 1, sample})))[c] / 4.0;
      expect_stored(format, target.texel(0, 1, {x, 1, 0}), mean);
    }
  }
}

}  // namespace
}  // namespace weft::test

// The decoders of compressed blocks.
#include "image/blocks/block.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>

#include "fixtures.h"
#include "image/decoded.h"

namespace weft::test {
namespace {

const image::Format& block_format(std::string_view name) {
  return *std::ranges::find(image::all_formats(), std::string(name) + "_block", &image::Format::name);
}

/// The first row's texels, which must be of one word each.
std::vector<u32> first_row(std::string_view format, const std::array<u64, 2>& block) {
  std::vector<u32> texels(image::kMaxBlockTexels);
  decode_block(block_format(format), reinterpret_cast<const std::byte*>(block.data()),
               reinterpret_cast<std::byte*>(texels.data()));
  texels.resize(4);
  return texels;
}

TEST(Block, HasTheValuesOfTheSpecification) {
  using Row = std::vector<u32>;
  // Red and blue in each order, with the indices 0, 1, 2 and 3.
  EXPECT_EQ(first_row("bc1_rgba_unorm", {0xe4'001f'f800}), (Row{0xff0000ff, 0xffff0000, 0xff5500aa, 0xffaa0055}));
  EXPECT_EQ(first_row("bc1_rgba_unorm", {0xe4'f800'001f}), (Row{0xffff0000, 0xff0000ff, 0xff800080, 0}));
  EXPECT_EQ(first_row("bc1_rgb_unorm", {0xe4'f800'001f})[3], 0xff000000);
  // Alphas from 0 to 250 in fifths, with the indices 1, 2, 6 and 7. The colour has no transparent mode.
  EXPECT_EQ(first_row("bc3_unorm", {0xf91'fa00, 0xff'f800'001f}),
            (Row{0xfa5500aa, 0x325500aa, 0x005500aa, 0xff5500aa}));
  // Two halves of grey 0x88 and 0x44, with the least modifier of the first table.
  EXPECT_EQ(first_row("etc2_r8g8b8_unorm", {0x848484}), (Row{0xff8a8a8a, 0xff8a8a8a, 0xff464646, 0xff464646}));
  EXPECT_EQ(first_row("astc_6x5_unorm", {0xfffffffffffffdfc, 0x4400'3300'2200'1100})[0], 0x44332211);
  EXPECT_EQ(first_row("astc_6x5_unorm", {})[0], 0xffff00ff);
  EXPECT_EQ(first_row("bc7_unorm", {})[0], 0);
}

// Random blocks reach every mode. The sums were taken when the decoders had been compared with SwiftShader's on such
// blocks, and differed only in rounding.
TEST(Block, DecodesRandomBlocksAsBefore) {
  std::map<image::Compression, u32> sums;
  for (const image::Format& format : image::all_formats()) {
    if (!format.is_compressed()) continue;
    Dice dice(format.vulkan);
    std::vector<std::byte> texels(size_t{format.block[0]} * format.block[1] * format.decoded().bytes);
    u32& sum = sums[format.compression];
    for (u32 i = 0; i < 500; ++i) {
      const std::array block{dice.bits(), dice.bits(), dice.bits(), dice.bits()};
      decode_block(format, reinterpret_cast<const std::byte*>(block.data()), texels.data());
      for (const std::byte byte : texels) sum = sum * 31 + static_cast<u32>(byte);
    }
  }
  std::vector<u32> in_order;
  in_order.reserve(sums.size());
  for (const auto& [compression, sum] : sums) in_order.push_back(sum);
  EXPECT_EQ(in_order, (std::vector<u32>{3638964769, 2135127854, 578422333, 2911518513, 3261354870, 3000603553, 86574243,
                                        695328673, 359185157, 4061764077, 1973062417, 2934053696, 351993408, 4001065458,
                                        3285866857}));
}

TEST(Block, StopsAtALevelsEdge) {
  Dice dice(6);
  const image::Format& format = block_format("bc7_srgb");
  const image::HostImage blocks = random_image({&format, {13, 10, 1}, 2, 2}, dice);
  for (const image::Format* held : {&format.decoded(), &image::linear_light_format()}) {
    const image::HostImage plane({held, blocks.extent, 2, 2});
    decode_row(blocks, plane, 1, 0, {1, 1, 0}, 1);  // Of 6 x 5 texels, this block has two.
    std::array<std::byte, 64> texels{};
    decode_block(format, blocks.texel(1, 0, {1, 1, 0}), texels.data());
    for (u32 x = 0; x < 2; ++x) {
      std::byte* texel = plane.texel(1, 0, {4 + x, 4, 0});
      for (u32 c = 0; c < 4; ++c)
        EXPECT_NEAR(color_of(decode_texel(*held, texel))[c],
                    color_of(decode_texel(format.decoded(), &texels[4 * x]))[c], 1.6e-5);
      std::fill_n(texel, held->bytes, std::byte{0});
    }
    EXPECT_EQ(std::ranges::count(plane.contents(), std::byte{0}), plane.bytes());
  }
}

}  // namespace
}  // namespace weft::test

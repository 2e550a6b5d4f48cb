// BC6H and BC7 (BPTC). A block's texels fall into one to three subsets, each with two endpoints to lie between.
#include <bit>
#include <string_view>

#include "image/blocks/codecs.h"

namespace weft::image {
namespace {

// Each partition's subset for each texel, with the first texel in the lowest bits.
constexpr u16 kTwoSubsets[64] = {0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
                                 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
                                 0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
                                 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
                                 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
                                 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr u32 kThreeSubsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

// For each partition, in hexadecimal, a subset's anchor: the texel whose index leaves out its top bit.
constexpr std::string_view kSecondOfTwo = "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view kSecondOfThree = "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view kThirdOfThree = "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

constexpr u32 hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

struct Partition {
  u32 subsets;
  u32 number;

  u32 subset_of(u32 texel) const {
    return subsets == 1 ? 0 : subsets == 2 ? kTwoSubsets[number] >> texel & 1 : kThreeSubsets[number] >> 2 * texel & 3;
  }
  bool is_anchor(u32 texel) const {
    const u32 subset = subset_of(texel);
    const std::string_view anchors = subsets == 2 ? kSecondOfTwo : subset == 1 ? kSecondOfThree : kThirdOfThree;
    return texel == (subset == 0 ? 0 : hex_digit(anchors[number]));
  }
  /// Reads each texel's index, and gives its weight in 64ths.
  Square<i32> take_weights(BlockBits& block, u32 index_bits) const {
    const u32 last = (1 << index_bits) - 1;
    Square<i32> weights{};
    for (u32 i = 0; i < 16; ++i) weights[i] = (block.take(index_bits - is_anchor(i)) * 64 + last / 2) / last;
    return weights;
  }
};

i32 interpolated(i32 first, i32 second, i32 weight) { return (first * (64 - weight) + second * weight + 32) >> 6; }

struct Bc7Mode {
  u8 subsets, partition_bits, rotation_bits, swap_bits, color_bits, alpha_bits;
  u8 endpoints_per_low_bit;  ///< How many share one more bit below all their components, if any do.
  u8 index_bits, second_index_bits;
};
constexpr Bc7Mode kBc7Modes[] = {{3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
                                 {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
                                 {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0}};

std::array<Rgba8, 6> take_bc7_endpoints(BlockBits& block, const Bc7Mode& mode) {
  const u32 count = 2 * mode.subsets, low_bits = mode.endpoints_per_low_bit != 0;
  const std::array<u32, 4> bits{mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits};
  std::array<Rgba8, 6> endpoints{};
  for (u32 c = 0; c < 4; ++c)
    for (u32 i = 0; i < count; ++i) endpoints[i][c] = block.take(bits[c]);
  u32 low = 0;
  for (u32 i = 0; i < count; ++i) {
    if (low_bits != 0 && i % mode.endpoints_per_low_bit == 0) low = block.take(1);
    for (u32 c = 0; c < 4; ++c)
      endpoints[i][c] = bits[c] == 0 ? 255 : replicated(endpoints[i][c] << low_bits | low, bits[c] + low_bits, 8);
  }
  return endpoints;
}

struct Bc6Mode {
  u8 number;
  u8 bits;                       ///< Of the first endpoint.
  std::array<u8, 3> other_bits;  ///< Where these are fewer, the others are differences from the first.
  /// The block's bits in turn: `g2:03` is bits 0 to 3 of endpoint 2's green, and `r0:ba` bits 11 and then 10.
  std::string_view layout;
};
// clang-format off
constexpr Bc6Mode kBc6Modes[] = {
    {0, 10, {5, 5, 5}, "g2:44 b2:44 b3:44 r0:09 g0:09 b0:09 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 b2:03 r2:04 b3:22 r3:04 b3:33"},
    {1, 7, {6, 6, 6}, "g2:55 g3:44 g3:55 r0:06 b3:00 b3:11 b2:44 g0:06 b2:55 b3:22 g2:44 b0:06 b3:33 b3:55 b3:44 r1:05 g2:03 g1:05 g3:03 b1:05 b2:03 r2:05 r3:05"},
    {2, 11, {5, 4, 4}, "r0:09 g0:09 b0:09 r1:04 r0:aa g2:03 g1:03 g0:aa b3:00 g3:03 b1:03 b0:aa b3:11 b2:03 r2:04 b3:22 r3:04 b3:33"},
    {6, 11, {4, 5, 4}, "r0:09 g0:09 b0:09 r1:03 r0:aa g3:44 g2:03 g1:04 g0:aa g3:03 b1:03 b0:aa b3:11 b2:03 r2:03 b3:00 b3:22 r3:03 g2:44 b3:33"},
    {10, 11, {4, 4, 5}, "r0:09 g0:09 b0:09 r1:03 r0:aa b2:44 g2:03 g1:03 g0:aa b3:00 g3:03 b1:04 b0:aa b2:03 r2:03 b3:11 b3:22 r3:03 b3:44 b3:33"},
    {14, 9, {5, 5, 5}, "r0:08 b2:44 g0:08 g2:44 b0:08 b3:44 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 b2:03 r2:04 b3:22 r3:04 b3:33"},
    {18, 8, {6, 5, 5}, "r0:07 g3:44 b2:44 g0:07 b3:22 g2:44 b0:07 b3:33 b3:44 r1:05 g2:03 g1:04 b3:00 g3:03 b1:04 b3:11 b2:03 r2:05 r3:05"},
    {22, 8, {5, 6, 5}, "r0:07 b3:00 b2:44 g0:07 g2:55 g2:44 b0:07 g3:55 b3:44 r1:04 g3:44 g2:03 g1:05 g3:03 b1:04 b3:11 b2:03 r2:04 b3:22 r3:04 b3:33"},
    {26, 8, {5, 5, 6}, "r0:07 b3:11 b2:44 g0:07 b2:55 g2:44 b0:07 b3:55 b3:44 r1:04 g3:44 g2:03 g1:04 b3:00 g3:03 b1:05 b2:03 r2:04 b3:22 r3:04 b3:33"},
    {30, 6, {6, 6, 6}, "r0:05 g3:44 b3:00 b3:11 b2:44 g0:05 g2:55 b2:55 b3:22 g2:44 b0:05 g3:55 b3:33 b3:55 b3:44 r1:05 g2:03 g1:05 g3:03 b1:05 b2:03 r2:05 r3:05"},
    {3, 10, {10, 10, 10}, "r0:09 g0:09 b0:09 r1:09 g1:09 b1:09"},
    {7, 11, {9, 9, 9}, "r0:09 g0:09 b0:09 r1:08 r0:aa g1:08 g0:aa b1:08 b0:aa"},
    {11, 12, {8, 8, 8}, "r0:09 g0:09 b0:09 r1:07 r0:ba g1:07 g0:ba b1:07 b0:ba"},
    {15, 16, {4, 4, 4}, "r0:09 g0:09 b0:09 r1:03 r0:fa g1:03 g0:fa b1:03 b0:fa"},
};
// clang-format on

using Bc6Endpoints = std::array<std::array<i32, 3>, 4>;

i32 unquantised_bc6(i32 value, u32 bits, bool is_signed) {
  if (bits == 16 || value == 0) return value;
  if (value < 0) return -unquantised_bc6(-value, bits, is_signed);
  if (value >= (1 << (bits - is_signed)) - 1) return is_signed ? 0x7fff : 0xffff;
  return ((value << 15) + 0x4000) >> (bits - 1);
}

Bc6Endpoints take_bc6_endpoints(BlockBits& block, const Bc6Mode& mode, bool is_signed) {
  std::array<std::array<u32, 3>, 4> stored{};
  for (size_t at = 0; at < mode.layout.size(); at += 6) {
    const std::string_view run = mode.layout.substr(at, 5);
    u32& value = stored[hex_digit(run[1])][std::string_view("rgb").find(run[0])];
    const u32 first = hex_digit(run[3]), last = hex_digit(run[4]);
    if (first <= last) value |= block.take(last - first + 1) << first;
    for (u32 bit = first; first > last && bit >= last; --bit) value |= block.take(1) << bit;
  }
  Bc6Endpoints endpoints{};
  for (u32 i = 0; i < 4; ++i) {
    for (u32 c = 0; c < 3; ++c) {
      const bool is_difference = i != 0 && mode.other_bits[c] < mode.bits;
      const u32 sum = stored[0][c] + sign_extended(stored[i][c], mode.other_bits[c]);
      const u32 value = is_difference ? sum & ((1 << mode.bits) - 1) : stored[i][c];
      endpoints[i][c] =
          unquantised_bc6(is_signed ? sign_extended(value, mode.bits) : static_cast<i32>(value), mode.bits, is_signed);
    }
  }
  return endpoints;
}

}  // namespace

Square<Rgba8> decode_bc7(BlockBits block) {
  const u32 number = std::countr_zero(block.at(0, 8));
  if (number >= std::size(kBc7Modes)) return {};
  block.take(number + 1);
  const Bc7Mode& mode = kBc7Modes[number];
  const Partition partition{mode.subsets, block.take(mode.partition_bits)};
  const u32 rotation = block.take(mode.rotation_bits), swaps_indices = block.take(mode.swap_bits);
  const std::array<Rgba8, 6> endpoints = take_bc7_endpoints(block, mode);
  Square<i32> of_color = partition.take_weights(block, mode.index_bits);
  Square<i32> of_alpha = mode.second_index_bits != 0 ? partition.take_weights(block, mode.second_index_bits) : of_color;
  if (swaps_indices != 0) std::swap(of_color, of_alpha);

  Square<Rgba8> texels{};
  for (u32 i = 0; i < 16; ++i) {
    const Rgba8* ends = &endpoints[2 * partition.subset_of(i)];
    for (u32 c = 0; c < 4; ++c) texels[i][c] = interpolated(ends[0][c], ends[1][c], c == 3 ? of_alpha[i] : of_color[i]);
    if (rotation != 0) std::swap(texels[i][3], texels[i][rotation - 1]);
  }
  return texels;
}

Square<std::array<u16, 4>> decode_bc6(BlockBits block, bool is_signed) {
  constexpr u16 kOne = 0x3c00;
  Square<std::array<u16, 4>> texels{};
  texels.fill({0, 0, 0, kOne});
  const u32 number = block.take(block.at(1, 1) == 0 ? 2 : 5);
  const Bc6Mode* mode = std::ranges::find(kBc6Modes, number, &Bc6Mode::number);
  if (mode == std::end(kBc6Modes)) return texels;

  const Bc6Endpoints endpoints = take_bc6_endpoints(block, *mode, is_signed);
  const Partition partition = number % 4 == 3 ? Partition{1, 0} : Partition{2, block.take(5)};
  const Square<i32> weights = partition.take_weights(block, partition.subsets == 1 ? 4 : 3);
  for (u32 i = 0; i < 16; ++i) {
    const std::array<i32, 3>* ends = &endpoints[2 * partition.subset_of(i)];
    for (u32 c = 0; c < 3; ++c) {
      const i32 value = interpolated(ends[0][c], ends[1][c], weights[i]);
      texels[i][c] = value < 0 ? (-value * 31 >> 5) | 0x8000 : value * 31 >> (is_signed ? 5 : 6);
    }
  }
  return texels;
}

}  // namespace weft::image

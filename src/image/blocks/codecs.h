// The decoders behind decode_block(), and what they share.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/id.h"

namespace weft::image {

using Rgba8 = std::array<u8, 4>;
template <class T>
using Square = std::array<T, 16>;  ///< 4 x 4, row by row.

/// Reads a block of 128 bits from its lowest up. Past the end there are zeros.
class BlockBits {
 public:
  __extension__ using Wide = unsigned __int128;

  explicit BlockBits(Wide bits) : bits_(bits) {}

  u32 at(u32 first, u32 count) const { return static_cast<u32>(bits_ >> first) & ((u64{1} << count) - 1); }
  u32 take(u32 count) {
    const u32 taken = at(0, count);
    bits_ >>= count;
    return taken;
  }
  BlockBits part(u32 first, u32 count) const { return BlockBits(bits_ >> first & ((Wide{1} << count) - 1)); }
  BlockBits reversed() const {
    Wide mirror = 0;
    for (u32 i = 0; i < 128; ++i) mirror = mirror << 1 | at(i, 1);
    return BlockBits(mirror);
  }

 private:
  Wide bits_;
};

/// Widens a number of `from` bits by repeating them, so that all ones stay all ones.
constexpr u32 replicated(u32 value, u32 from, u32 to) {
  u32 bits = from;
  for (; bits < to; bits *= 2) value |= value << bits;
  return value >> (bits - to);
}

constexpr i32 sign_extended(u32 value, u32 bits) { return static_cast<i32>(value << (32 - bits)) >> (32 - bits); }
constexpr u8 clamped_byte(i32 value) { return std::clamp(value, 0, 255); }

/// What the fourth colour of a BC1 block is, where its endpoints are in rising order.
enum class FourthColor : u8 { Interpolated, Black, Transparent };
Square<Rgba8> decode_bc1(u64 block, FourthColor fourth);
/// Also BC3's alpha, and each half of BC5.
Square<u8> decode_bc4(u64 block, bool is_signed);
/// Halves.
Square<std::array<u16, 4>> decode_bc6(BlockBits block, bool is_signed);
Square<Rgba8> decode_bc7(BlockBits block);

// These take their 64 bits with the first byte at the top.
Square<Rgba8> decode_etc2(u64 block, bool has_punchthrough);
Square<u8> decode_etc2_alpha(u64 block);
Square<u16> decode_eac(u64 block, bool is_signed);

/// The LDR profile.
void decode_astc(BlockBits block, u32 width, u32 height, bool is_srgb, std::span<Rgba8> texels);

}  // namespace weft::image

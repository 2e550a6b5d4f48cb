// BC1 to BC5 (S3TC and RGTC): two endpoints, and for each texel an index into the values between them.
#include "image/blocks/codecs.h"

namespace weft::image {
namespace {

Rgba8 from_565(u32 color) {
  return {static_cast<u8>(replicated(color >> 11, 5, 8)), static_cast<u8>(replicated(color >> 5 & 63, 6, 8)),
          static_cast<u8>(replicated(color & 31, 5, 8)), 255};
}

/// The nearest integer to `step` parts in `parts` of the way from `first` to `second`.
u8 part_way(i32 first, i32 second, i32 step, i32 parts) {
  constexpr i32 kLift = 128;  // Division rounds towards zero.
  return ((first + kLift) * (parts - step) + (second + kLift) * step + parts / 2) / parts - kLift;
}

}  // namespace

Square<Rgba8> decode_bc1(u64 block, FourthColor fourth) {
  const u32 first = block & 0xffff, second = block >> 16 & 0xffff;
  const bool has_four = first > second || fourth == FourthColor::Interpolated;
  std::array<Rgba8, 4> palette{from_565(first), from_565(second)};
  for (u32 c = 0; c < 4; ++c) {
    palette[2][c] = part_way(palette[0][c], palette[1][c], 1, has_four ? 3 : 2);
    if (has_four) palette[3][c] = part_way(palette[0][c], palette[1][c], 2, 3);
  }
  if (fourth == FourthColor::Black) palette[3][3] = 255;
  Square<Rgba8> texels{};
  for (u32 i = 0; i < 16; ++i) texels[i] = palette[block >> (32 + 2 * i) & 3];
  return texels;
}

Square<u8> decode_bc4(u64 block, bool is_signed) {
  const auto endpoint = [&](u32 shift) {
    return is_signed ? sign_extended(block >> shift, 8) : static_cast<i32>(block >> shift & 255);
  };
  const i32 least = is_signed ? -127 : 0, most = is_signed ? 127 : 255, parts = endpoint(0) > endpoint(8) ? 7 : 5;
  const i32 first = std::max(endpoint(0), least), second = std::max(endpoint(8), least);
  std::array<i32, 8> palette{first, second, 0, 0, 0, 0, least, most};
  for (i32 step = 1; step < parts; ++step) palette[1 + step] = part_way(first, second, step, parts);
  Square<u8> texels{};
  for (u32 i = 0; i < 16; ++i) texels[i] = palette[block >> (16 + 3 * i) & 7];
  return texels;
}

}  // namespace weft::image

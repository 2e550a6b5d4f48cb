#include "image/blocks/block.h"

#include <cstring>

#include "image/blocks/codecs.h"

namespace weft::image {
namespace {

Square<Rgba8> with_alpha(Square<Rgba8> colors, const Square<u8>& alphas) {
  for (u32 i = 0; i < 16; ++i) colors[i][3] = alphas[i];
  return colors;
}

Square<u8> explicit_alphas(u64 block) {
  Square<u8> alphas{};
  for (u32 i = 0; i < 16; ++i) alphas[i] = (block >> 4 * i & 15) * 17;
  return alphas;
}

template <class T>
Square<std::array<T, 2>> interleaved(const Square<T>& red, const Square<T>& green) {
  Square<std::array<T, 2>> both{};
  for (u32 i = 0; i < 16; ++i) both[i] = {red[i], green[i]};
  return both;
}

}  // namespace

void decode_block(const Format& format, const std::byte* block, std::byte* texels) {
  std::array<u64, 2> words{};
  std::memcpy(words.data(), block, format.bytes);
  const auto [low, high] = words;
  const u64 first = __builtin_bswap64(low), second = __builtin_bswap64(high);
  const BlockBits bits(BlockBits::Wide{high} << 64 | low);
  const bool is_signed = format.encoding == Encoding::Snorm;
  const auto give = [texels](const auto& square) { std::memcpy(texels, square.data(), sizeof square); };
  switch (format.compression) {
    case Compression::None: return;
    case Compression::Bc1: return give(decode_bc1(low, FourthColor::Black));
    case Compression::Bc1Alpha: return give(decode_bc1(low, FourthColor::Transparent));
    case Compression::Bc2: return give(with_alpha(decode_bc1(high, FourthColor::Interpolated), explicit_alphas(low)));
    case Compression::Bc3: return give(with_alpha(decode_bc1(high, FourthColor::Interpolated), decode_bc4(low, false)));
    case Compression::Bc4: return give(decode_bc4(low, is_signed));
    case Compression::Bc5: return give(interleaved(decode_bc4(low, is_signed), decode_bc4(high, is_signed)));
    case Compression::Bc6: return give(decode_bc6(bits, false));
    case Compression::Bc6Signed: return give(decode_bc6(bits, true));
    case Compression::Bc7: return give(decode_bc7(bits));
    case Compression::Etc2: return give(decode_etc2(first, false));
    case Compression::Etc2Punchthrough: return give(decode_etc2(first, true));
    case Compression::Etc2Alpha: return give(with_alpha(decode_etc2(second, false), decode_etc2_alpha(first)));
    case Compression::EacRed: return give(decode_eac(first, is_signed));
    case Compression::EacRedGreen:
      return give(interleaved(decode_eac(first, is_signed), decode_eac(second, is_signed)));
    case Compression::Astc: {
      std::array<Rgba8, kMaxBlockTexels> colors{};
      decode_astc(bits, format.block[0], format.block[1], format.encoding == Encoding::Srgb, colors);
      std::memcpy(texels, colors.data(), sizeof(Rgba8) * format.block[0] * format.block[1]);
    }
  }
}

}  // namespace weft::image

#include "image/decoded.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/blocks/block.h"

namespace weft::image {
namespace {

void to_linear_light(const Format& format, const std::byte* codes, u32 count, std::byte* texels) {
  static const std::array<u16, 256> light = [] {
    std::array<u16, 256> table{};
    for (u32 code = 0; code < table.size(); ++code) table[code] = std::lrint(srgb_table()[code] * 32767.0);
    return table;
  }();
  for (u32 i = 0; i < count; ++i, codes += 4, texels += 8) {
    const auto code = [&](u32 component) { return static_cast<u8>(codes[format.fields[component].offset / 8]); };
    const std::array<u16, 4> texel{light[code(0)], light[code(1)], light[code(2)], static_cast<u16>(code(3) << 7)};
    std::memcpy(texels, &texel, sizeof texel);
  }
}

}  // namespace

const Format& linear_light_format() { return all_formats().back(); }

bool has_linear_light(const Format& format) { return format.encoding == Encoding::Srgb && format.fields[3].bits != 0; }

void decode_row(const Image& stored, const Image& decoded, u32 level, u32 layer, const Extent& first, u32 count) {
  const Format& format = *stored.format;
  const u32 block_width = format.block[0], block_height = format.block[1];
  const Extent corner{first[0] * block_width, first[1] * block_height, first[2]}, size = decoded.level_extent(level);
  const std::byte* source = stored.texel(level, layer, first);
  std::byte* target = decoded.texel(level, layer, corner);
  if (!format.is_compressed()) return to_linear_light(format, source, count, target);

  const bool is_light = decoded.format == &linear_light_format();
  const u64 texel_bytes = format.decoded().bytes, row_pitch = decoded.row_pitch(level) * decoded.format->bytes;
  std::array<std::byte, kMaxBlockTexels * 4> texels;
  for (u32 i = 0; i < count; ++i, source += format.bytes, target += block_width * decoded.format->bytes) {
    decode_block(format, source, texels.data());
    // A block may hang over the level's edge.
    const u32 width = std::min(block_width, size[0] - corner[0] - i * block_width);
    for (u32 y = 0; y < std::min(block_height, size[1] - corner[1]); ++y) {
      const std::byte* row = &texels[y * texel_bytes * block_width];
      if (is_light) {
        to_linear_light(format, row, width, target + y * row_pitch);
      } else {
        std::memcpy(target + y * row_pitch, row, width * texel_bytes);
      }
    }
  }
}

}  // namespace weft::image

// Many texels at a time to and from floats, with the same results as decode_texel() and encode_texel().
#pragma once

#include "image/format.h"

namespace weft::image {

/// An integer's bits are in a float, and are only ever copied.
using Color = std::array<float, 4>;

/// Reads the texel at each of `offsets` bytes past `first`.
void decode_texels(const Format& format, const std::byte* first, std::span<const u32> offsets, std::span<Color> colors);
/// Writes neighbouring texels.
void encode_texels(const Format& format, std::span<const Color> colors, std::byte* first);

/// Whether each component is a byte, unsigned and normalised or sRGB, and the texel has no other.
bool has_byte_components(const Format& format);

}  // namespace weft::image

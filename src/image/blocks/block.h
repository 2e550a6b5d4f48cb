// Decodes one block of a compressed format, as Khronos's Data Format Specification describes.
#pragma once

#include "image/format.h"

namespace weft::image {

inline constexpr u32 kMaxBlockTexels = 12 * 12;

/// Writes the block's texels row by row, in format.decoded(). Any bytes are a block: one that is illegal gives the
/// colour that its format sets for errors.
void decode_block(const Format& format, const std::byte* block, std::byte* texels);

}  // namespace weft::image

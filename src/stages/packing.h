// Converts between a colour and the words of a format that is known when compiling.
#pragma once

#include "image/format.h"
#include "lang/lists.h"

namespace weft::stages {

/// Red, green, blue and alpha: integers for an integer format, and otherwise the bits of floats. Components that the
/// format lacks are (0, 0, 0, 1).
lang::UInts unpack(const image::Format& format, const lang::UInts& words);

/// Gives each component the nearest value that the format has. Integers lose their high bits.
lang::UInts pack(const image::Format& format, const lang::UInts& color);

inline u32 word_count(const image::Format& format) { return (format.bytes + 3U) / 4; }

/// For arithmetic on an unsigned normalised format's codes, unscaled. Those to pack must be within their range.
lang::Float unorm_code(const image::Format& format, u32 component, const lang::UInts& words);
lang::UInts pack_unorm_codes(const image::Format& format, const lang::Floats& codes);

}  // namespace weft::stages

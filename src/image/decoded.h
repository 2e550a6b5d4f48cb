// Planes that hold an image's texels again, in a form that is quicker to sample.
#pragma once

#include "image/image.h"

namespace weft::image {

/// The linear values of 8-bit sRGB colours in 15 bits each, beside their alpha. Each fills a signed short, so that a
/// filter can take their differences as they lie. No Vulkan format is like it.
const Format& linear_light_format();
/// Whether that can stand for the format, or for what the format is decoded to.
bool has_linear_light(const Format& format);

/// Brings part of one row of `decoded` up to date. `first` and `count` are in the blocks of `stored`, which has the
/// same shape. The plane's format is linear_light_format(), or else the one that `stored` is decoded to.
void decode_row(const Image& stored, const Image& decoded, u32 level, u32 layer, const Extent& first, u32 count);

}  // namespace weft::image

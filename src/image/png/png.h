// PNG files to and from images.
#pragma once

#include <string>

#include "image/host_image.h"

namespace weft::image {

/// Any kind of PNG, as RGBA with 16 bits where the file has them and otherwise 8. `path` is for messages.
HostImage decode_png(std::string_view bytes, const std::string& path);

/// The first level and layer. One component gives grey; components of 16-bit fixed point or integers stay 16 bits.
/// Colours and integers are clamped to what the file can hold.
std::string encode_png(const Image& image);

}  // namespace weft::image

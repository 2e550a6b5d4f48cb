#include "runtime/host_image.h"

#include <algorithm>

#include "ir/fail.h"
#include "runtime/blit.h"

namespace weft::runtime {

HostImage::HostImage(const ir::Image& shape) : ir::Image(shape) {
  const auto [width, height, depth] = extent;
  if (std::min({width, height, depth, layers}) == 0) fail_invalid("an image needs at least one texel");
  if (std::max({width, height, depth, layers}) > abi::kMaxImageExtent)
    fail_limit("an image with a side of {} is past the limit of {}", std::max({width, height, depth, layers}),
               abi::kMaxImageExtent);
  if (bytes() > abi::kMaxImageBytes)
    fail_limit("an image of {} bytes is past the limit of {}", bytes(), abi::kMaxImageBytes);
  storage_ = std::make_unique<std::byte[]>(bytes());
  data = storage_.get();
}

HostImage HostImage::converted(const ir::Format& new_format, u32 level_count) const {
  HostImage copy({.format = &new_format, .extent = extent, .levels = level_count, .layers = layers});
  for (u32 layer = 0; layer < layers; ++layer)
    blit({*this, 0, layer, {}, extent}, {copy, 0, layer, {}, extent}, abi::Filter::Nearest);
  make_mipmaps(copy);
  return copy;
}

}  // namespace weft::runtime

#include "image/host_image.h"

#include "image/blit.h"

namespace weft::image {

HostImage::HostImage(const Image& shape) : Image(shape) {
  check_limits();
  storage_ = std::make_unique<std::byte[]>(bytes());
  data = storage_.get();
}

HostImage HostImage::converted(const image::Format& new_format, u32 level_count) const {
  HostImage copy({.format = &new_format, .extent = extent, .levels = level_count, .layers = layers});
  for (u32 layer = 0; layer < layers; ++layer)
    blit({*this, 0, layer, {}, extent}, {copy, 0, layer, {}, extent}, abi::Filter::Nearest);
  make_mipmaps(copy);
  return copy;
}

}  // namespace weft::image

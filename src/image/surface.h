// One level of one aspect of an image, as rows of texels: what can be drawn to.
#pragma once

#include "image/format.h"

namespace weft::image {

struct Surface {
  std::byte* data = nullptr;       ///< Not owned. Null where there is no surface.
  const Format* format = nullptr;  ///< Of colour, of depth or of stencil alone. Its size is a power of two.
  u32 width = 0;
  u32 height = 0;
  u32 layers = 1;  ///< Or the slices of a volume.
  u32 samples = 1;
  u64 row_pitch = 0;  ///< In bytes, as the others are.
  u64 sample_pitch = 0;
  u64 layer_pitch = 0;

  explicit operator bool() const { return data != nullptr; }
  std::byte* texel(u32 x, u32 y, u32 layer = 0, u32 sample = 0) const {
    return data + layer * layer_pitch + sample * sample_pitch + y * row_pitch + u64{x} * format->bytes;
  }
};

}  // namespace weft::image

// How many scalars an image op's operands and results have.
#pragma once

#include "ir/immediates.h"

namespace weft::ir {

/// Of a direction, a gradient or an offset.
constexpr u32 axis_count(Dim dim) {
  return dim == Dim::D2 || dim == Dim::Subpass ? 2 : dim == Dim::D3 || dim == Dim::Cube ? 3 : 1;
}

/// A cube's texels are addressed by one number for both face and layer.
constexpr u32 coordinate_count(Op op, const ImageOp& image) {
  const bool has_layer =
      op == Op::ImageSample || op == Op::ImageGather || (op != Op::ImageLod && image.dim != Dim::Cube);
  return axis_count(image.dim) + (has_layer ? image.is_arrayed : 0);
}

constexpr u32 size_count(const ImageOp& image) {
  return (image.dim == Dim::Cube ? 2 : axis_count(image.dim)) + image.is_arrayed;
}

}  // namespace weft::ir

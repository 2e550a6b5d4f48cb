// How many scalars an image op's operands and results have.
#pragma once

#include "ir/immediates.h"

namespace weft::spirv {

/// Of a direction, a gradient or an offset.
constexpr u32 axis_count(ir::Dim dim) {
  return dim == ir::Dim::D2 ? 2 : dim == ir::Dim::D3 || dim == ir::Dim::Cube ? 3 : 1;
}

/// A cube's texels are addressed by one number for both face and layer.
constexpr u32 coordinate_count(ir::Op op, const ir::ImageOp& image) {
  const bool has_layer =
      op == ir::Op::ImageSample || op == ir::Op::ImageGather || (op != ir::Op::ImageLod && image.dim != ir::Dim::Cube);
  return axis_count(image.dim) + (has_layer ? image.is_arrayed : 0);
}

constexpr u32 size_count(const ir::ImageOp& image) {
  return (image.dim == ir::Dim::Cube ? 2 : axis_count(image.dim)) + image.is_arrayed;
}

}  // namespace weft::spirv

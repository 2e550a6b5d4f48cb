// An image op's descriptors and operands, by name.
#pragma once

#include "builtins/image_code.h"

namespace weft::builtins {

struct ImageCall {
  ImageCall(const ir::Inst& inst, ir::Args args);

  /// Of a level; for a cube, of a face.
  u32 axis_count() const;
  bool is_cube() const { return image.dim == ir::Dim::Cube; }
  /// At least 1 along each axis.
  Ints level_extent(const Int& level) const;

  ir::ImageOp image;
  ir::VariableId variable;  ///< Where known.
  Record<abi::ImageView> view;
  Record<abi::Sampler> sampler;

  // Each is empty where the op does not have it.
  ir::Args coordinates, compare, bias, lod, gradients, offset, offsets, sample, min_lod, texel;
};

/// The number of the texel `at` within a level of `extent`.
Int linear_index(const Ints& at, const Ints& extent);

}  // namespace weft::builtins

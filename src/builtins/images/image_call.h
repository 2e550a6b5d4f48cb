// An image op's descriptors and operands, by name.
#pragma once

#include "builtins/images/image_code.h"

namespace weft::builtins {

struct ImageCall {
  /// `operands` are those after the image and the sampler.
  ImageCall(ir::Op op, const ir::ImageOp& kind, const ULong& descriptor, ir::Args operands);

  /// Of a level; for a cube, of a face.
  u32 axis_count() const;
  bool is_cube() const { return image.dim == ir::Dim::Cube; }
  /// At least 1 along each axis.
  Ints level_extent(const Int& level) const;
  /// At the op's integer level, or else the first.
  Ints queried_extent() const;
  /// The texels from one place to the next along each axis of a level.
  Ints strides(const Ints& extent) const;

  struct Address {
    Int index;
    Bool is_inside;
  };
  /// The texel that integer coordinates name. `bytes`, unless 0, is the size that the code takes a texel to have.
  Address address(u32 bytes) const;

  ir::ImageOp image;
  HostStruct<abi::ImageView> view;

  // Each is empty where the op does not have it.
  ir::Args coordinates, compare, bias, lod, gradients, offset, offsets, sample, min_lod, texel;
};

/// The number of the texel `at` within its level.
Int linear_index(const Ints& at, const Ints& strides);

}  // namespace weft::builtins

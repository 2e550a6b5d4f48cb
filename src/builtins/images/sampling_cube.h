// The faces of a cube map.
#pragma once

#include "builtins/images/image_code.h"

namespace weft::builtins {

class CubeFace {
 public:
  /// The one that `direction` points at. On an edge z wins over y, and y over x.
  explicit CubeFace(const Floats& direction);

  /// The face's layer within its cube.
  Int number() const;
  /// Where the direction meets the face, from 0 to 1.
  Floats place() const;
  /// How far that place moves when the direction changes by `step`.
  Floats gradient(const Floats& step) const;

  /// The texels just past one edge. That beside row or column i of this face is number `start + i * step`, counted
  /// from the level in the cube's first face.
  struct Rim {
    Int start;
    Int step;
  };
  /// Past the low or high end of `axis`.
  Rim rim(u32 axis, const Bool& is_high, const Int& last, const Int& row_pitch, const Int& layer_pitch) const;

 private:
  /// A vector's components along the face's s, its t and its normal.
  Floats to_face(const Floats& vector) const;

  Bool is_z_, is_y_;  // is_y_ counts only where is_z_ is false
  UInt sign_;         // of the direction along the face's axis, in the top bit
  Floats local_;      // the direction, as to_face() gives it
  Float scale_;       // takes that to the face, whose side is 1
};

}  // namespace weft::builtins

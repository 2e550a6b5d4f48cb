// The faces of a cube map.
#pragma once

#include "builtins/image_code.h"

namespace weft::builtins {

class CubeFace {
 public:
  /// The one that `direction` points at. On an edge z wins over y, and y over x.
  explicit CubeFace(const Floats& direction);

  /// The face's layer within its cube.
  Int number() const;
  /// Where `direction` meets the face, from 0 to 1.
  Floats place(const Floats& direction) const;
  /// How far that place moves when `direction` changes by `step`.
  Floats gradient(const Floats& direction, const Floats& step) const;
  /// The (x, y, face) that stands for a texel just past this face's edge. Past a corner it is either neighbour's.
  Ints across_edge(const Int& x, const Int& y, const Int& size) const;

 private:
  /// A vector's components along the face's s, its t and its normal.
  Floats to_face(const Floats& vector) const;
  Floats from_face(const Floats& vector) const;

  Bool is_z_, is_y_, is_negative_;  // is_y_ counts only where is_z_ is false
  Float sign_;
};

}  // namespace weft::builtins

#include "builtins/sampling_cube.h"

namespace weft::builtins {

CubeFace::CubeFace(const Floats& direction) {
  const Floats length = tabulate(3, [&](u32 axis) { return abs(direction[axis]); });
  is_y_ = length[1] >= length[0];
  is_z_ = length[2] >= select(is_y_, length[1], length[0]);
  is_negative_ = select(is_z_, direction[2], select(is_y_, direction[1], direction[0])) < 0;
  sign_ = select(is_negative_, Float(-1), 1);
}

Int CubeFace::number() const { return select(is_z_, 4, select(is_y_, Int(2), 0)) + convert<i32>(is_negative_); }

Floats CubeFace::to_face(const Floats& vector) const {
  const Float &x = vector[0], &y = vector[1], &z = vector[2];
  const Float signed_z = z * sign_;
  return {select(is_z_, x * sign_, select(is_y_, x, -signed_z)), select(is_y_ && !is_z_, signed_z, -y),
          select(is_z_, signed_z, select(is_y_, y, x) * sign_)};
}

Floats CubeFace::from_face(const Floats& vector) const {
  const Float &s = vector[0], &t = vector[1], normal = vector[2] * sign_;
  const Float signed_s = s * sign_;
  return {select(is_z_, signed_s, select(is_y_, s, normal)), select(is_y_ && !is_z_, normal, -t),
          select(is_z_, normal, select(is_y_, t * sign_, -signed_s))};
}

Floats CubeFace::place(const Floats& direction) const {
  const Floats local = to_face(direction);
  return tabulate(2, [&](u32 axis) { return fma(local[axis] / local[2], 0.5, 0.5); });
}

Floats CubeFace::gradient(const Floats& direction, const Floats& step) const {
  const Floats local = to_face(direction), change = to_face(step);
  const Float scale = 0.5 / local[2];
  return tabulate(2, [&](u32 axis) { return (change[axis] - local[axis] / local[2] * change[2]) * scale; });
}

// In half texels from the cube's centre all is whole numbers. The texel lies further out than the face does,
// so it points at the neighbour, where its two other components fall in the texel at the edge.
Ints CubeFace::across_edge(const Int& x, const Int& y, const Int& size) const {
  const auto from_centre = [&](const Int& texel) { return convert<float>(texel * 2 + 1 - size); };
  const Floats direction = from_face({from_centre(x), from_centre(y), convert<float>(size)});
  const CubeFace neighbour(direction);
  const Floats local = neighbour.to_face(direction);
  const auto texel_at = [&](const Float& along) { return clamp((convert<i32>(along) + size) >> 1, 0, size - 1); };
  return {texel_at(local[0]), texel_at(local[1]), neighbour.number()};
}

}  // namespace weft::builtins

#include "builtins/images/sampling_cube.h"

#include "builtins/math/float_format.h"

namespace weft::builtins {
namespace {

/// Each face's s, t and normal, as +-1 for x, +-2 for y and +-3 for z.
constexpr i32 kFaceFrames[6][3] = {{-3, -2, 1}, {3, -2, -1}, {1, 3, 2}, {1, -3, -2}, {1, -2, 3}, {-1, -2, -3}};

// An edge as the neighbour across it sees it. Below these bits is the neighbour's number.
constexpr u32 kIsColumn = 8, kRunsBackwards = 16, kIsLast = 32;

/// By face, then axis, then end.
constexpr std::array<u32, 24> kFaceEdges = [] {
  std::array<u32, 24> edges{};
  for (u32 i = 0; i < edges.size(); ++i) {
    const i32* own = kFaceFrames[i / 4];
    const u32 axis = i / 2 % 2;
    const i32 outwards = i % 2 == 0 ? -own[axis] : own[axis], along = own[1 - axis];
    u32 face = 0;
    while (kFaceFrames[face][2] != outwards) ++face;
    const i32* other = kFaceFrames[face];
    const bool is_column = other[1] == along || other[1] == -along;
    edges[i] = face | (is_column ? kIsColumn : 0) | (other[is_column ? 1 : 0] != along ? kRunsBackwards : 0) |
               (other[is_column ? 0 : 1] == own[2] ? kIsLast : 0);
  }
  return edges;
}();

}  // namespace

CubeFace::CubeFace(const Floats& direction) {
  const Floats length = tabulate(3, [&](u32 axis) { return abs(direction[axis]); });
  is_y_ = length[1] >= length[0];
  is_z_ = length[2] >= larger(length[0], length[1]);
  // A NaN's sign differs between machines, so it is not asked for.
  sign_ = select(select(is_z_, direction[2], select(is_y_, direction[1], direction[0])) < 0, UInt(1U << 31), 0);
  local_ = to_face(direction);
  scale_ = 0.5 / local_[2];
}

Int CubeFace::number() const { return select(is_z_, 4, select(is_y_, Int(2), 0)) + convert<i32>(sign_ >> 31); }

Floats CubeFace::to_face(const Floats& vector) const {
  const Float &x = vector[0], &y = vector[1], &z = vector[2];
  const Float signed_z = flipped(z, sign_);
  return {select(is_z_, flipped(x, sign_), select(is_y_, x, -signed_z)), select(is_y_ && !is_z_, signed_z, -y),
          select(is_z_, signed_z, flipped(select(is_y_, y, x), sign_))};
}

Floats CubeFace::place() const {
  return tabulate(2, [&](u32 axis) { return fma(local_[axis], scale_, 0.5); });
}

Floats CubeFace::gradient(const Floats& step) const {
  const Floats change = to_face(step);
  const Float growth = change[2] * (scale_ * -2);
  return tabulate(2, [&](u32 axis) { return fma(local_[axis], growth, change[axis]) * scale_; });
}

CubeFace::Rim CubeFace::rim(u32 axis, const Bool& is_high, const Int& last, const Int& row_pitch,
                            const Int& layer_pitch) const {
  const Int entry = number() * 4 + 2 * axis + convert<i32>(is_high);
  const Int edge = lang::load_at<Int>(ULong(reinterpret_cast<uintptr_t>(kFaceEdges.data())), entry * 4, true,
                                      {ir::Space::Constant}, ir::kInvariant);
  const Bool is_column = (edge & kIsColumn) != 0, runs_backwards = (edge & kRunsBackwards) != 0;
  const Int along = select(is_column, row_pitch, 1), across = select(is_column, 1, row_pitch);
  const Int to_start = select(runs_backwards, along, 0) + select((edge & kIsLast) != 0, across, 0);
  return {(edge & 7) * layer_pitch + to_start * last, select(runs_backwards, -along, along)};
}

}  // namespace weft::builtins

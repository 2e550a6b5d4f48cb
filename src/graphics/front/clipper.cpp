#include "graphics/front/clipper.h"

#include <cfloat>
#include <cmath>

namespace weft::graphics {

Projection::Projection(const Viewport& viewport, const Rasterization& rasterization)
    : scale{viewport.width / 2, viewport.height / 2, viewport.max_depth - viewport.min_depth},
      offset{viewport.x + scale[0], viewport.y + scale[1], viewport.min_depth},
      near(rasterization.near_is_minus_one ? -1 : 0),
      far(1) {
  if (rasterization.near_is_minus_one) offset[2] += scale[2] /= 2;
  if (!rasterization.clips_depth) near = -FLT_MAX, far = FLT_MAX;
}

Clipper::Clipper(VertexRecords& vertices, const FixedWords& words, const Projection& projection, float reach)
    : vertices_(vertices), words_(words), near_(projection.near), far_(projection.far) {
  if (projection.far != FLT_MAX) {
    fixed_planes_[fixed_count_++] = {0, 0, 1, -projection.near};
    fixed_planes_[fixed_count_++] = {0, 0, -1, 1};
  }
  // Between them, these four also keep w from being negative.
  for (u32 axis = 0; axis < 2; ++axis) {
    for (const double side : {1.0, -1.0}) {
      std::array<double, 4>& plane = fixed_planes_[fixed_count_++];
      plane[axis] = side * projection.scale[axis];
      plane[3] = reach + side * (projection.offset[axis] - kGuardCentre);
      view_fits_band_ &= plane[3] >= std::abs(plane[axis]);
    }
  }
  plane_count_ = fixed_count_ + std::min<u32>(words.clip_distances.size(), kMaxCorners - 3 - fixed_planes_.size());
}

double Clipper::distance(u32 plane, u32 vertex) const {
  const float* record = vertices_[vertex];
  if (plane >= fixed_count_) return record[words_.clip_distances[plane - fixed_count_]];
  const std::array<double, 4>& factors = fixed_planes_[plane];
  return factors[0] * record[0] + factors[1] * record[1] + factors[2] * record[2] + factors[3] * record[3];
}

bool Clipper::is_culled(std::span<const u32> vertices) const {
  const auto is_finite = [&](u32 vertex) {
    return std::all_of(vertices_[vertex], vertices_[vertex] + 4, [](float value) { return std::isfinite(value); });
  };
  const auto is_beyond = [&](u32 word) {
    return std::ranges::all_of(vertices, [&](u32 vertex) { return vertices_[vertex][word] < 0; });
  };
  return !std::ranges::all_of(vertices, is_finite) || std::ranges::any_of(words_.cull_distances, is_beyond);
}

bool Clipper::has_negative_distance(u32 vertex) const {
  return !std::ranges::all_of(words_.clip_distances, [&](u32 word) { return vertices_[vertex][word] >= 0; });
}

bool Clipper::is_in_view(u32 vertex) const {
  const float* position = vertices_[vertex];
  const float w = position[3];
  return std::abs(position[0]) <= w && std::abs(position[1]) <= w && position[2] >= near_ * w &&
         position[2] <= far_ * w && !has_negative_distance(vertex);
}

bool Clipper::are_plainly_inside(std::span<const u32> vertices) const {
  return view_fits_band_ && std::ranges::all_of(vertices, [&](u32 vertex) { return is_in_view(vertex); });
}

// Always from the inside out, so that two triangles that share an edge cut it at the same point.
u32 Clipper::crossing(u32 plane, u32 inside, u32 outside) {
  const double from = distance(plane, inside), share = from / (from - distance(plane, outside));
  const u32 added = vertices_.add();
  const float *a = vertices_[inside], *b = vertices_[outside];
  float* const between = vertices_[added];
  const auto mix = [&](u32 word, double t) {
    between[word] = static_cast<float>(a[word] + t * (double{b[word]} - a[word]));
  };
  for (u32 word = 0; word < vertices_.words_each(); ++word) mix(word, share);
  for (const u32 word : words_.linear) mix(word, share * b[3] / between[3]);
  return added;
}

Clipper::Polygon Clipper::clip_triangle(std::span<const u32, 3> vertices) {
  Polygon polygon{{vertices[0], vertices[1], vertices[2]}, 3};
  if (are_plainly_inside(vertices)) return polygon;
  for (u32 plane = 0; plane < plane_count_; ++plane) {
    const auto is_inside = [&](u32 vertex) { return distance(plane, vertex) >= 0; };
    if (std::ranges::all_of(polygon.corners(), is_inside)) continue;
    Polygon clipped;
    // Rounding can make a sliver cross a plane more than twice.
    const auto keep = [&](u32 vertex) {
      if (clipped.size < kMaxCorners) clipped.vertices[clipped.size++] = vertex;
    };
    for (u32 i = 0; i < polygon.size; ++i) {
      const u32 from = polygon.vertices[i], to = polygon.vertices[(i + 1) % polygon.size];
      if (is_inside(from)) keep(from);
      if (is_inside(from) != is_inside(to))
        keep(is_inside(from) ? crossing(plane, from, to) : crossing(plane, to, from));
    }
    polygon = clipped;
  }
  return polygon;
}

bool Clipper::clip_line(std::array<u32, 2>& ends) {
  if (are_plainly_inside(ends)) return true;
  for (u32 plane = 0; plane < plane_count_; ++plane) {
    const bool first_is_inside = distance(plane, ends[0]) >= 0, last_is_inside = distance(plane, ends[1]) >= 0;
    if (!first_is_inside && !last_is_inside) return false;
    if (!last_is_inside) ends[1] = crossing(plane, ends[0], ends[1]);
    if (!first_is_inside) ends[0] = crossing(plane, ends[1], ends[0]);
  }
  return true;
}

}  // namespace weft::graphics

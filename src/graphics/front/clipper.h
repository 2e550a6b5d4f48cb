// Clips to the near and far planes, the guard band and the shader's own distances (Sutherland and Hodgman, "Reentrant
// Polygon Clipping", 1974). Few primitives need it, so it is plain scalar code.
#pragma once

#include "graphics/front/primitives.h"
#include "graphics/plan.h"

namespace weft::graphics {

/// From clip space to a viewport's pixels and depth.
struct Projection {
  Projection(const Viewport& viewport, const Rasterization& rasterization);

  std::array<float, 3> scale, offset;
  float near, far;  ///< Of z over w. They are the largest floats where depth is not clipped.
};

class Clipper {
 public:
  /// Each of 4 sides, 2 depths and 16 distances can add one to a triangle's corners.
  static constexpr u32 kMaxCorners = 3 + 4 + 2 + 16;
  struct Polygon {
    std::array<u32, kMaxCorners> vertices{};
    u32 size = 0;
    std::span<const u32> corners() const { return {vertices.data(), size}; }
  };

  /// New vertices are added to `vertices`. `reach` is the guard band's.
  Clipper(VertexRecords& vertices, const FixedWords& words, const Projection& projection, float reach);

  /// Whether a cull distance is negative at every vertex, or a position is not finite.
  bool is_culled(std::span<const u32> vertices) const;
  /// Whether some clip distance is not positive or zero.
  bool has_negative_distance(u32 vertex) const;
  bool is_in_view(u32 vertex) const;
  Polygon clip_triangle(std::span<const u32, 3> vertices);
  /// Returns whether any is left.
  bool clip_line(std::array<u32, 2>& ends);

 private:
  bool are_plainly_inside(std::span<const u32> vertices) const;
  double distance(u32 plane, u32 vertex) const;
  u32 crossing(u32 plane, u32 inside, u32 outside);

  VertexRecords& vertices_;
  const FixedWords& words_;
  float near_, far_;
  std::array<std::array<double, 4>, 6> fixed_planes_{};
  bool view_fits_band_ = true;
  u32 fixed_count_ = 0;
  u32 plane_count_ = 0;
};

}  // namespace weft::graphics

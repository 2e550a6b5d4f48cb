// Turns Bresenham's lines, stipples and the outlines of polygons into parallelograms in window space. Set-up widens
// plain points and lines for itself.
#pragma once

#include <functional>

#include "graphics/front/clipper.h"

namespace weft::graphics {

/// As Shape::Widened describes.
struct WindowTriangles {
  VertexRecords vertices;
  Primitives triangles;
};

class Widener {
 public:
  /// `drain` is to use up `out`. It is called whenever that is full, and by finish().
  Widener(const Plan& plan, const Projection& projection, VertexRecords& source, WindowTriangles& out,
          std::function<void()> drain);

  /// Takes a line or a triangle, by the number of its corners.
  void add(std::span<const u32> corners, u32 provoking);
  void finish();

 private:
  /// Where a vertex of `source_` is in the window.
  struct End {
    float x, y, z, w;
    u32 vertex;
  };
  struct Step {
    float x, y;
  };

  End project(u32 vertex) const;
  void add_outline(std::span<const u32, 3> corners);
  void add_point(const End& centre);
  void add_line(const End& from, const End& to);
  void add_dash(const End& from, const End& to, float start, float end, Step across);
  u32 add_corner(const End& from, const End& to, float share, Step aside);
  void add_parallelogram(std::array<u32, 3> corners);

  const Plan& plan_;
  const Rasterization& state_;
  const FixedWords& words_;
  const Projection& projection_;
  VertexRecords& source_;
  Clipper clipper_;
  WindowTriangles& out_;
  std::function<void()> drain_;

  // Of the primitive in hand.
  u32 provoking_ = 0;
  bool faces_back_ = false;
  float depth_bias_ = 0;
  float stipple_position_ = 0;
  std::optional<u32> last_end_;
};

}  // namespace weft::graphics

// Vulkan's "Tessellation" chapter gives the points. A domain is a set of concentric rings, and the strip between two
// parallel sides is filled by merging their segments in order:
//
//     inner      o---o---o
//               /|\  |  /|\       A strip depends only on its own two sides, so an outer level moves nothing but
//              / | \ | / | \      the triangles along its edge, as the invariance rules ask.
//     outer   o--o---o---o--o
//
// Coordinates are integers until the end, and the second half of each edge mirrors the first. So two patches that share
// an edge, in either direction, get the same points on it.
#include "graphics/tessellation/tessellator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::graphics {
namespace {

constexpr u32 kDomainUnit = 1 << 23;

u32 outer_level_count(Domain domain) { return domain == Domain::Quads ? 4 : domain == Domain::Triangles ? 3 : 2; }
u32 inner_level_count(Domain domain) { return domain == Domain::Quads ? 2 : domain == Domain::Triangles ? 1 : 0; }

float clamp_level(float level, Spacing spacing) {
  const float least = spacing == Spacing::FractionalEven ? 2 : 1;
  const float most = kMaxTessellationLevel - (spacing == Spacing::FractionalOdd ? 1 : 0);
  const float clamped = level > least ? std::min(level, most) : least;  // NaN too
  return spacing == Spacing::Equal ? std::ceil(clamped) : clamped;
}

/// The levels that the mesh depends on, and zeros for the rest.
TessellationLevels clamp_levels(const TessellationLevels& given, const TessellationMode& mode) {
  TessellationLevels levels;
  for (u32 i = 0; i < outer_level_count(mode.domain); ++i) {
    if (!(given.outer[i] > 0)) return {};
    const bool counts_lines = mode.domain == Domain::Isolines && i == 0;
    levels.outer[i] = clamp_level(given.outer[i], counts_lines ? Spacing::Equal : mode.spacing);
  }
  for (u32 i = 0; i < inner_level_count(mode.domain); ++i) levels.inner[i] = clamp_level(given.inner[i], mode.spacing);
  return levels;
}

bool is_undivided(const TessellationLevels& levels) {
  return std::max(std::ranges::max(levels.outer), std::ranges::max(levels.inner)) == 1;
}

/// An inner level of 1 counts as a little more, so that there is a ring for the outer edges to join. It is so little
/// that with odd spacing the ring lies on them: an outer level must not decide whether there is a triangle inside.
float inner_level(float level, Spacing spacing) {
  return level > 1 ? level : spacing == Spacing::Equal ? 2 : 1 + 0x1p-23F;
}

u32 segment_count(float level, Spacing spacing) {
  const auto whole = static_cast<u32>(std::ceil(level));
  return spacing == Spacing::Equal ? whole : spacing == Spacing::FractionalOdd ? whole | 1 : whole + whole % 2;
}

/// The points along an edge, from 0 to kDomainUnit. The two short segments of a fractional level lie at the middle, so
/// that points move smoothly as the level grows.
class Subdivision {
 public:
  Subdivision(float level, Spacing spacing) : segments(segment_count(level, spacing)) {
    const double length = kDomainUnit / double{level};
    for (u32 i = 0; 2 * i <= segments; ++i) {
      const double before_middle = segments % 2 * length / 2;
      const double place = i != 0 && i == segments / 2 ? kDomainUnit / 2.0 - before_middle : i * length;
      places_[i] = static_cast<u32>(std::lround(place));
      places_[segments - i] = kDomainUnit - places_[i];
    }
  }

  static Subdivision inner(float level, Spacing spacing) { return {inner_level(level, spacing), spacing}; }

  u32 operator[](u32 at) const { return places_[at]; }

  u32 segments;

 private:
  std::array<u32, kMaxTessellationLevel + 1> places_;
};

/// The points along one side of a ring, both corners included. Rings run the way that has a positive area in (u, v).
struct RingSide {
  u32 segments = 0;
  std::array<u16, kMaxTessellationLevel + 1> points;
};

using Ring = std::array<RingSide, 4>;

class MeshBuilder {
 public:
  MeshBuilder(const TessellationMode& mode, const TessellationLevels& levels, DomainMesh& mesh)
      : mode_(mode), levels_(levels), mesh_(mesh), side_count_(outer_level_count(mode.domain)) {}

  void add_isolines() {
    const Subdivision lines(levels_.outer[0], Spacing::Equal);
    const Subdivision along(levels_.outer[1], mode_.spacing);
    for (u32 line = 0; line < lines.segments; ++line) {
      add_point(0, lines[line]);
      for (u32 i = 1; i <= along.segments; ++i) {
        const u16 end = add_point(along[i], lines[line]);
        mesh_.corners.insert(mesh_.corners.end(), {static_cast<u16>(end - 1), end});
      }
    }
  }

  void add_triangles() {
    Ring ring = add_outer_ring();
    if (is_undivided(levels_)) return add_triangle(0, 1, 2);
    const Subdivision inner = Subdivision::inner(levels_.inner[0], mode_.spacing);
    for (u32 depth = 1; 2 * depth <= inner.segments; ++depth) {
      const Ring next = add_triangle_ring(inner, depth);
      stitch(ring, next);
      ring = next;
    }
    if (ring[0].segments == 1) add_triangle(ring[0].points[0], ring[1].points[0], ring[2].points[0]);
  }

  void add_quads() {
    const Ring outer = add_outer_ring();
    if (is_undivided(levels_)) return add_quad(0, 1, 2, 3);
    const Subdivision across = Subdivision::inner(levels_.inner[0], mode_.spacing);
    const Subdivision up = Subdivision::inner(levels_.inner[1], mode_.spacing);
    const u32 columns = across.segments - 2;
    const u32 rows = up.segments - 2;
    const size_t first = mesh_.points.size();
    const auto grid = [&](u32 x, u32 y) { return static_cast<u16>(first + y * (columns + 1) + x); };
    for (u32 y = 0; y <= rows; ++y)
      for (u32 x = 0; x <= columns; ++x) add_point(across[x + 1], up[y + 1]);

    Ring inner{{{columns}, {rows}, {columns}, {rows}}};
    for (u32 x = 0; x <= columns; ++x) {
      inner[0].points[x] = grid(x, 0);
      inner[2].points[x] = grid(columns - x, rows);
    }
    for (u32 y = 0; y <= rows; ++y) {
      inner[1].points[y] = grid(columns, y);
      inner[3].points[y] = grid(0, rows - y);
    }
    stitch(outer, inner);
    // Each diagonal points towards the middle, so that the grid too is rings, and has the square's symmetry.
    for (u32 y = 0; y < rows; ++y) {
      for (u32 x = 0; x < columns; ++x) {
        const u16 a = grid(x, y), b = grid(x + 1, y), c = grid(x + 1, y + 1), d = grid(x, y + 1);
        (2 * x < columns) == (2 * y < rows) ? add_quad(a, b, c, d) : add_quad(b, c, d, a);
      }
    }
  }

 private:
  u16 add_point(u32 u, u32 v) {
    constexpr float kScale = 1.0F / kDomainUnit;
    mesh_.points.push_back({static_cast<float>(u) * kScale, static_cast<float>(v) * kScale});
    return static_cast<u16>(mesh_.points.size() - 1);
  }

  /// The point of a triangle that has these weights for the start of a side and for its end.
  u16 add_weighted_point(u32 side, u32 start, u32 end) {
    const u32 opposite = kDomainUnit - start - end;
    return side == 0 ? add_point(end, opposite) : side == 1 ? add_point(start, end) : add_point(opposite, start);
  }

  u16 add_edge_point(u32 side, u32 along) {
    const u32 back = kDomainUnit - along;
    if (mode_.domain == Domain::Triangles) return add_weighted_point(side, back, along);
    const std::array<u32, 4> round{along, kDomainUnit, back, 0};
    return add_point(round[side], round[(side + 3) % 4]);
  }

  void close(Ring& ring) const {
    for (u32 side = 0; side < side_count_; ++side)
      ring[side].points[ring[side].segments] = ring[(side + 1) % side_count_].points[0];
  }

  // The ring starts along v = 0, whose level is the second.
  Ring add_outer_ring() {
    Ring ring;
    for (u32 side = 0; side < side_count_; ++side) {
      const Subdivision edge(levels_.outer[(side + 1) % side_count_], mode_.spacing);
      ring[side].segments = edge.segments;
      for (u32 i = 0; i < edge.segments; ++i) ring[side].points[i] = add_edge_point(side, edge[i]);
    }
    close(ring);
    return ring;
  }

  // A point moves in at a right angle to its edge: the far corner gains the weight that the other two lose equally.
  Ring add_triangle_ring(const Subdivision& inner, u32 depth) {
    Ring ring;
    const u32 loss = inner[depth] / 3;
    const u32 segments = inner.segments - 2 * depth;
    if (segments == 0) ring[0].points[0] = ring[1].points[0] = ring[2].points[0] = add_point(2 * loss, 2 * loss);
    for (u32 side = 0; side < 3; ++side) {
      ring[side].segments = segments;
      for (u32 i = 0; i < segments; ++i) {
        const u32 end = i == 0 ? 2 * loss : inner[depth + i] - loss;
        ring[side].points[i] = add_weighted_point(side, kDomainUnit - 2 * loss - end, end);
      }
    }
    if (segments != 0) close(ring);
    return ring;
  }

  void stitch(const Ring& outer, const Ring& inner) {
    for (u32 side = 0; side < side_count_; ++side) stitch(outer[side], inner[side]);
  }

  // The segment whose middle comes first goes next. The inner side lacks one segment at each end.
  void stitch(const RingSide& outer, const RingSide& inner) {
    for (u32 i = 0, j = 0; i < outer.segments || j < inner.segments;) {
      const bool outer_is_first = (2 * i + 1) * (inner.segments + 2) <= (2 * j + 3) * outer.segments;
      if (j == inner.segments || (i < outer.segments && outer_is_first)) {
        add_triangle(outer.points[i], outer.points[i + 1], inner.points[j]);
        ++i;
      } else {
        add_triangle(outer.points[i], inner.points[j + 1], inner.points[j]);
        ++j;
      }
    }
  }

  /// Takes corners whose area is positive, which is clockwise if the origin is at the top.
  void add_triangle(u16 a, u16 b, u16 c) {
    if (mode_.is_clockwise == mode_.origin_is_lower_left) std::swap(b, c);
    mesh_.corners.insert(mesh_.corners.end(), {a, b, c});
  }

  void add_quad(u16 a, u16 b, u16 c, u16 d) {
    add_triangle(a, b, c);
    add_triangle(a, c, d);
  }

  const TessellationMode& mode_;
  const TessellationLevels& levels_;
  DomainMesh& mesh_;
  const u32 side_count_;
};

}  // namespace

u32 count_primitives(const TessellationMode& mode, const TessellationLevels& levels) {
  const TessellationLevels clamped = clamp_levels(levels, mode);
  if (clamped == TessellationLevels()) return 0;
  if (mode.domain == Domain::Isolines)
    return static_cast<u32>(clamped.outer[0]) * (segment_count(clamped.outer[1], mode.spacing) + mode.makes_points);

  u32 border = 0, inside = 0;  // in points
  for (u32 i = 0; i < outer_level_count(mode.domain); ++i) border += segment_count(clamped.outer[i], mode.spacing);
  if (!is_undivided(clamped)) {
    const auto inner = [&](u32 i) { return segment_count(inner_level(clamped.inner[i], mode.spacing), mode.spacing); };
    const u32 n = inner(0), rings = (n - 1) / 2;
    inside = mode.domain == Domain::Quads ? (n - 1) * (inner(1) - 1) : 3 * rings * (n - rings - 1) + (1 - n % 2);
  }
  return mode.makes_points ? border + inside : border + 2 * inside - 2;  // Euler's formula
}

const DomainMesh& Tessellator::tessellate(const TessellationLevels& levels) {
  const TessellationLevels clamped = clamp_levels(levels, mode_);
  if (clamped == meshed_) return mesh_;
  meshed_ = {};
  mesh_.points.clear();
  mesh_.corners.clear();
  if (clamped == meshed_) return mesh_;

  MeshBuilder builder(mode_, clamped, mesh_);
  switch (mode_.domain) {
    case Domain::Triangles: builder.add_triangles(); break;
    case Domain::Quads: builder.add_quads(); break;
    case Domain::Isolines: builder.add_isolines(); break;
  }
  if (mode_.makes_points) {
    mesh_.corners.resize(mesh_.points.size());
    std::iota(mesh_.corners.begin(), mesh_.corners.end(), 0);
  }
  meshed_ = clamped;
  return mesh_;
}

}  // namespace weft::graphics

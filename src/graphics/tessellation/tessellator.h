// The fixed-function tessellator: from a patch's levels to points, lines or triangles in its domain.
#pragma once

#include <array>
#include <vector>

#include "base/id.h"

namespace weft::graphics {

inline constexpr u32 kMaxTessellationLevel = 64;

enum class Domain : u8 { Triangles, Quads, Isolines };
enum class Spacing : u8 { Equal, FractionalEven, FractionalOdd };

struct TessellationMode {
  Domain domain = Domain::Triangles;
  Spacing spacing = Spacing::Equal;
  bool makes_points = false;
  bool is_clockwise = false;
  bool origin_is_lower_left = false;

  /// Of each primitive.
  u32 corner_count() const { return makes_points ? 1 : domain == Domain::Isolines ? 2 : 3; }
  bool operator==(const TessellationMode&) const = default;
};

struct TessellationLevels {
  std::array<float, 4> outer{};
  std::array<float, 2> inner{};
  bool operator==(const TessellationLevels&) const = default;
};

/// Both are multiples of 2^-23, so 1 - u, 1 - v and 1 - u - v are exact.
struct DomainPoint {
  float u = 0;
  float v = 0;
};

struct DomainMesh {
  std::vector<DomainPoint> points;
  std::vector<u16> corners;  ///< For each primitive in turn, its points.
};

/// As many as the patch's mesh has, at far less cost.
u32 count_primitives(const TessellationMode& mode, const TessellationLevels& levels);

class Tessellator {
 public:
  explicit Tessellator(const TessellationMode& mode) : mode_(mode) {}

  const TessellationMode& mode() const { return mode_; }
  /// Is empty where the patch is discarded. Lasts until the next call, which is free if its levels come to the same.
  const DomainMesh& tessellate(const TessellationLevels& levels);

 private:
  TessellationMode mode_;
  TessellationLevels meshed_;  // clamped; zeros for a discarded patch
  DomainMesh mesh_;
};

}  // namespace weft::graphics

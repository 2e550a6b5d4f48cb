// The reference's front end: vertex input, the vertex shader and primitive assembly.
#pragma once

#include "scene.h"

namespace weft::graphics::oracle {

struct Corner {
  Float4 position{0, 0, 0, 1};
  Float4 color{};
  std::array<float, 2> clip_distances{1, 1};
  float cull_distance = 1;
  float point_size = 1;
  float depth = 0;
  u32 tag = 0;
};

struct Primitive {
  u32 corner_count = 3;
  std::array<Corner, 3> corners;
  u32 provoking = 0;
  u32 id = 0;
  u32 viewport = 0;
  u32 layer = 0;
};

/// In the order that they are drawn, without those that their cull distances drop.
std::vector<Primitive> primitives_of(const Scene& scene, const Mesh& mesh, u32 view);

}  // namespace weft::graphics::oracle

// What is drawn: a knotted tube, and cloth to wrap it in.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

using Vec3 = std::array<float, 3>;

struct Vertex {
  Vec3 position;
  Vec3 normal;
  std::array<float, 2> uv;
};

struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;
};

Mesh trefoil_knot();

/// A square of twill, as sRGB bytes with alpha.
std::vector<uint8_t> woven_cloth(uint32_t size);

#include "model.h"

#include <cmath>
#include <numbers>

namespace {

constexpr float kPi = std::numbers::pi_v<float>;

Vec3 combine(float a, const Vec3& u, float b, const Vec3& v) {
  return {a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]};
}

Vec3 unit_cross(const Vec3& u, const Vec3& v) {
  const Vec3 w{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  return combine(1 / std::hypot(w[0], w[1], w[2]), w, 0, w);
}

Vec3 on_curve(float t) {
  return {std::sin(t) + 2 * std::sin(2 * t), std::cos(t) - 2 * std::cos(2 * t) + 0.3F, -std::sin(3 * t)};
}

}  // namespace

Mesh trefoil_knot() {
  constexpr uint32_t kRings = 384, kSides = 32;
  constexpr float kRadius = 0.52F;
  Mesh mesh;
  for (uint32_t ring = 0; ring <= kRings; ++ring) {
    const float along = static_cast<float>(ring) / kRings, t = 2 * kPi * static_cast<float>(ring % kRings) / kRings;
    const Vec3 tangent = combine(1, on_curve(t + 0.01F), -1, on_curve(t - 0.01F));
    const Vec3 right = unit_cross(tangent, {0, 0, 1}), up = unit_cross(right, tangent);
    for (uint32_t side = 0; side <= kSides; ++side) {
      const float around = static_cast<float>(side) / kSides;
      const Vec3 normal = combine(std::cos(2 * kPi * around), right, std::sin(2 * kPi * around), up);
      mesh.vertices.push_back({combine(1, on_curve(t), kRadius, normal), normal, {along * 36, around * 4}});
      const uint32_t a = ring * (kSides + 1) + side, b = a + kSides + 1;
      if (ring < kRings && side < kSides) mesh.indices.insert(mesh.indices.end(), {a, a + 1, b, b, a + 1, b + 1});
    }
  }
  return mesh;
}

std::vector<uint8_t> woven_cloth(uint32_t size) {
  constexpr Vec3 kWarp{235, 222, 196}, kWeft{214, 84, 52};
  const uint32_t thread = size / 4;
  std::vector<uint8_t> bytes;
  for (uint32_t y = 0; y < size; ++y) {
    for (uint32_t x = 0; x < size; ++x) {
      const bool is_weft = (x / thread + y / thread) % 4 < 2;  // Over two, and under two.
      const float across = (static_cast<float>((is_weft ? y : x) % thread) + 0.5F) / static_cast<float>(thread);
      const float light = 0.45F + 0.55F * std::sin(kPi * across);
      for (const float channel : is_weft ? kWeft : kWarp) bytes.push_back(static_cast<uint8_t>(channel * light));
      bytes.push_back(255);
    }
  }
  return bytes;
}

// Sampling as the Vulkan specification's equations give it: scalar, in doubles, and sharing no code with the
// compiler's.
#pragma once

#include <optional>

#include "image/image.h"

namespace weft::test {

using Vec3 = std::array<double, 3>;
using Rgba = std::array<double, 4>;
using Offset = std::array<i32, 3>;

struct Lookup {
  Vec3 coordinates{};
  double layer = 0;
  Offset offset{};
  std::optional<double> depth;
};

struct ReferenceSampler {
  image::Image image;
  image::Swizzles swizzles = image::kNoSwizzle;
  abi::Sampler sampler;
  u32 axes = 2;
  bool is_cube = false;

  /// Before any bias.
  double lod_of(const Vec3& coordinates, const Vec3& dx, const Vec3& dy) const;
  Rgba sample(const Lookup& lookup, double lod) const;
  /// One of a gather's taps. There is none past the corner of a cube, where the specification leaves a choice.
  std::optional<Rgba> gathered(const Lookup& lookup, i32 right, i32 down) const;
};

}  // namespace weft::test

// The reference's interpolation and fragment shader.
#pragma once

#include <span>

#include "shapes.h"

namespace weft::graphics::oracle {

/// In the standard pattern.
Place sample_place(u32 x, u32 y, u32 sample, u32 samples);

/// What the fragment shader gave.
struct Shaded {
  Verdict survives = Verdict::Yes;
  Color color;
  u32 hash = 0;  ///< Of the pixel and the primitive. It gives integer outputs, and the sample mask.
};

/// One shape of one draw.
class Shading {
 public:
  Shading(const Material& material, const Mesh& mesh, const Primitive& primitive, const Shape& shape)
      : material_(material), mesh_(mesh), primitive_(primitive), shape_(shape) {}

  /// `sample` is given where the shader runs for each one.
  Shaded shade(u32 x, u32 y, std::span<const Verdict> coverage, std::optional<u32> sample) const;
  /// What is tested and written.
  Interval depth(Place place) const;

 private:
  /// The range of `value(weights)` over the places that a renderer may take for this one.
  template <class Value>
  Interval around(Place place, Value value) const;
  Interval rasterised_depth(Place place) const;
  Interval clamp_depth(Interval depth) const;
  Color color_at(Place place) const;
  Color color_input(u32 x, u32 y, std::span<const Verdict> coverage, std::optional<u32> sample) const;

  const Material& material_;
  const Mesh& mesh_;
  const Primitive& primitive_;
  const Shape& shape_;
};

/// What the shader writes to an integer target's component: a number that fits it.
u32 integer_output(u32 hash, const image::Format& format, u32 component);
/// The two numbers for that: how many bits are kept, and what is then taken away.
std::pair<u32, u32> integer_mask_and_bias(const image::Format& format, u32 component);

}  // namespace weft::graphics::oracle

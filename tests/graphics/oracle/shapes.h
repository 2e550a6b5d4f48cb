// The reference's rasterisation: which places in the framebuffer a primitive covers, and how its corners mix there.
//
// It never cuts a triangle. The weights come from the homogeneous corners, so each clip plane is one more half plane
// on the screen (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997).
#pragma once

#include <functional>

#include "interval.h"
#include "primitives.h"

namespace weft::graphics::oracle {

struct Place {
  double x = 0, y = 0;
};

/// The sum of the corners' clip coordinates, so weighted, is that of the place, with a w of 1.
using Weights = std::array<double, 3>;

struct Shape {
  Place least, most;  ///< It covers nothing outside this box.
  std::function<Verdict(Place)> covers;
  std::function<Weights(Place)> weights;
  std::function<Weights(Place)> other_weights;  ///< Where the specification allows a second formula.
  double slack = 0;         ///< How many pixels away a renderer may take its values from, having snapped other corners.
  double blur = kRounding;  ///< The error that floats may give a weight.
  bool is_front = true;
  Interval depth_bias;
  Place point_centre;
};

/// One, or the three edges or corners of a triangle that is not filled; or none.
std::vector<Shape> shapes_of(const Primitive& primitive, const Material& material, const image::Format* depth_format);

/// Of a corner in the framebuffer, before any bias.
double window_depth(double ndc_depth, const Viewport& viewport, const Rasterization& rasterization);

}  // namespace weft::graphics::oracle

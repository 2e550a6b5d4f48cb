#include "shapes.h"

namespace weft::graphics::oracle {
namespace {

constexpr double kSubpixels = 1 << kSubpixelBits;
/// How far an edge may lie from the true one, once a renderer has made new corners and snapped them.
constexpr double kSnapSlack = 1.0 / 64;
/// A renderer may cut a triangle that reaches further than this.
constexpr double kSafeBand = 1024;
constexpr double kLeastW = 1e-6;

/// A function of the place: a * x + b * y + c.
struct Affine {
  double at(Place p) const { return a * p.x + b * p.y + c; }
  Verdict is_positive(Place p, double slack) const {
    return holds(Interval(at(p)).widened(slack * (std::abs(a) + std::abs(b))), Compare::GreaterOrEqual, 0);
  }
  double a = 0, b = 0, c = 0;
};

using Homogeneous = std::array<double, 3>;  ///< A place's x and y times w, and w.

Affine cross(const Homogeneous& p, const Homogeneous& q) {
  return {p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]};
}

class Projection {
 public:
  Projection(const Primitive& primitive, const Material& material)
      : corners_(primitive.corners),
        state_(material.state.rasterization),
        viewport_(material.viewports.viewports[primitive.viewport]),
        is_multisampled_(material.state.multisampling.samples > 1) {}

  std::optional<Shape> point(u32 corner, double size) const {
    for (const Weights& distances : cutting_planes())
      if (distances[corner] < 0) return {};
    const Float4& clip = corners_[corner].position;
    if (w(corner) <= 0 || std::abs(clip[0]) > w(corner) || std::abs(clip[1]) > w(corner)) return {};
    const Place centre = snapped(corner);
    const double half = size / 2;
    const bool is_exact = std::fmod(half, 0.25) == 0 && std::abs(centre.x - place(unit(corner)).x) < 1e-4 &&
                          std::abs(centre.y - place(unit(corner)).y) < 1e-4;
    Shape shape{{centre.x - half - 1, centre.y - half - 1}, {centre.x + half + 1, centre.y + half + 1}};
    shape.point_centre = centre;
    shape.covers = [=, *this](Place p) {
      const auto within = [&](double offset) {
        if (is_exact) return certainly(offset >= -half && offset < half);
        return holds(Interval(std::abs(offset)).widened(kSnapSlack), Compare::Less, half);
      };
      return within(p.x - centre.x) & within(p.y - centre.y) & unless_clipped(p);
    };
    shape.weights = [weights = normalised(unit(corner))](Place) { return weights; };
    return shape;
  }

  std::optional<Shape> line(u32 from, u32 to) const {
    double first = 0, last = 1;
    // An end whose w is 0 is infinitely far away, so the line stops a little short of that.
    std::vector<Weights> planes = cutting_planes();
    planes.push_back({w(0) - kLeastW, w(1) - kLeastW, w(2) - kLeastW});
    for (const Weights& d : planes) {
      if (d[from] < 0 && d[to] < 0) return {};
      if (d[from] < 0) first = std::max(first, d[from] / (d[from] - d[to]));
      if (d[to] < 0) last = std::min(last, d[from] / (d[from] - d[to]));
    }
    if (first > last || corners_[from].position == corners_[to].position) return {};
    const Weights start = normalised(mix(unit(from), unit(to), first)),
                  end = normalised(mix(unit(from), unit(to), last));
    const Place a = place(start), b = place(end), along{b.x - a.x, b.y - a.y};
    const double lead = std::abs(along.x) - std::abs(along.y);
    const double length = std::max(std::hypot(along.x, along.y), 1e-9);
    const bool is_strict = state_.line_mode != LineMode::Bresenham;
    const double half = (is_strict ? state_.line_width : std::max(1.0F, std::round(state_.line_width))) / 2;
    const double slack = std::min(kSnapSlack * (1 + half / length), half + 1), reach = half + 2;
    const auto fraction = [=](Place p) { return ((p.x - a.x) * along.x + (p.y - a.y) * along.y) / (length * length); };
    const auto beside = [=](Place p) { return std::abs((p.x - a.x) * along.y - (p.y - a.y) * along.x); };

    const auto rectangle = [=](Place p) {
      return holds(Interval(std::abs(fraction(p) - 0.5) * length).widened(slack), Compare::Less, length / 2) &
             holds(Interval(beside(p) / length).widened(slack), Compare::Less, half);
    };
    // The diamond-exit rule, but for a pixel whose diamond may hold an end.
    const auto parallelogram = [=](Place p) {
      const auto with_major_axis = [&](double offset, double extent) {
        const Interval travelled = Interval(extent < 0 ? -offset : offset).widened(kSnapSlack) + Interval(0, 0.5);
        return holds(travelled, Compare::Greater, 0) & holds(travelled, Compare::Less, std::abs(extent)) &
               holds(Interval(beside(p) / std::max(std::abs(extent), 1e-9)).widened(2 * kSnapSlack * (1 + 1 / length)),
                     Compare::Less, half);
      };
      const Verdict by_x = with_major_axis(p.x - a.x, along.x), by_y = with_major_axis(p.y - a.y, along.y);

      if (std::abs(lead) < kSnapSlack && by_x != by_y) return Verdict::Maybe;
      return lead > 0 ? by_x : by_y;
    };

    Shape shape{{std::min(a.x, b.x) - reach, std::min(a.y, b.y) - reach},
                {std::max(a.x, b.x) + reach, std::max(a.y, b.y) + reach}};
    shape.covers = [=, *this](Place p) {
      const double t = fraction(p);
      const Verdict seen =
          unless_clipped(p) & unless_clipped({a.x + t * along.x, a.y + t * along.y}, is_strict ? slack : reach);
      if (is_strict) return rectangle(p) & seen;
      return parallelogram({std::floor(p.x) + 0.5, std::floor(p.y) + 0.5}) & seen;
    };
    shape.weights = [=](Place p) { return mix(start, end, fraction(p)); };
    if (!is_strict)
      shape.other_weights = [=](Place p) {
        return mix(start, end, lead > 0 ? (p.x - a.x) / along.x : (p.y - a.y) / along.y);
      };
    shape.slack = is_strict || std::abs(lead) > kSnapSlack ? slack + (is_multisampled_ && !is_strict ? 0.5 : 0) : reach;
    shape.blur = 8 * kRounding;
    return shape;
  }

  std::optional<Shape> triangle(const image::Format* depth_format) const {
    const std::vector<Weights> cuts = cutting_planes();
    bool is_ahead = true;
    for (u32 i = 0; i < 3; ++i) is_ahead &= w(i) > 0;
    Shape shape{{-kSafeBand, -kSafeBand}, {kSafeBand, kSafeBand}};
    if (is_ahead) {
      const Place a = place(unit(0)), b = place(unit(1)), c = place(unit(2));
      shape.least = {std::min({a.x, b.x, c.x}) - 1, std::min({a.y, b.y, c.y}) - 1};
      shape.most = {std::max({a.x, b.x, c.x}) + 1, std::max({a.y, b.y, c.y}) + 1};
    }
    const double reach = std::max({-shape.least.x, -shape.least.y, shape.most.x, shape.most.y});
    const bool is_whole = cuts.empty() && reach < kSafeBand;

    // Whole triangles have corners on the grid, so doubles hold their edge functions exactly.
    std::array<Homogeneous, 3> at;
    for (u32 i = 0; i < 3; ++i) at[i] = is_whole ? Homogeneous{snapped(i).x, snapped(i).y, 1} : homogeneous(unit(i));
    std::array<Affine, 3> edges{cross(at[1], at[2]), cross(at[2], at[0]), cross(at[0], at[1])};
    const double determinant = edges[0].a * at[0][0] + edges[0].b * at[0][1] + edges[0].c * at[0][2];
    if (determinant == 0) {
      // It faces back, and has no slope to speak of; but its outline is still drawn.
      if (state_.polygon_mode == PolygonMode::Fill || state_.cull >= Cull::Back) return {};
      shape.is_front = false;
      if (state_.bias.is_enabled) shape.depth_bias = Interval(-1, 1);
      return shape;
    }
    std::array<Affine, 3> planes;
    for (u32 i = 0; i < 3; ++i) {
      const double scale = 1 / (determinant * (is_whole ? w(i) : 1));
      planes[i] = {edges[i].a * scale, edges[i].b * scale, edges[i].c * scale};
      if (determinant < 0) edges[i] = {-edges[i].a, -edges[i].b, -edges[i].c};
    }
    const auto plane_of = [&](const Weights& values) {
      Affine sum;
      for (u32 i = 0; i < 3; ++i)
        sum = {sum.a + planes[i].a * values[i], sum.b + planes[i].b * values[i], sum.c + planes[i].c * values[i]};
      return sum;
    };

    shape.is_front = (determinant < 0) == (state_.front_face == FrontFace::CounterClockwise);
    const bool is_culled = (static_cast<u32>(state_.cull) & (shape.is_front ? 1 : 2)) != 0;
    if (state_.cull == Cull::Both || (is_culled && is_whole)) return {};
    shape.weights = [=](Place p) { return Weights{planes[0].at(p), planes[1].at(p), planes[2].at(p)}; };
    if (is_whole) {
      const double size = std::max(shape.most.x - shape.least.x, shape.most.y - shape.least.y);
      shape.blur = kRounding * (1 + std::max(reach, 64.0) * size / std::abs(determinant));
      shape.covers = [=, *this](Place p) {
        for (const Affine& edge : edges) {
          const bool is_top_or_left = edge.a > 0 || (edge.a == 0 && edge.b > 0);
          if (edge.at(p) < 0 || (edge.at(p) == 0 && !is_top_or_left)) return Verdict::No;
        }
        return certainly(is_in_viewport(p));
      };
    } else {
      std::vector<Affine> sides(edges.begin(), edges.end());
      for (const Weights& distances : cuts) sides.push_back(plane_of(distances));
      shape.slack = kSnapSlack;
      shape.blur = 16 * kRounding;
      shape.covers = [=, *this](Place p) {
        Verdict inside = certainly(is_in_viewport(p));
        for (const Affine& side : sides) inside = inside & side.is_positive(p, kSnapSlack);
        return is_culled && inside == Verdict::Yes ? Verdict::No : inside;  // Snapping may turn a sliver over.
      };
    }
    // With no depth attachment the unit of a bias is undefined, and so is the depth that a shader sees.
    if (state_.bias.is_enabled)
      shape.depth_bias = depth_format ? bias(plane_of({z(0), z(1), z(2)}), *depth_format, is_whole ? shape.blur : 0.05)
                                      : Interval(-1e6, 1e6);
    return shape;
  }

 private:
  double z(u32 corner) const { return corners_[corner].position[2]; }
  double w(u32 corner) const { return corners_[corner].position[3]; }

  static Weights unit(u32 corner) {
    Weights weights{};
    weights[corner] = 1;
    return weights;
  }

  static Weights mix(const Weights& a, const Weights& b, double t) {
    return {a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])};
  }

  Homogeneous homogeneous(const Weights& weights) const {
    std::array<double, 4> clip{};
    for (u32 i = 0; i < 3; ++i)
      for (u32 k = 0; k < 4; ++k) clip[k] += weights[i] * corners_[i].position[k];
    return {(clip[0] + clip[3]) * viewport_.width / 2 + clip[3] * viewport_.x,
            (clip[1] + clip[3]) * viewport_.height / 2 + clip[3] * viewport_.y, clip[3]};
  }

  Weights normalised(const Weights& weights) const { return mix({}, weights, 1 / homogeneous(weights)[2]); }

  Place place(const Weights& weights) const {
    const Homogeneous at = homogeneous(weights);
    return {at[0] / at[2], at[1] / at[2]};
  }

  /// The one place where the reference follows Weft's own choice of arithmetic, so as to know coverage exactly.
  Place snapped(u32 corner) const {
    const Float4& clip = corners_[corner].position;
    const auto snap = [&](float coordinate, float start, float size) {
      return std::nearbyint(std::fma(coordinate * (1 / clip[3]), size / 2, start + size / 2) * kSubpixels) / kSubpixels;
    };
    return {snap(clip[0], viewport_.x, viewport_.width), snap(clip[1], viewport_.y, viewport_.height)};
  }

  /// Each corner's distance from near, far and the shader's planes, where some corner is outside.
  std::vector<Weights> cutting_planes() const {
    std::vector<Weights> planes(4, Weights{1, 1, 1});
    for (u32 i = 0; i < 3; ++i) {
      if (state_.clips_depth) planes[0][i] = state_.near_is_minus_one ? z(i) + w(i) : z(i);
      if (state_.clips_depth) planes[1][i] = w(i) - z(i);
      planes[2][i] = corners_[i].clip_distances[0];
      planes[3][i] = corners_[i].clip_distances[1];
    }
    std::erase_if(planes, [](const Weights& d) { return d[0] >= 0 && d[1] >= 0 && d[2] >= 0; });
    return planes;
  }

  bool is_in_viewport(Place p, double margin = 0) const {
    return std::abs(p.x - (viewport_.x + viewport_.width / 2)) + margin < viewport_.width / 2 &&
           std::abs(p.y - (viewport_.y + viewport_.height / 2)) + margin < std::abs(viewport_.height) / 2;
  }

  /// Points and lines may or may not be cut at the viewport's sides.
  Verdict unless_clipped(Place p, double margin = 0) const {
    return is_in_viewport(p, margin) ? Verdict::Yes : Verdict::Maybe;
  }

  Interval bias(const Affine& ndc_depth, const image::Format& format, double error) const {
    const double scale = std::abs(window_depth(1, viewport_, state_) - window_depth(0, viewport_, state_));
    const Interval slope =
        Interval(std::max(std::abs(ndc_depth.a), std::abs(ndc_depth.b)), std::hypot(ndc_depth.a, ndc_depth.b)) * scale;
    Interval resolution = Interval(0.99, 2) * std::ldexp(1, -format.fields[0].bits);
    if (format.encoding == image::Encoding::Float32) {
      double most = 0;
      for (u32 i = 0; i < 3; ++i) most = std::max(most, std::abs(window_depth(z(i) / w(i), viewport_, state_)));
      resolution = cutting_planes().empty() ? Interval(0.499, 1.001) * (most * 0x1p-23) : Interval(0, 0x1p-21);
    }
    const Interval sum =
        slope.widened(error * (slope.high + 0.01)) * state_.bias.slope + resolution * state_.bias.constant;
    if (state_.bias.clamp == 0) return sum;
    return state_.bias.clamp > 0 ? lesser(sum, state_.bias.clamp) : greater(sum, state_.bias.clamp);
  }

  std::array<Corner, 3> corners_;
  Rasterization state_;
  Viewport viewport_;
  bool is_multisampled_;
};

}  // namespace

double window_depth(double ndc_depth, const Viewport& viewport, const Rasterization& rasterization) {
  const double fraction = rasterization.near_is_minus_one ? (ndc_depth + 1) / 2 : ndc_depth;
  return viewport.min_depth + fraction * (double{viewport.max_depth} - viewport.min_depth);
}

std::vector<Shape> shapes_of(const Primitive& primitive, const Material& material, const image::Format* depth_format) {
  const Projection projection(primitive, material);
  const PolygonMode mode = material.state.rasterization.polygon_mode;
  const float point_size = std::clamp(primitive.corners[0].point_size, 1.0F, kMaxPointSize);
  const std::optional<Shape> whole = primitive.corner_count == 1   ? projection.point(0, point_size)
                                     : primitive.corner_count == 2 ? projection.line(0, 1)
                                                                   : projection.triangle(depth_format);
  if (!whole) return {};
  if (primitive.corner_count < 3 || mode == PolygonMode::Fill) return {*whole};
  std::vector<Shape> parts;
  for (u32 i = 0; i < 3; ++i) {
    std::optional<Shape> part = mode == PolygonMode::Line ? projection.line(i, (i + 1) % 3) : projection.point(i, 1);
    if (!part) continue;
    part->is_front = whole->is_front;
    part->depth_bias = whole->depth_bias;
    // Their order is not specified.
    part->covers = [own = part->covers, earlier = parts](Place p) {
      const bool is_shared = std::any_of(earlier.begin(), earlier.end(),
                                         [&](const Shape& other) { return other.covers(p) != Verdict::No; });
      return is_shared ? own(p) & Verdict::Maybe : own(p);
    };
    parts.push_back(*part);
  }
  return parts;
}

}  // namespace weft::graphics::oracle

#include "graphics/front/widener.h"

#include <cmath>

namespace weft::graphics {
namespace {

constexpr u32 kTrianglesAtOnce = 512;
constexpr u32 kStippleBits = 16;

/// To the nearest subpixel, and to the even one of two.
float snap(float at) {
  constexpr double kRounder = 0x1.8p52 / stages::kSubpixels;
  return static_cast<float>((at + kRounder) - kRounder);
}

/// The diamond-exit rule lights the pixel whose diamond holds a line's start, and not the one that holds its end.
/// Elsewhere, it lights those whose centres the line passes. So this moves an end back before such a centre.
float before_diamond(float major, float minor, float direction) {
  const float centre = std::floor(major) + 0.5F;
  const bool is_in_diamond = std::abs(major - centre) + std::abs(minor - std::floor(minor) - 0.5F) < 0.5F;
  return is_in_diamond && (major - centre) * direction >= 0 ? centre - direction * 2 / stages::kSubpixels : major;
}

}  // namespace

Widener::Widener(const Plan& plan, const Projection& projection, VertexRecords& source, WindowTriangles& out,
                 std::function<void()> drain)
    : plan_(plan),
      state_(plan.state.rasterization),
      words_(plan.linked.words),
      projection_(projection),
      source_(source),
      clipper_(source, words_, projection, kClipReach - kMaxLineWidth),
      out_(out),
      drain_(std::move(drain)) {
  out_.vertices.reset(source.words_each(), 0);
  out_.triangles.reset(3, kTrianglesAtOnce);
}

void Widener::finish() {
  if (out_.triangles.count != 0) drain_();
  out_.vertices.resize(0);
  out_.triangles.count = 0;
}

Widener::End Widener::project(u32 vertex) const {
  const float* clip = source_[vertex];
  // Doubles hold the product exactly, so this rounds as set-up's fused multiply-add does.
  const auto along = [&](u32 axis, float unit) {
    return static_cast<float>(double{unit} * projection_.scale[axis] + projection_.offset[axis]);
  };
  const float w = clip[3], reciprocal_w = 1 / w;
  return {snap(along(0, clip[0] * reciprocal_w)), snap(along(1, clip[1] * reciprocal_w)), along(2, clip[2] / w), w,
          vertex};
}

void Widener::add(std::span<const u32> corners, u32 provoking) {
  const bool goes_on = plan_.joins_lines && last_end_ == corners.front();
  if (!goes_on) stipple_position_ = 0;
  last_end_ = corners.back();
  if (clipper_.is_culled(corners)) return;
  provoking_ = provoking;
  const u32 before = source_.size();
  if (corners.size() == 3) {
    add_outline(corners.first<3>());
  } else if (std::array ends{corners[0], corners[1]}; clipper_.clip_line(ends)) {
    add_line(project(ends[0]), project(ends[1]));
  }
  source_.resize(before);
}

void Widener::add_outline(std::span<const u32, 3> corners) {
  const Clipper::Polygon polygon = clipper_.clip_triangle(corners);
  std::array<End, Clipper::kMaxCorners> ends{};
  for (u32 i = 0; i < polygon.size; ++i) ends[i] = project(polygon.vertices[i]);

  // Newell's normal of the polygon gives both its area and the slope of its depth.
  double area = 0, rise_x = 0, rise_y = 0;
  float deepest = 0;
  for (u32 i = 0; i < polygon.size; ++i) {
    const End &a = ends[i], &b = ends[(i + 1) % polygon.size];
    area += (double{a.x} - b.x) * (double{a.y} + b.y);
    rise_x += (double{a.y} - b.y) * (double{a.z} + b.z);
    rise_y += (double{a.z} - b.z) * (double{a.x} + b.x);
    deepest = std::max(deepest, std::abs(a.z));
  }
  faces_back_ = state_.front_face == FrontFace::Clockwise ? !(area > 0) : !(area < 0);
  if ((static_cast<u32>(state_.cull) & static_cast<u32>(faces_back_ ? Cull::Back : Cull::Front)) != 0) return;
  if (const DepthBias& bias = state_.bias; bias.is_enabled) {
    const double steepest = area == 0 ? 0 : std::max(std::abs(rise_x), std::abs(rise_y)) / std::abs(area);
    const float unit = plan_.depth_unit != 0 ? plan_.depth_unit : std::nextafter(deepest, INFINITY) - deepest;
    depth_bias_ = static_cast<float>(steepest * bias.slope + unit * bias.constant);
    if (bias.clamp > 0) depth_bias_ = std::min(depth_bias_, bias.clamp);
    if (bias.clamp < 0) depth_bias_ = std::max(depth_bias_, bias.clamp);
  }

  if (state_.polygon_mode == PolygonMode::Line) {
    for (u32 i = 0; i < polygon.size; ++i) add_line(ends[i], ends[(i + 1) % polygon.size]);
    return;
  }
  for (const u32 vertex : corners)
    if (clipper_.is_in_view(vertex)) add_point(project(vertex));
}

void Widener::add_point(const End& centre) {
  const float asked = words_.point_size ? source_[centre.vertex][*words_.point_size] : 1;
  const float half = (asked > 1 ? std::min(asked, kMaxPointSize) : 1) / 2;
  const auto corner = [&](float x, float y) { return add_corner(centre, centre, 0, {x, y}); };
  add_parallelogram({corner(-half, -half), corner(half, -half), corner(-half, half)});
}

void Widener::add_line(const End& from, const End& to) {
  const Step along{to.x - from.x, to.y - from.y};
  if (!(std::abs(along.x) + std::abs(along.y) > 0) || !std::isfinite(along.x + along.y)) return;
  const float width = state_.width_of_lines();
  float length = std::sqrt(along.x * along.x + along.y * along.y), start = 0, end = 1;
  Step across{-along.y / length * width / 2, along.x / length * width / 2};
  float pattern_start = 0;  // the share of the line at which its stipple starts
  if (state_.line_mode == LineMode::Bresenham) {
    const bool is_wide = std::abs(along.x) >= std::abs(along.y);
    const float major = is_wide ? along.x : along.y, direction = std::copysign(1.0F, major);
    const float pixels = std::max(std::round(width), 1.0F);
    const float half = direction * pixels / 2, origin = is_wide ? from.x : from.y;
    // A wide line repeats the thin one along its edge, whose diamonds decide.
    const auto moved = [&, aside = (pixels - 1) / 2](const End& at) {
      return is_wide ? before_diamond(at.x, at.y - aside, direction) : before_diamond(at.y, at.x - aside, direction);
    };
    across = is_wide ? Step{0, half} : Step{-half, 0};
    length = std::abs(major);
    start = (moved(from) - origin) / major;
    end = (moved(to) - origin) / major;
    pattern_start = (direction * std::round(direction * moved(from)) - origin) / major;
    if (!(start < end)) return;
  }
  if (!state_.stipple.is_enabled) return add_dash(from, to, start, end, across);

  // The pattern advances by one bit for each `factor` pixels.
  const auto factor = static_cast<float>(std::max(state_.stipple.factor, 1U));
  const auto share_at = [&](u32 bit) { return pattern_start + (bit * factor - stipple_position_) / length; };
  const auto is_set = [&](u32 bit) { return (state_.stipple.pattern >> bit % kStippleBits & 1) != 0; };
  for (auto bit = static_cast<u32>(stipple_position_ / factor); share_at(bit) < end; ++bit) {
    if (!is_set(bit)) continue;
    const float dash_start = std::max(share_at(bit), start);
    while (is_set(bit + 1) && share_at(bit + 1) < end) ++bit;
    add_dash(from, to, dash_start, std::min(share_at(bit + 1), end), across);
  }
  const float drawn = (end - pattern_start) * length;
  stipple_position_ = std::fmod(
      stipple_position_ + (state_.line_mode == LineMode::Bresenham ? std::round(drawn) : drawn), kStippleBits * factor);
}

void Widener::add_dash(const End& from, const End& to, float start, float end, Step across) {
  const Step back{-across.x, -across.y};
  add_parallelogram(
      {add_corner(from, to, start, back), add_corner(from, to, end, back), add_corner(from, to, start, across)});
}

/// The vertex that lies `share` of the way along a line in the window, moved aside.
u32 Widener::add_corner(const End& from, const End& to, float share, Step aside) {
  End at = share == 1 ? to : from;
  const u32 added = out_.vertices.add_copy(source_, at.vertex);
  float* const record = out_.vertices[added];
  if (share != 0 && share != 1) {
    const float *a = source_[from.vertex], *b = source_[to.vertex];
    const auto mix = [](float first, float last, float t) { return first + t * (last - first); };
    const float w = 1 / mix(1 / from.w, 1 / to.w, share);
    for (u32 word = 4; word < source_.words_each(); ++word) record[word] = mix(a[word], b[word], share * w / to.w);
    for (const u32 word : words_.linear) record[word] = mix(a[word], b[word], share);
    at.x = mix(from.x, to.x, share), at.y = mix(from.y, to.y, share), at.z = mix(from.z, to.z, share), at.w = w;
  }
  std::ranges::copy(std::array{at.x + aside.x, at.y + aside.y, at.z + depth_bias_, at.w}, record);
  return added;
}

void Widener::add_parallelogram(std::array<u32, 3> corners) {
  const u32 provoking = words_.has_flat ? out_.vertices.add_copy(source_, provoking_) : corners[0];
  out_.triangles.add(corners, provoking | (faces_back_ ? SetUpWork::kFacesBack : 0));
  if (out_.triangles.is_full()) finish();
}

}  // namespace weft::graphics

#include "fragments.h"

namespace weft::graphics::oracle {
namespace {

Color hull(const Color& a, const Color& b) {
  return {hull(a[0], b[0]), hull(a[1], b[1]), hull(a[2], b[2]), hull(a[3], b[3])};
}

}  // namespace

Place sample_place(u32 x, u32 y, u32 sample, u32 samples) {
  constexpr Place kOne[] = {{0.5, 0.5}}, kTwo[] = {{0.75, 0.75}, {0.25, 0.25}};
  constexpr Place kFour[] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
  constexpr Place kEight[] = {{0.5625, 0.3125}, {0.4375, 0.6875}, {0.8125, 0.5625}, {0.3125, 0.1875},
                              {0.1875, 0.8125}, {0.0625, 0.4375}, {0.6875, 0.9375}, {0.9375, 0.0625}};
  const Place within = (samples == 1 ? kOne : samples == 2 ? kTwo : samples == 4 ? kFour : kEight)[sample];
  return {x + within.x, y + within.y};
}

std::pair<u32, u32> integer_mask_and_bias(const image::Format& format, u32 component) {
  const image::Field field = format.fields[component];
  return {field.mask(), format.encoding == image::Encoding::Sint ? field.sign() : 0};
}

u32 integer_output(u32 hash, const image::Format& format, u32 component) {
  const auto [mask, bias] = integer_mask_and_bias(format, component);
  return ((hash + component) * 0x9e3779b1 & mask) - bias;
}

template <class Value>
Interval Shading::around(Place place, Value value) const {
  Interval range = value(shape_.weights(place));
  if (shape_.slack == 0) return range;
  // Outside a piece of a cut triangle, its error grows with the distance.
  const bool is_extrapolated =
      primitive_.corner_count == 3 &&
      (material_.state.multisampling.samples > 1 || material_.program.source == Program::Source::Derivatives);
  const double slack = is_extrapolated ? std::max(shape_.slack, 0.25) : shape_.slack;
  for (const Place step : {Place{-slack, -slack}, {-slack, slack}, {slack, -slack}, {slack, slack}}) {
    const Place near{place.x + step.x, place.y + step.y};
    range = hull(range, value(shape_.weights(near)));
    if (shape_.other_weights) range = hull(range, value(shape_.other_weights(near)));
  }
  return range;
}

Interval Shading::rasterised_depth(Place place) const {
  const Viewport& viewport = material_.viewports.viewports[primitive_.viewport];
  const Rasterization& state = material_.state.rasterization;
  const auto& corners = primitive_.corners;
  bool is_level = viewport.min_depth == 0 && viewport.max_depth == 1 && !state.near_is_minus_one && shape_.slack == 0;
  for (u32 i = 0; i < primitive_.corner_count; ++i)
    is_level &= corners[i].position[2] == corners[0].position[2] && corners[i].position[3] == 1;
  const Interval depth = is_level ? Interval(corners[0].position[2]) : around(place, [&](const Weights& weights) {
    double ndc = 0;
    for (u32 i = 0; i < 3; ++i) ndc += weights[i] * corners[i].position[2];
    return Interval(window_depth(ndc, viewport, state)).widened(shape_.blur * (1 + std::abs(ndc)));
  });
  return state.bias.is_enabled ? (depth + shape_.depth_bias).widened(kRounding) : depth;
}

Interval Shading::clamp_depth(Interval depth) const {
  const Viewport& viewport = material_.viewports.viewports[primitive_.viewport];
  const auto [least, most] = std::minmax(viewport.min_depth, viewport.max_depth);
  return material_.state.rasterization.clamps_depth ? depth.clamped(least, most) : depth;
}

Interval Shading::depth(Place place) const {
  const bool is_written = material_.program.writes_depth && !material_.program.tests_early;
  return clamp_depth(is_written ? primitive_.corners[primitive_.provoking].depth : rasterised_depth(place));
}

Color Shading::color_at(Place place) const {
  const auto& corners = primitive_.corners;
  const Program::Interpolation interpolation = material_.program.interpolation;
  Color color;
  for (u32 k = 0; k < 4; ++k) {
    const auto interpolate = [&](const Weights& weights) {
      double sum = 0, total = 0, scale = 0, largest = 0;
      for (u32 i = 0; i < primitive_.corner_count; ++i) {
        const double w = corners[i].position[3], factor = interpolation == Program::Interpolation::Linear ? w : 1;
        sum += weights[i] * factor * corners[i].color[k];
        total += weights[i] * factor;
        scale += std::abs(factor) * (1 / std::max(std::abs(w), 0.1) + std::abs(weights[i]));
        largest = std::max<double>(largest, std::abs(corners[i].color[k]));
      }
      if (total <= 0) return Interval(-1e9, 1e9);
      return Interval(sum / total).widened(shape_.blur * std::max(largest, std::abs(sum / total)) * scale / total);
    };
    const double flat = corners[primitive_.provoking].color[k];
    const bool is_rounded = flat != 0 && flat != 1;
    color[k] = interpolation == Program::Interpolation::Flat
                   ? Interval(flat).widened(is_rounded ? kRounding * std::abs(flat) : 0)
                   : around(place, interpolate);
  }
  return color;
}

Color Shading::color_input(u32 x, u32 y, std::span<const Verdict> coverage, std::optional<u32> sample) const {
  const u32 samples = static_cast<u32>(coverage.size());
  const Place centre = sample_place(x, y, 0, 1);
  const Program::Location location = material_.program.location;
  if (sample && location == Program::Location::Sample) return color_at(sample_place(x, y, *sample, samples));
  std::optional<Color> color;
  const auto allow = [&](Place place) { color = color ? hull(*color, color_at(place)) : color_at(place); };
  const bool is_centroid = location == Program::Location::Centroid;
  if (!is_centroid || shape_.covers(centre) != Verdict::No) allow(centre);
  for (u32 i = 0; i < samples; ++i)
    if (is_centroid ? coverage[i] != Verdict::No : sample == i) allow(sample_place(x, y, i, samples));
  return color.value_or(Color());
}

Shaded Shading::shade(u32 x, u32 y, std::span<const Verdict> coverage, std::optional<u32> sample) const {
  const Program& program = material_.program;
  const Corner& provoking = primitive_.corners[primitive_.provoking];
  const Place place = sample_place(x, y, sample.value_or(0), sample ? static_cast<u32>(coverage.size()) : 1);
  Shaded out{.hash = x * 5 + y * 3 + provoking.tag + (program.reads_primitive_id ? primitive_.id * 11 : 0)};
  switch (program.source) {
    case Program::Source::Color: out.color = color_input(x, y, coverage, sample); break;
    case Program::Source::FragCoord: {
      const Interval depth = rasterised_depth(place);
      const Interval inverse_w = around(place, [&](const Weights& weights) {
        return Interval(weights[0] + weights[1] + weights[2]).widened(8 * shape_.blur);
      });
      out.color = {place.x / 256, place.y / 256, hull(depth, clamp_depth(depth).clamped(0, 1)), inverse_w * 0.25};
      break;
    }
    case Program::Source::PointCoord: {
      const double size = std::max(provoking.point_size, 1.0F);
      const auto across = [&](double at, double pixel, double centre) {
        return (hull(Interval(at), Interval(pixel + 0.5)).widened(1.0 / 64) - centre) * (1 / size) + 0.5;
      };
      out.color = {across(place.x, x, shape_.point_centre.x), across(place.y, y, shape_.point_centre.y), 0, 1};
      break;
    }
    case Program::Source::Derivatives: {
      const auto at = [&](u32 column, u32 row) { return color_at(sample_place(column, row, 0, 1)); };
      const Color left = at(x & ~1U, y), right = at(x | 1, y), above = at(x, y & ~1U), below = at(x, y | 1);
      out.color = {right[0] - left[0], right[1] - left[1], below[2] - above[2], below[3] - above[3]};
      for (Interval& component : out.color) component = (component * 4 + 0.5).widened(kRounding);
      break;
    }
  }
  if (program.reads_facing && !shape_.is_front) std::swap(out.color[0], out.color[2]);
  for (u32 k = 0; k < 3; ++k)
    out.color[k] = (out.color[k] + mesh_.tint[k]).widened(kRounding * (1 + out.color[k].magnitude()));
  if (program.discard == Program::Discard::ByPixel) out.survives = certainly(out.hash % 3 != 0);
  if (program.discard == Program::Discard::ByAlpha)
    out.survives = holds(out.color[3], Compare::GreaterOrEqual, 0.40625);
  if (std::any_of(out.color.begin(), out.color.end(), std::mem_fn(&Interval::is_wild))) out.survives = Verdict::Maybe;
  return out;
}

}  // namespace weft::graphics::oracle

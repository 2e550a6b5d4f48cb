#include "reference_sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::test {
namespace {

/// The specification's table of faces: the axis and sign that give each of sc, tc and rc.
struct FaceRow {
  std::array<u32, 3> axis;
  Vec3 sign;
};
constexpr FaceRow kFaceRows[] = {{{2, 1, 0}, {-1, -1, 1}}, {{2, 1, 0}, {1, -1, -1}}, {{0, 2, 1}, {1, 1, 1}},
                                 {{0, 2, 1}, {1, -1, -1}}, {{0, 1, 2}, {1, -1, 1}},  {{0, 1, 2}, {-1, -1, -1}}};

u32 face_of(const Vec3& r) {
  const double x = std::abs(r[0]), y = std::abs(r[1]), z = std::abs(r[2]);
  const u32 axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return 2 * axis + (r[axis] < 0);
}

Vec3 on_face(u32 face, const Vec3& r) {
  Vec3 local{};
  for (u32 i = 0; i < 3; ++i) local[i] = kFaceRows[face].sign[i] * r[kFaceRows[face].axis[i]];
  return local;
}

Vec3 centre_of(u32 face, i32 i, i32 j, i32 size) {
  const Vec3 local{2.0 * i + 1 - size, 2.0 * j + 1 - size, 1.0 * size};
  Vec3 r{};
  for (u32 k = 0; k < 3; ++k) r[kFaceRows[face].axis[k]] = kFaceRows[face].sign[k] * local[k];
  return r;
}

i32 wrapped(i32 i, i32 size, abi::Wrap mode) {
  const auto mirror = [](i32 n) { return n >= 0 ? n : -(1 + n); };
  const auto modulo = [](i32 n, i32 m) { return (n % m + m) % m; };
  switch (mode) {
    case abi::Wrap::Repeat: return modulo(i, size);
    case abi::Wrap::MirroredRepeat: return size - 1 - mirror(modulo(i, 2 * size) - size);
    case abi::Wrap::ClampToEdge: return std::clamp(i, 0, size - 1);
    case abi::Wrap::ClampToBorder: return std::clamp(i, -1, size);
    default: return std::clamp(mirror(i), 0, size - 1);
  }
}

bool passes(abi::Compare compare, double reference, double depth) {
  switch (compare) {
    case abi::Compare::Never: return false;
    case abi::Compare::Less: return reference < depth;
    case abi::Compare::Equal: return reference == depth;
    case abi::Compare::LessOrEqual: return reference <= depth;
    case abi::Compare::Greater: return reference > depth;
    case abi::Compare::NotEqual: return reference != depth;
    case abi::Compare::GreaterOrEqual: return reference >= depth;
    default: return true;
  }
}

void add_scaled(Rgba& sum, double weight, const Rgba& color) {
  for (u32 i = 0; i < 4; ++i) sum[i] += weight * color[i];
}

/// Adds up weighted colours, or keeps the least or the greatest of those that have a weight.
class Reducer {
 public:
  explicit Reducer(abi::Reduction mode) : mode_(mode) {}

  void add(double weight, const Rgba& color) {
    if (weight == 0) return;
    if (mode_ == abi::Reduction::Average) return add_scaled(result_, weight, color);
    for (u32 i = 0; i < 4; ++i)
      if (is_empty_ || (color[i] < result_[i]) == (mode_ == abi::Reduction::Min)) result_[i] = color[i];
    is_empty_ = false;
  }
  const Rgba& result() const { return result_; }

 private:
  abi::Reduction mode_;
  Rgba result_{};
  bool is_empty_ = true;
};

/// One lookup at one level.
class LevelReader {
 public:
  LevelReader(const ReferenceSampler& state, const Lookup& lookup, u32 level)
      : state_(state), lookup_(lookup), level_(level), size_(state.image.level_extent(level)) {
    const u32 per_layer = state.is_cube ? 6 : 1;
    const u32 last = state.image.layers / per_layer - 1;
    layer_ = per_layer * static_cast<u32>(std::clamp<double>(std::nearbyint(lookup.layer), 0, last));
    Vec3 place = lookup.coordinates;
    if (state.is_cube) {
      face_ = face_of(place);
      const Vec3 local = on_face(face_, place);
      place = {0.5 * local[0] / local[2] + 0.5, 0.5 * local[1] / local[2] + 0.5, 0};
    }
    for (u32 i = 0; i < state.axes; ++i)
      position_[i] = place[i] * (state.sampler.is_unnormalized ? 1 : size_[i]) + lookup.offset[i];
  }

  Rgba nearest() const {
    Offset at{};
    for (u32 i = 0; i < state_.axes; ++i) {
      at[i] = std::floor(position_[i]);
      if (is_seamless()) at[i] = wrapped(at[i], size_[i], abi::Wrap::ClampToEdge);
    }
    return texel(at);
  }

  Rgba linear() const {
    Reducer sum(state_.sampler.reduction);
    for (u32 corner = 0; corner < 1U << state_.axes; ++corner) {
      double weight = 1;
      for (u32 i = 0; i < state_.axes; ++i) {
        const double fraction = position_[i] - 0.5 - std::floor(position_[i] - 0.5);
        weight *= (corner >> i & 1) != 0 ? fraction : 1 - fraction;
      }
      // What stands for the texel past a cube's corner is one of the other three, as far as a least or greatest goes.
      const bool is_corner = is_seamless() && axes_outside(footprint(corner)) == 2;
      if (!is_corner || state_.sampler.reduction == abi::Reduction::Average) sum.add(weight, texel(footprint(corner)));
    }
    return sum.result();
  }

  bool is_seamless() const { return state_.is_cube && state_.sampler.is_seamless; }

  Offset footprint(u32 corner) const {
    Offset at{};
    for (u32 i = 0; i < state_.axes; ++i) at[i] = static_cast<i32>(std::floor(position_[i] - 0.5)) + (corner >> i & 1);
    return at;
  }

  u32 axes_outside(const Offset& at) const {
    u32 count = 0;
    for (u32 i = 0; i < state_.axes; ++i) count += static_cast<u32>(at[i]) >= size_[i];
    return count;
  }

  Rgba texel(Offset at) const {
    if (is_seamless()) return cube_texel(at);
    for (u32 i = 0; i < state_.axes; ++i) at[i] = wrapped(at[i], size_[i], state_.sampler.wrap[i]);
    return finished(axes_outside(at) != 0 ? border() : stored(layer_ + face_, at));
  }

 private:
  // Searches the whole cube for the nearest texel, or past a corner for the nearest three.
  Rgba cube_texel(const Offset& at) const {
    if (axes_outside(at) == 0) return finished(stored(layer_ + face_, at));
    const i32 size = static_cast<i32>(size_[0]);
    const Vec3 wanted = centre_of(face_, at[0], at[1], size);
    std::vector<std::pair<double, Offset>> found;
    for (i32 n = 0; n < 6 * size * size; ++n) {
      const Offset other{n % size, n / size % size, n / size / size};
      const Vec3 r = centre_of(other[2], other[0], other[1], size);
      found.emplace_back(std::hypot(r[0] - wanted[0], r[1] - wanted[1], r[2] - wanted[2]), other);
    }
    const u32 count = axes_outside(at) == 2 ? 3 : 1;
    std::partial_sort(found.begin(), found.begin() + count, found.end());
    Rgba sum{};
    for (u32 i = 0; i < count; ++i) {
      const Offset& other = found[i].second;
      add_scaled(sum, 1.0 / count, finished(stored(layer_ + other[2], {other[0], other[1], 0})));
    }
    return sum;
  }

  Rgba stored(u32 layer, const Offset& at) const {
    return numbers(
        decode_texel(*state_.image.format, state_.image.texel(level_, layer, std::bit_cast<image::Extent>(at))));
  }

  Rgba numbers(const image::Texel& bits) const {
    const image::Format& format = *state_.image.format;
    Rgba color{};
    for (u32 i = 0; i < 4; ++i) {
      color[i] = std::bit_cast<float>(bits[i]);
      if (format.encoding == image::Encoding::Uint) color[i] = bits[i];
      if (format.encoding == image::Encoding::Sint) color[i] = static_cast<i32>(bits[i]);
    }
    return color;
  }

  Rgba border() const {
    constexpr Rgba kBorders[] = {{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 1}};
    const image::Format& format = *state_.image.format;
    const abi::Sampler& sampler = state_.sampler;
    Rgba color = sampler.border == abi::Border::Custom ? numbers(sampler.border_color)
                                                       : kBorders[static_cast<u32>(sampler.border)];
    for (u32 i = 0; i < 4; ++i) {
      if (format.encoding == image::Encoding::Unorm || format.encoding == image::Encoding::Srgb)
        color[i] = std::clamp(color[i], 0.0, 1.0);
      if (format.encoding == image::Encoding::Snorm) color[i] = std::clamp(color[i], -1.0, 1.0);
      if (format.fields[i].bits == 0) color[i] = i == 3;
    }
    return color;
  }

  Rgba finished(Rgba color) const {
    if (lookup_.depth) {
      const bool is_fixed = state_.image.format->encoding == image::Encoding::Unorm;
      color[0] =
          passes(state_.sampler.compare, is_fixed ? std::clamp(*lookup_.depth, 0.0, 1.0) : *lookup_.depth, color[0]);
    }
    const double sources[] = {color[0], color[1], color[2], color[3], 0, 1};
    for (u32 i = 0; i < 4; ++i) color[i] = sources[static_cast<u32>(state_.swizzles[i])];
    return color;
  }

  const ReferenceSampler& state_;
  const Lookup& lookup_;
  u32 level_;
  image::Extent size_;
  u32 layer_ = 0;
  u32 face_ = 0;
  Vec3 position_{};
};

}  // namespace

double ReferenceSampler::lod_of(const Vec3& coordinates, const Vec3& dx, const Vec3& dy) const {
  const auto rho = [&](Vec3 step) {
    if (is_cube) {
      const Vec3 r = on_face(face_of(coordinates), coordinates), dr = on_face(face_of(coordinates), step);
      for (u32 i = 0; i < 2; ++i) step[i] = 0.5 * (r[2] * dr[i] - r[i] * dr[2]) / (r[2] * r[2]);
    }
    double sum = 0;
    for (u32 i = 0; i < axes; ++i) sum += std::pow(step[i] * image.extent[i], 2);
    return std::sqrt(sum);
  };
  return std::log2(std::max(rho(dx), rho(dy)));
}

Rgba ReferenceSampler::sample(const Lookup& lookup, double lod) const {
  const double lambda = std::clamp<double>(lod + sampler.lod_bias, sampler.min_lod, sampler.max_lod);
  const abi::Filter filter = lambda <= 0 ? sampler.magnify : sampler.minify;
  const auto at_level = [&](double level) {
    const LevelReader reader(*this, lookup, static_cast<u32>(level));
    return filter == abi::Filter::Linear ? reader.linear() : reader.nearest();
  };
  const double last = image.levels - 1, level = std::clamp(lambda, 0.0, last);
  if (sampler.mipmap == abi::Filter::Nearest) return at_level(std::ceil(level + 0.5) - 1);
  const double high = std::floor(level), delta = level - high;
  Reducer sum(sampler.reduction);
  sum.add(1 - delta, at_level(high));
  sum.add(delta, at_level(std::min(high + 1, last)));
  return sum.result();
}

std::optional<Rgba> ReferenceSampler::gathered(const Lookup& lookup, i32 right, i32 down) const {
  const LevelReader reader(*this, lookup, 0);
  const Offset at = reader.footprint(right + 2 * down);
  if (reader.is_seamless() && reader.axes_outside(at) == 2) return std::nullopt;
  return reader.texel(at);
}

}  // namespace weft::test

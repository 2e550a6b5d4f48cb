#include "runtime/blit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace weft::runtime {
namespace {

using BlitColor = std::array<float, 4>;

/// Along one axis: a target texel, and the two source texels that it lies between. All are byte offsets.
struct BlitTap {
  u64 target;
  u64 first;
  u64 second;
  float share;  // of the second
};

u64 stride_along(const ImageBox& box, u32 axis) {
  ir::Extent step{};
  step[axis] = 1;
  return box.image.offset_of(box.level, 0, step) - box.image.offset_of(box.level, 0);
}

std::vector<BlitTap> blit_taps(const ImageBox& source, const ImageBox& target, u32 axis, abi::Filter filter) {
  const double source_from = source.from[axis];
  const double target_from = target.from[axis];
  const double scale = (source.to[axis] - source_from) / (target.to[axis] - target_from);
  const double last = source.image.level_extent(source.level)[axis] - 1;
  const u64 source_stride = stride_along(source, axis);
  const u64 target_stride = stride_along(target, axis);
  const auto offset = [&](double texel) { return static_cast<u64>(std::clamp(texel, 0.0, last)) * source_stride; };
  const bool is_linear = filter == abi::Filter::Linear;

  std::vector<BlitTap> taps;
  const auto [begin, end] = std::minmax(target.from[axis], target.to[axis]);
  for (u32 at = begin; at < end; ++at) {
    const double position = source_from + (at + 0.5 - target_from) * scale - (is_linear ? 0.5 : 0);
    const double first = std::floor(position);
    const float share = is_linear && offset(first) != offset(first + 1) ? position - first : 0;
    taps.push_back({at * target_stride, offset(first), offset(first + 1), share});
  }
  return taps;
}

// Reads the second texel only where it counts, so that one that does not count cannot bring a NaN.
template <class Read>
BlitColor blend(const BlitTap& tap, Read read) {
  BlitColor color = read(tap.first);
  if (tap.share == 0) return color;
  const BlitColor second = read(tap.second);
  for (u32 i = 0; i < 4; ++i) color[i] = (1 - tap.share) * color[i] + tap.share * second[i];
  return color;
}

ir::Texel filter_texel(const ir::Format& format, const std::byte* data, const std::array<BlitTap, 3>& taps) {
  return std::bit_cast<ir::Texel>(blend(taps[2], [&](u64 z) {
    return blend(taps[1], [&](u64 y) {
      return blend(taps[0], [&](u64 x) { return std::bit_cast<BlitColor>(decode_texel(format, data + z + y + x)); });
    });
  }));
}

ir::Texel average(const ir::Format& format, const std::byte* first, u32 count, u64 stride) {
  if (format.is_integer()) return decode_texel(format, first);
  BlitColor sum{};
  for (u32 sample = 0; sample < count; ++sample) {
    const auto color = std::bit_cast<BlitColor>(decode_texel(format, first + sample * stride));
    for (u32 i = 0; i < 4; ++i) sum[i] += color[i] / static_cast<float>(count);
  }
  return std::bit_cast<ir::Texel>(sum);
}

}  // namespace

void blit(const ImageBox& source, const ImageBox& target, abi::Filter filter) {
  const ir::Format& source_format = *source.image.format;
  const ir::Format& target_format = *target.image.format;
  const std::byte* from = source.image.texel(source.level, source.layer);
  std::byte* to = target.image.texel(target.level, target.layer);
  const std::vector<BlitTap> columns = blit_taps(source, target, 0, filter);
  const std::vector<BlitTap> rows = blit_taps(source, target, 1, filter);
  for (const BlitTap& z : blit_taps(source, target, 2, filter)) {
    for (const BlitTap& y : rows) {
      for (const BlitTap& x : columns) {
        std::byte* texel = to + z.target + y.target + x.target;
        if (&source_format == &target_format && x.share + y.share + z.share == 0) {
          std::memcpy(texel, from + z.first + y.first + x.first, source_format.bytes);
        } else {
          encode_texel(target_format, filter_texel(source_format, from, {x, y, z}), texel);
        }
      }
    }
  }
}

void resolve(const ImageBox& source, const ImageBox& target) {
  const ir::Format& format = *source.image.format;
  for (u32 y = 0; y < source.to[1] - source.from[1]; ++y) {
    for (u32 x = 0; x < source.to[0] - source.from[0]; ++x) {
      const auto at = [&](const ImageBox& box) {
        return box.image.texel(box.level, box.layer, {box.from[0] + x, box.from[1] + y, box.from[2]});
      };
      encode_texel(format, average(format, at(source), source.to[2], stride_along(source, 2)), at(target));
    }
  }
}

void make_mipmaps(const ir::Image& image) {
  const abi::Filter filter = image.format->is_integer() ? abi::Filter::Nearest : abi::Filter::Linear;
  for (u32 layer = 0; layer < image.layers; ++layer) {
    const auto whole = [&](u32 level) { return ImageBox{image, level, layer, {}, image.level_extent(level)}; };
    for (u32 level = 1; level < image.levels; ++level) blit(whole(level - 1), whole(level), filter);
  }
}

}  // namespace weft::runtime

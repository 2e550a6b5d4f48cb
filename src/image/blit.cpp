#include "image/blit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "image/rows.h"

namespace weft::image {
namespace {

u64 stride_along(const ImageBox& box, u32 axis) {
  Extent step{};
  step[axis] = 1;
  return box.image.offset_of(box.level, 0, step) - box.image.offset_of(box.level, 0);
}

Surface from_first_corner(const ImageBox& box) {
  Extent corner{};
  for (u32 axis = 0; axis < 3; ++axis) corner[axis] = std::min(box.from[axis], box.to[axis]);
  return {.data = box.image.texel(box.level, box.layer, corner),
          .format = box.image.format,
          .row_pitch = stride_along(box, 1),
          .layer_pitch = stride_along(box, 2)};
}

// The second counts only where it has a share, so that it cannot bring a NaN.
void blend_into(Color& color, const Color& second, float share) {
  if (share == 0) return;
  for (u32 c = 0; c < 4; ++c) color[c] = (1 - share) * color[c] + share * second[c];
}

template <size_t kBytes>
void copy_texels(const std::byte* source, std::span<const u32> offsets, std::byte* target) {
  for (size_t i = 0; i < offsets.size(); ++i) std::memcpy(target + i * kBytes, source + offsets[i], kBytes);
}

/// The rounded mean of four words, byte by byte.
u32 mean_of_bytes(const std::array<const std::byte*, 4>& texels, u32 bytes) {
  constexpr u32 kEven = 0x00ff00ff, kHalves = 0x00020002;
  u32 even = kHalves, odd = kHalves;
  for (const std::byte* texel : texels) {
    u32 word = 0;
    std::memcpy(&word, texel, bytes);
    even += word & kEven;
    odd += word >> 8 & kEven;
  }
  return (even >> 2 & kEven) | (odd >> 2 & kEven) << 8;
}

/// Each target texel is the mean of four, which then move on by `step` texels.
template <u32 kBytes>
void average_texels(std::array<const std::byte*, 4> texels, u32 step, u32 count, std::byte* target) {
  for (u32 i = 0; i < count; ++i, target += kBytes) {
    const u32 mean = mean_of_bytes(texels, kBytes);
    std::memcpy(target, &mean, kBytes);
    for (const std::byte*& texel : texels) texel += step * kBytes;
  }
}

auto averager_of(const Format& format) {
  return format.bytes == 4 ? average_texels<4> : format.bytes == 2 ? average_texels<2> : average_texels<1>;
}

auto copier_of(const Format& format) {
  constexpr std::array kBySize{copy_texels<1>, copy_texels<2>, copy_texels<4>, copy_texels<8>, copy_texels<16>};
  return kBySize[std::countr_zero(format.bytes)];
}

bool has_linear_bytes(const Format& format) {
  return format.encoding == Encoding::Unorm && has_byte_components(format);
}

}  // namespace

Blit::Axis::Axis(const ImageBox& source, const ImageBox& target, u32 axis, abi::Filter filter) {
  const double source_from = source.from[axis];
  const double target_from = target.from[axis];
  const double scale = (source.to[axis] - source_from) / (target.to[axis] - target_from);
  const double last = source.image.level_extent(source.level)[axis] - 1;
  const u64 stride = stride_along(source, axis);
  const auto offset = [&](double texel) { return static_cast<u64>(std::clamp(texel, 0.0, last)) * stride; };
  const bool is_linear = filter == abi::Filter::Linear;

  const auto [begin, end] = std::minmax(target.from[axis], target.to[axis]);
  for (u32 at = begin; at < end; ++at) {
    const double position = source_from + (at + 0.5 - target_from) * scale - (is_linear ? 0.5 : 0);
    const double before = std::floor(position);
    first.push_back(offset(before));
    second.push_back(offset(before + 1));
    shares.push_back(is_linear && first.back() != second.back() ? position - before : 0);
    blends |= shares.back() != 0;
  }
}

bool Blit::Axis::is_regular(u32 step, float share) const {
  for (size_t i = 0; i < size(); ++i)
    if (first[i] != first[0] + i * step || shares[i] != share) return false;
  return true;
}

Blit::Blit(const ImageBox& source, const ImageBox& target, abi::Filter filter)
    : source_format_(*source.image.format),
      source_(source.image.texel(source.level, source.layer)),
      target_(from_first_corner(target)),
      columns_(source, target, 0, filter),
      rows_(source, target, 1, filter),
      slices_(source, target, 2, filter),
      way_(choose_way()) {}

Blit::Way Blit::choose_way() const {
  if (&source_format_ != target_.format || slices_.blends || columns_.size() == 0) return Way::Filter;
  if (!columns_.blends && !rows_.blends)
    return columns_.is_regular(source_format_.bytes, 0) ? Way::CopyRows : Way::CopyTexels;
  const bool halves = columns_.is_regular(2 * source_format_.bytes, 0.5) &&
                      std::ranges::all_of(rows_.shares, [](float share) { return share == 0.5; });
  return halves && has_linear_bytes(source_format_) ? Way::HalveBytes : Way::Filter;
}

/// Rows of colours: the result, and then the second operand of a blend along each axis.
struct Blit::Scratch : std::array<std::vector<Color>, 4> {};

void Blit::filter_row(size_t y, size_t z, Scratch& scratch) const {
  const auto along_x = [&](u32 row, std::vector<Color>& colors) {
    decode_texels(source_format_, source_ + row, columns_.first, colors);
    if (!columns_.blends) return;
    decode_texels(source_format_, source_ + row, columns_.second, scratch[1]);
    for (size_t x = 0; x < colors.size(); ++x) blend_into(colors[x], scratch[1][x], columns_.shares[x]);
  };
  const auto between = [](const Axis& axis, size_t at, std::vector<Color>& colors, std::vector<Color>& second,
                          auto read) {
    read(axis.first[at], colors);
    if (axis.shares[at] == 0) return;
    read(axis.second[at], second);
    for (size_t x = 0; x < colors.size(); ++x) blend_into(colors[x], second[x], axis.shares[at]);
  };
  between(slices_, z, scratch[0], scratch[3], [&](u32 slice, std::vector<Color>& colors) {
    between(rows_, y, colors, scratch[2], [&](u32 row, std::vector<Color>& into) { along_x(slice + row, into); });
  });
}

void Blit::run(u64 first_row, u64 end_row) const {
  const u32 width = columns_.size(), bytes = source_format_.bytes;
  Scratch scratch;
  if (way_ == Way::Filter) scratch.fill(std::vector<Color>(width));
  for (u64 row = first_row; row < end_row; ++row) {
    const size_t y = row % rows_.size(), z = row / rows_.size();
    const std::byte* from = source_ + slices_.first[z] + rows_.first[y];
    std::byte* to = target_.texel(0, y, z);
    switch (way_) {
      case Way::CopyRows: std::memmove(to, from + columns_.first[0], size_t{width} * bytes); break;
      case Way::CopyTexels: copier_of(source_format_)(from, columns_.first, to); break;
      case Way::HalveBytes: {
        const std::byte *upper = from + columns_.first[0], *lower = upper + (rows_.second[y] - rows_.first[y]);
        averager_of(source_format_)({upper, upper + bytes, lower, lower + bytes}, 2, width, to);
        break;
      }
      case Way::Filter: filter_row(y, z, scratch); encode_texels(*target_.format, scratch[0], to);
    }
  }
}

void blit(const ImageBox& source, const ImageBox& target, abi::Filter filter) {
  const Blit whole(source, target, filter);
  whole.run(0, whole.row_count());
}

void resolve_row(const Surface& source, const Surface& target, u32 y, u32 layer) {
  const Format& format = *source.format;
  const auto sample = [&](u32 number, u32 x = 0) { return source.texel(x, y, layer, number); };
  if (format.is_integer()) {
    std::memcpy(target.texel(0, y, layer), sample(0), size_t{target.width} * format.bytes);
    return;
  }
  if (source.samples == 4 && has_linear_bytes(format))
    return averager_of(format)({sample(0), sample(1), sample(2), sample(3)}, 1, target.width,
                               target.texel(0, y, layer));

  constexpr u32 kRun = 64;
  std::array<u32, kRun> offsets{};
  for (u32 i = 0; i < kRun; ++i) offsets[i] = i * format.bytes;
  const float share = 1 / static_cast<float>(source.samples);
  for (u32 x = 0; x < target.width; x += kRun) {
    const u32 count = std::min(kRun, target.width - x);
    std::array<Color, kRun> sums{}, colors{};
    for (u32 number = 0; number < source.samples; ++number) {
      decode_texels(format, sample(number, x), offsets, std::span(colors).first(count));
      for (u32 i = 0; i < count; ++i)
        for (u32 c = 0; c < 4; ++c) sums[i][c] += colors[i][c] * share;
    }
    encode_texels(format, std::span(sums).first(count), target.texel(x, y, layer));
  }
}

void make_mipmaps(const Image& image) {
  const abi::Filter filter = image.format->is_integer() ? abi::Filter::Nearest : abi::Filter::Linear;
  for (u32 layer = 0; layer < image.layers; ++layer) {
    const auto whole = [&](u32 level) { return ImageBox{image, level, layer, {}, image.level_extent(level)}; };
    for (u32 level = 1; level < image.levels; ++level) blit(whole(level - 1), whole(level), filter);
  }
}

}  // namespace weft::image

#include "image/image.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.h"

namespace weft::image {
namespace {

constexpr std::array<std::byte, 4> kNullTexel{};

abi::Channel channel_of(const Format& format, Swizzle swizzle) {
  abi::Channel channel{.table = unorm_table().data()};
  const Field field = swizzle <= Swizzle::A ? format.fields[static_cast<u32>(swizzle)] : Field();
  if (field.bits == 0) {
    if (swizzle == Swizzle::A || swizzle == Swizzle::One)
      channel.constant = format.is_integer() ? 1 : std::bit_cast<u32>(1.0F);
    return channel;
  }
  channel.word = field.offset / 32 * 4;
  channel.shift = field.offset % 32;
  channel.mask = field.mask();
  if (format.encoding == Encoding::Snorm || format.encoding == Encoding::Sint) channel.sign = field.sign();
  if (format.encoding == Encoding::Unorm) channel.divisor = static_cast<float>(field.mask());
  if (format.encoding == Encoding::Snorm) channel.divisor = static_cast<float>(field.sign() - 1);
  if (format.encoding == Encoding::Ufloat) channel.half_shift = 15 - field.bits;
  if (format.encoding == Encoding::Srgb && swizzle != Swizzle::A) channel.table = srgb_table().data();
  return channel;
}

}  // namespace

abi::TexelLayout texel_layout(const Format& format, const Swizzles& swizzles, abi::Margin margin) {
  abi::TexelLayout layout{.bytes = format.bytes, .encoding = format.encoding};
  layout.texel_class.format = &format - all_formats().data();
  layout.texel_class.margin = margin;
  for (u32 i = 0; i < 4; ++i) {
    layout.channels[i] = channel_of(format, swizzles[i]);
    layout.texel_class.swizzles |= static_cast<u32>(swizzles[i]) << 4 * i;
  }
  if (swizzles == kNoSwizzle && format.qualifier == "rgba8") layout.quick = abi::QuickLayout::Rgba8;
  if (swizzles == kNoSwizzle && format.qualifier == "rgba32f") layout.quick = abi::QuickLayout::Rgba32f;
  return layout;
}

Swizzles swizzles_of(abi::TexelClass texel_class) {
  Swizzles swizzles{};
  for (u32 i = 0; i < 4; ++i) swizzles[i] = static_cast<Swizzle>(texel_class.swizzles >> 4 * i & 15);
  return swizzles;
}

void Image::check_limits() const {
  if (std::min({extent[0], extent[1], extent[2], layers}) == 0) fail_invalid("an image needs at least one texel");
  const u32 longest_other = std::max({extent[1], extent[2], layers}), longest = std::max(extent[0], longest_other);
  if (longest > abi::kMaxImageExtent && (longest_other > 1 || levels > 1))
    fail_limit("an image with a side of {} is past the limit of {}", longest, abi::kMaxImageExtent);
  if (levels == 0 || levels > full_level_count())
    fail_invalid("an image of this size has from 1 to {} levels, not {}", full_level_count(), levels);
  if (bytes() > abi::kMaxImageBytes)
    fail_limit("an image of {} bytes is past the limit of {}", bytes(), abi::kMaxImageBytes);
}

u32 Image::full_level_count() const { return std::bit_width(extent[0] | extent[1] | extent[2]); }

Extent Image::level_extent(u32 level) const {
  return {std::max(extent[0] >> level, 1U), std::max(extent[1] >> level, 1U), std::max(extent[2] >> level, 1U)};
}

Extent Image::level_blocks(u32 level) const {
  const auto [width, height, depth] = level_extent(level);
  return {(width - 1) / format->block[0] + 1, (height - 1) / format->block[1] + 1, depth};
}

u64 Image::level_offset(u32 level) const {
  u64 texels = 0;
  for (u32 before = 0; before < level; ++before) {
    const Extent size = level_blocks(before);
    texels += row_pitch(before) * (size[1] + (margin == abi::Margin::Repeating ? 1 : 0)) * size[2];
  }
  return texels;
}

u64 Image::bytes() const {
  return (layer_pitch() * layers + (margin == abi::Margin::Readable ? row_pitch(levels - 1) + 1 : 0)) * format->bytes;
}

void Image::repeat_into_margin(u32 level, u32 layer, const Extent& first, const Extent& count) const {
  const Surface rows = surface(level, layer, 1);
  for (u32 y = first[1]; first[0] == 0 && y < std::min(first[1] + count[1], rows.height); ++y)
    std::memcpy(rows.texel(rows.width, y, 0), rows.texel(0, y, 0), format->bytes);
  if (first[1] == 0) std::memcpy(rows.texel(0, rows.height, 0), rows.data, size_t{rows.width + 1} * format->bytes);
}

u64 Image::offset_of(u32 level, u32 layer, const Extent& at) const {
  const u64 row = u64{at[2]} * level_blocks(level)[1] + at[1];
  return (layer * layer_pitch() + level_offset(level) + row * row_pitch(level) + at[0]) * format->bytes;
}

Surface Image::surface(u32 level, u32 first_layer, u32 layer_count, u32 samples) const {
  const Extent size = level_blocks(level);
  const u64 row = row_pitch(level) * format->bytes, slice = row * size[1];
  const u64 layer = extent[2] > samples ? slice : layer_pitch() * format->bytes;
  return {texel(level, 0) + first_layer * layer, format, size[0], size[1], layer_count, samples, row, slice, layer};
}

abi::ImageView Image::view(u32 first_level, u32 level_count, u32 first_layer, u32 layer_count) const {
  abi::ImageView view{.data = texel(first_level, first_layer),
                      .extent = level_blocks(first_level),
                      .levels = level_count,
                      .layers = layer_count,
                      .layer_pitch = static_cast<u32>(layer_pitch()),
                      .row_padding = row_padding,
                      .last_level = static_cast<float>(level_count - 1),
                      .texel = texel_layout(*format, kNoSwizzle, margin)};
  view.texel.texel_class.is_long_row = extent[0] > abi::kMaxImageExtent;
  for (u32 i = 0, offset = 0; i < level_count; ++i) {
    const Extent size = level_blocks(first_level + i);
    abi::ViewLevel shape{size[0] + row_padding, (size[0] + row_padding) * size[1]};
    shape.offset = offset;
    for (u32 axis = 0; axis < 3; ++axis) {
      shape.last[axis] = size[axis] - 1;
      shape.extent[axis] = static_cast<float>(size[axis]);
    }
    std::fill(view.level_offsets.begin() + i, view.level_offsets.end(), offset);
    std::fill(view.level_shapes.begin() + i, view.level_shapes.end(), shape);
    offset += shape.slice_pitch * size[2] + (margin == abi::Margin::Repeating ? shape.row_pitch : 0);
  }
  return view;
}

abi::ImageView Image::slice_view(u32 level, u32 first_slice, u32 slice_count) const {
  const auto [width, height, depth] = level_extent(level);
  return Image{format, {width, height, 1}, 1, depth, texel(level, 0), row_padding}.view(0, 1, first_slice, slice_count);
}

}  // namespace weft::image

constinit const weft::abi::ImageView weft::abi::kNullImage{.data = image::kNullTexel.data()};
constinit const weft::abi::Sampler weft::abi::kDefaultSampler;

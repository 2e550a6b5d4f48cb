#include "ir/image.h"

#include <algorithm>
#include <bit>

#include "ir/fail.h"

namespace weft::ir {
namespace {

// Filtering takes a level to have at least one texel, so the null image has one.
constexpr std::array<std::byte, 4> kNullTexel{};

constexpr std::array<float, 256> kUnormTable = [] {
  std::array<float, 256> table{};
  for (u32 code = 0; code < table.size(); ++code) table[code] = static_cast<float>(code) / 255;
  return table;
}();

constexpr u32 border_bit(abi::Border border) { return 1 << static_cast<u32>(border); }

abi::Channel channel_of(const Format& format, Swizzle swizzle) {
  abi::Channel channel{.table = kUnormTable.data()};
  const Field field = swizzle <= Swizzle::A ? format.fields[static_cast<u32>(swizzle)] : Field();
  if (field.bits == 0) {
    if (swizzle == Swizzle::A || swizzle == Swizzle::One)
      channel.constant = format.is_integer() ? 1 : std::bit_cast<u32>(1.0F);
    return channel;
  }
  channel.word = field.offset / 32 * 4;
  channel.shift = field.offset % 32;
  channel.mask = field.mask();
  channel.borders = border_bit(abi::Border::OpaqueWhite);
  if (swizzle == Swizzle::A) channel.borders |= border_bit(abi::Border::OpaqueBlack);
  if (format.encoding == Encoding::Snorm || format.encoding == Encoding::Sint) channel.sign = field.sign();
  if (format.encoding == Encoding::Unorm) channel.divisor = static_cast<float>(field.mask());
  if (format.encoding == Encoding::Snorm) channel.divisor = static_cast<float>(field.sign() - 1);
  if (format.encoding == Encoding::Ufloat) channel.half_shift = 15 - field.bits;
  if (format.encoding == Encoding::Srgb && swizzle != Swizzle::A) channel.table = srgb_table().data();
  return channel;
}

}  // namespace

abi::TexelLayout texel_layout(const Format& format, const Swizzles& swizzles) {
  abi::TexelLayout layout{.bytes = format.bytes, .encoding = format.encoding};
  for (u32 i = 0; i < 4; ++i) layout.channels[i] = channel_of(format, swizzles[i]);
  if (swizzles == kNoSwizzle && format.qualifier == "rgba8") layout.quick = abi::QuickLayout::Rgba8;
  if (swizzles == kNoSwizzle && format.qualifier == "rgba32f") layout.quick = abi::QuickLayout::Rgba32f;
  return layout;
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

u64 Image::level_offset(u32 level) const {
  u64 texels = 0;
  for (u32 before = 0; before < level; ++before) {
    const Extent size = level_extent(before);
    texels += u64{size[0]} * size[1] * size[2];
  }
  return texels;
}

u64 Image::offset_of(u32 level, u32 layer, const Extent& at) const {
  const Extent size = level_extent(level);
  return (layer * layer_pitch() + level_offset(level) + (u64{at[2]} * size[1] + at[1]) * size[0] + at[0]) *
         format->bytes;
}

abi::ImageView Image::view(u32 first_level, u32 level_count, u32 first_layer, u32 layer_count) const {
  abi::ImageView view{.data = texel(first_level, first_layer),
                      .extent = level_extent(first_level),
                      .levels = level_count,
                      .layers = layer_count,
                      .layer_pitch = static_cast<u32>(layer_pitch()),
                      .texel = texel_layout(*format)};
  for (u32 level = 0; level < level_count; ++level)
    view.level_offsets[level] = level_offset(first_level + level) - level_offset(first_level);
  return view;
}

}  // namespace weft::ir

constinit const weft::abi::ImageView weft::abi::kNullImage{.data = ir::kNullTexel.data()};
constinit const weft::abi::Sampler weft::abi::kDefaultSampler;

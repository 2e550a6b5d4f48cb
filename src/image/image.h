// How images lie in memory, and the descriptors through which kernels reach them.
//
// A kernel seldom knows a view's format or a sampler's modes when it is compiled. It samples through a routine that is
// chosen by them when it runs (docs/sampling.md), and reaches storage images by code that works from Channel's numbers.
#pragma once

#include "image/surface.h"
#include "ir/abi.h"

namespace weft::abi {

inline constexpr u32 kMaxImageExtent = 1 << 14;
inline constexpr u32 kMaxImageLevels = 15;
inline constexpr u64 kMaxImageBytes = u64{1} << 31;  ///< So that an offset fits a signed word.
inline constexpr float kMaxLodBias = 16;

/// Where one of the four components that a shader sees comes from, with the view's swizzle applied.
struct Channel {
  u32 word = 0;  ///< The byte offset of its word in the texel.
  u32 shift = 0;
  u32 mask = 0;        ///< Zero for a constant.
  u32 sign = 0;        ///< Its sign bit, in a signed integer or normalised format.
  u32 half_shift = 0;  ///< Moves a small float's bits to where a half has them.
  float divisor = 1;
  u32 constant = 0;              ///< The bits of a constant.
  const float* table = nullptr;  ///< The value of each code, in an sRGB format.
};

/// Layouts that are common enough to have code of their own.
enum class QuickLayout : u32 { None, Rgba8, Rgba32f };

/// What a filter finds one texel past the right and the bottom of each level. With a margin it need not look for edges.
enum class Margin : u8 {
  None,
  Readable,   ///< Any bits, which serve a tap that has no weight.
  Repeating,  ///< Copies of the first column and row.
};

/// A format, a swizzle and a margin, in few enough bits to look a routine up by.
struct TexelClass {
  static constexpr u8 kNull = 0xff;
  u8 format = kNull;  ///< Its place in image::all_formats().
  Margin margin = Margin::None;
  u16 swizzles : 15 = 0;    ///< Four bits for each channel.
  u16 is_long_row : 1 = 0;  ///< Wider than kMaxImageExtent.
};

struct TexelLayout {
  u32 bytes = 4;
  image::Encoding encoding = image::Encoding::Unorm;
  QuickLayout quick = QuickLayout::None;
  TexelClass texel_class;
  std::array<Channel, 4> channels;
};

/// What a filter needs of one level, ready to be used as it is loaded.
struct ViewLevel {
  u32 row_pitch = 0;  ///< In texels, as the other pitches are.
  u32 slice_pitch = 0;
  std::array<u32, 3> last{};  ///< Its extent, less 1.
  std::array<float, 3> extent{};
  u32 offset = 0;  ///< As in ImageView::level_offsets.
};

/// Texel (x, y, z) of a level is number
/// layer * layer_pitch + level_offsets[level] + (z * height + y) * (width + row_padding) + x.
struct ImageView {
  const std::byte* data = nullptr;
  std::array<u32, 3> extent{};  ///< Samples count as depth.
  u32 levels = 0;
  u32 layers = 0;  ///< Six for each cube.
  u32 layer_pitch = 0;
  u32 row_padding = 0;
  float last_level = 0;
  TexelLayout texel;
  // In these two the last level is repeated to the end.
  std::array<u32, kMaxImageLevels + 1> level_offsets{};
  std::array<ViewLevel, kMaxImageLevels + 1> level_shapes{};
};

// These have Vulkan's numbers.
enum class Filter : u8 { Nearest, Linear };
enum class Wrap : u8 { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge };
enum class Compare : u8 { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always };
enum class Reduction : u8 { Average, Min, Max };

enum class Border : u8 { TransparentBlack, OpaqueBlack, OpaqueWhite, Custom };

inline constexpr u32 kMaxAnisotropy = 16;

struct Sampler {
  // Its modes, which are compiled into a routine.
  Filter magnify = Filter::Nearest;
  Filter minify = Filter::Nearest;
  Filter mipmap = Filter::Nearest;
  std::array<Wrap, 3> wrap{};
  Border border = Border::TransparentBlack;
  Compare compare = Compare::Never;
  Reduction reduction = Reduction::Average;
  bool is_unnormalized = false;
  bool is_seamless = true;  ///< Otherwise each face of a cube wraps on its own.
  u8 anisotropy = 1;        ///< The most probes along a footprint.

  // Its numbers, which the routine reads.
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
  image::Texel border_color{};  ///< For Border::Custom.
};

}  // namespace weft::abi

namespace weft::image {

using Extent = std::array<u32, 3>;

enum class Swizzle : u8 { R, G, B, A, Zero, One };
using Swizzles = std::array<Swizzle, 4>;
inline constexpr Swizzles kNoSwizzle{Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A};

abi::TexelLayout texel_layout(const Format& format, const Swizzles& swizzles = kNoSwizzle,
                              abi::Margin margin = abi::Margin::None);
Swizzles swizzles_of(abi::TexelClass texel_class);

/// Rows of texels: layer after layer, and within a layer level after level. In a compressed format each block stands
/// as one texel in all places, offsets and pitches, though not in extents.
struct Image {
  const Format* format = nullptr;
  Extent extent{1, 1, 1};  ///< Samples count as depth.
  u32 levels = 1;
  u32 layers = 1;
  std::byte* data = nullptr;               ///< Not owned.
  u32 row_padding = 0;                     ///< Unused texels after each row of each level.
  abi::Margin margin = abi::Margin::None;  ///< Only for an image of depth 1. One that repeats needs some `row_padding`.

  /// Refuses a shape that is empty or past the limits. A single row may be longer, as a texel buffer is.
  void check_limits() const;
  /// How many levels it takes to come down to one texel.
  u32 full_level_count() const;
  Extent level_extent(u32 level) const;
  /// The same in blocks.
  Extent level_blocks(u32 level) const;
  u64 row_pitch(u32 level) const { return level_blocks(level)[0] + row_padding; }
  /// The texels in a layer before `level`.
  u64 level_offset(u32 level) const;
  u64 layer_pitch() const { return level_offset(levels); }
  u64 bytes() const;
  /// The bytes before a texel.
  u64 offset_of(u32 level, u32 layer, const Extent& at = {}) const;
  std::byte* texel(u32 level, u32 layer, const Extent& at = {}) const { return data + offset_of(level, layer, at); }

  /// Brings a repeating margin up to date, after a write to a box of one level's texels.
  void repeat_into_margin(u32 level, u32 layer, const Extent& first, const Extent& count) const;

  /// One level. A volume's slices stand as its layers.
  Surface surface(u32 level, u32 first_layer, u32 layer_count, u32 samples = 1) const;

  /// Of some levels and layers, read in the image's own format. Compressed blocks stand as texels.
  abi::ImageView view(u32 first_level, u32 level_count, u32 first_layer, u32 layer_count) const;
  /// Of some slices of a volume, which stand as layers.
  abi::ImageView slice_view(u32 level, u32 first_slice, u32 slice_count) const;
  abi::ImageView view() const { return view(0, levels, 0, layers); }
};

}  // namespace weft::image

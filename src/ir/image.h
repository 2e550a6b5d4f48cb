// How images lie in memory, and the descriptors through which kernels reach them.
//
// A kernel seldom knows a view's format or a sampler's state when it is compiled. So the host turns both
// into numbers that one short piece of code can work from.
#pragma once

#include "ir/abi.h"
#include "ir/format.h"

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
  u32 borders = 0;               ///< Has bit b set if it is 1 in Border b.
  const float* table = nullptr;  ///< The value of each code, in an sRGB format.
};

/// Layouts that are common enough to have code of their own.
enum class QuickLayout : u32 { None, Rgba8, Rgba32f };

struct TexelLayout {
  u32 bytes = 4;
  ir::Encoding encoding = ir::Encoding::Unorm;
  QuickLayout quick = QuickLayout::None;
  std::array<Channel, 4> channels;
};

/// Texel (x, y, z) of a level is number layer * layer_pitch + level_offsets[level] + (z * height + y) * width + x.
struct ImageView {
  const std::byte* data = nullptr;
  std::array<u32, 3> extent{};  ///< Samples count as depth.
  u32 levels = 0;
  u32 layers = 0;  ///< Six for each cube.
  u32 layer_pitch = 0;
  std::array<u32, kMaxImageLevels> level_offsets{};
  TexelLayout texel;
};

// These have Vulkan's numbers.
enum class Filter : u32 { Nearest, Linear };
enum class Wrap : u32 { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge };
enum class Compare : u32 { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always };

enum class Border : u32 { TransparentBlack, OpaqueBlack, OpaqueWhite };

struct Sampler {
  Filter magnify = Filter::Nearest;
  Filter minify = Filter::Nearest;
  Filter mipmap = Filter::Nearest;
  std::array<Wrap, 3> wrap{};
  Border border = Border::TransparentBlack;
  Compare compare = Compare::Never;
  u32 is_unnormalized = 0;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
};

}  // namespace weft::abi

namespace weft::ir {

using Extent = std::array<u32, 3>;

enum class Swizzle : u8 { R, G, B, A, Zero, One };
using Swizzles = std::array<Swizzle, 4>;
inline constexpr Swizzles kNoSwizzle{Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A};

abi::TexelLayout texel_layout(const Format& format, const Swizzles& swizzles = kNoSwizzle);

/// Texels with no gaps: layer after layer, and within a layer level after level.
struct Image {
  const Format* format = nullptr;
  Extent extent{1, 1, 1};  ///< Samples count as depth.
  u32 levels = 1;
  u32 layers = 1;
  std::byte* data = nullptr;  ///< Not owned.

  /// Refuses a shape that is empty or past the limits. A single row may be longer, as a texel buffer is.
  void check_limits() const;
  /// How many levels it takes to come down to one texel.
  u32 full_level_count() const;
  Extent level_extent(u32 level) const;
  /// The texels in a layer before `level`.
  u64 level_offset(u32 level) const;
  u64 layer_pitch() const { return level_offset(levels); }
  u64 bytes() const { return layer_pitch() * layers * format->bytes; }
  /// The bytes before a texel.
  u64 offset_of(u32 level, u32 layer, const Extent& at = {}) const;
  std::byte* texel(u32 level, u32 layer, const Extent& at = {}) const { return data + offset_of(level, layer, at); }

  /// Of some levels and layers, read in the image's own format.
  abi::ImageView view(u32 first_level, u32 level_count, u32 first_layer, u32 layer_count) const;
  abi::ImageView view() const { return view(0, levels, 0, layers); }
};

}  // namespace weft::ir

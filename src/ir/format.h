// The formats that texels can have, and the host's way to read and write one texel.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/id.h"

namespace weft::ir {

/// What a component's bits mean.
enum class Encoding : u32 { Unorm, Snorm, Uint, Sint, Srgb, Float32, SharedExponent, Float16, Ufloat };

/// A component's bits within a little-endian texel. A component that the format lacks has none.
struct Field {
  u8 offset = 0;
  u8 bits = 0;

  constexpr u32 mask() const { return static_cast<u32>((u64{1} << bits) - 1); }
  constexpr u32 sign() const { return mask() ^ mask() >> 1; }
};

struct Format {
  enum class Aspect : u8 { Color, Depth, Stencil };

  std::string_view name;       ///< Vulkan's, in lower case.
  std::string_view qualifier;  ///< GLSL's, if it has one.
  u32 vulkan = 0;              ///< Its VkFormat.
  u8 spirv = 0;                ///< Its SPIR-V image format, if it has one.
  u8 bytes = 0;                ///< A power of two.
  Aspect aspect = Aspect::Color;
  Encoding encoding = Encoding::Unorm;
  std::array<Field, 4> fields;  ///< Red (or depth, or stencil), green, blue and alpha.

  bool is_integer() const { return encoding == Encoding::Uint || encoding == Encoding::Sint; }
  /// Whether shaders can write it.
  bool is_storable() const {
    return aspect == Aspect::Color && encoding != Encoding::Srgb && encoding != Encoding::SharedExponent;
  }
  u32 component_count() const;
};

std::span<const Format> formats();
/// Each of these gives null where the table has no such format.
const Format* find_vulkan_format(u32 number);
const Format* find_spirv_format(u32 number);
/// With components of one size in the order RGBA. Three take the room of four.
const Format* find_plain_format(u32 components, u32 bits, Encoding encoding);
/// By its name or its qualifier.
const Format* find_format(std::string_view name);

/// Red, green, blue and alpha: integers for an integer format, and otherwise the bits of floats.
using Texel = std::array<u32, 4>;

/// Components that the format lacks read as (0, 0, 0, 1).
Texel decode_texel(const Format& format, const std::byte* bytes);
/// Gives each component the nearest value that the format has.
void encode_texel(const Format& format, const Texel& texel, std::byte* bytes);

/// The linear value of each 8-bit sRGB code.
const std::array<float, 256>& srgb_table();

}  // namespace weft::ir

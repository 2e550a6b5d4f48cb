// The formats that texels can have, and the host's way to read and write one texel.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/id.h"

namespace weft::image {

/// What a component's bits mean. A scaled one is an integer that is read as a float.
enum class Encoding : u32 {
  Unorm,
  Snorm,
  Uint,
  Sint,
  Srgb,
  Uscaled,
  Sscaled,
  Float32,
  SharedExponent,
  Float16,
  Ufloat
};

/// How a block of texels is packed.
enum class Compression : u8 {
  None,
  Bc1,
  Bc1Alpha,
  Bc2,
  Bc3,
  Bc4,
  Bc5,
  Bc6,
  Bc6Signed,
  Bc7,
  Etc2,
  Etc2Punchthrough,
  Etc2Alpha,
  EacRed,
  EacRedGreen,
  Astc,
};

/// A component's bits within a little-endian texel. A component that the format lacks has none.
struct Field {
  u8 offset = 0;
  u8 bits = 0;

  constexpr u32 mask() const { return static_cast<u32>((u64{1} << bits) - 1); }
  constexpr u32 sign() const { return mask() ^ mask() >> 1; }
  bool operator==(const Field&) const = default;
};

struct Format {
  enum class Aspect : u8 { Color, Depth, Stencil };

  std::string_view name;          ///< Vulkan's, in lower case.
  std::string_view qualifier;     ///< GLSL's, if it has one.
  u32 vulkan = 0;                 ///< Its VkFormat.
  u8 spirv = 0;                   ///< Its SPIR-V image format, if it has one.
  u8 bytes = 0;                   ///< Of a texel or a block. A power of two, unless the format is for buffers only.
  Aspect aspect = Aspect::Color;  ///< Depth where it has stencil too.
  Encoding encoding = Encoding::Unorm;
  std::array<Field, 4> fields;  ///< Red (or depth, or stencil), green, blue and alpha.
  Compression compression = Compression::None;
  std::array<u8, 2> block{1, 1};  ///< Its width and height in texels.
  bool is_for_buffers = false;    ///< No image has it: it is scaled, or has three components of whole bytes.
  bool is_depth_stencil = false;  ///< Its images have a plane for each, and it has no texels of its own.

  bool is_compressed() const { return compression != Compression::None; }
  bool is_plain() const { return !is_compressed() && !is_for_buffers && !is_depth_stencil; }
  /// The format of the plane that holds `wanted`, or null where it has no such aspect.
  const Format* plane(Aspect wanted) const;
  /// The plain format that a compressed one is decoded to.
  const Format& decoded() const;

  bool is_integer() const { return encoding == Encoding::Uint || encoding == Encoding::Sint; }
  /// Whether shaders can write it.
  bool is_storable() const { return is_color_target() && encoding != Encoding::Srgb; }
  bool is_color_target() const { return is_plain() && aspect == Aspect::Color && encoding != Encoding::SharedExponent; }
  /// Whether a vertex attribute can have it. Its fields then lie within its `bytes`, and none crosses a word.
  bool is_for_vertices() const { return is_for_buffers || (is_storable() && fields[0].bits != 0); }
  u32 component_count() const;
};

/// The plain formats: those that an image holds texel by texel, in one plane.
std::span<const Format> formats();
std::span<const Format> all_formats();
/// Each of these gives null where the table has no such format. Only the first finds those that are not plain.
const Format* find_vulkan_format(u32 number);
const Format* find_spirv_format(u32 number);
/// With components of one size in the order RGBA. Three take the room of four.
const Format* find_plain_format(u32 components, u32 bits, Encoding encoding);
/// By its name or its qualifier.
const Format* find_format(std::string_view name);

/// Red, green, blue and alpha: integers for an integer format, and otherwise the bits of floats.
using Texel = std::array<u32, 4>;

/// For a plain format or a buffer's. Components that the format lacks read as (0, 0, 0, 1).
Texel decode_texel(const Format& format, const std::byte* bytes);
/// Gives each component the nearest value that the format has.
void encode_texel(const Format& format, const Texel& texel, std::byte* bytes);
/// The texel that an image is cleared to: as encode_texel() gives, except that integers lose their high bits.
void encode_clear_value(const Format& format, const Texel& value, std::byte* bytes);

/// The linear value of each 8-bit sRGB code.
const std::array<float, 256>& srgb_table();
/// Likewise for unsigned normalised codes.
const std::array<float, 256>& unorm_table();

}  // namespace weft::image

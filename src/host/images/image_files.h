// Images to and from PNG and .npy files.
#pragma once

#include "image/host_image.h"
#include "ir/module.h"

namespace weft::host {

/// How a shader's image type maps onto a file's axes: its own, and then its layers.
struct ImageKind {
  /// `type` is an Image.
  explicit ImageKind(const ir::DataType& type);
  /// A flat image of colours.
  ImageKind() = default;

  /// Takes a size for each axis, x first, and then for the layers.
  image::Image shape(const image::Format& format, std::span<const u64> sizes) const;
  /// RGBA of 32 bits each.
  const image::Format& widest_format() const { return *find_plain_format(4, 32, encoding); }

  u32 axes = 2;
  bool has_layers = false;
  bool is_cube = false;
  image::Encoding encoding = image::Encoding::Float32;  ///< Or Uint or Sint.
};

/// A PNG or .npy file's contents, in the format that is nearest to the file's.
image::HostImage decode_image(std::string_view bytes, const std::string& path, const ImageKind& kind);

/// Refuses a name that says neither PNG nor .npy.
void check_image_name(const std::string& path);
/// The contents of the file `path`. `image` has one level. In a PNG its slices and layers lie one below another.
std::string encode_image(const std::string& path, const image::HostImage& image, const ImageKind& kind);

/// Turns over each slice and layer. `image` has one level.
void flip_rows(const image::HostImage& image);

}  // namespace weft::host

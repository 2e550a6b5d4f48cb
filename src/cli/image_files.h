// Images to and from PNG and .npy files.
#pragma once

#include "ir/module.h"
#include "runtime/host_image.h"

namespace weft::cli {

/// How a shader's image type maps onto a file's axes: its own, and then its layers.
struct ImageKind {
  /// `type` is an Image.
  explicit ImageKind(const ir::DataType& type);
  /// A flat image of colours.
  ImageKind() = default;

  /// Takes a size for each axis, x first, and then for the layers.
  ir::Image shape(const ir::Format& format, std::span<const u64> sizes) const;
  /// RGBA of 32 bits each.
  const ir::Format& widest_format() const { return *find_plain_format(4, 32, encoding); }

  u32 axes = 2;
  bool has_layers = false;
  bool is_cube = false;
  ir::Encoding encoding = ir::Encoding::Float32;  ///< Or Uint or Sint.
};

/// In the format that is nearest to the file's.
runtime::HostImage read_image(const std::string& path, const ImageKind& kind);

/// Fails now if write_image() is sure to fail later.
void check_image_path(const std::string& path);
/// `image` has one level. In a PNG its slices and layers lie one below another.
void write_image(const std::string& path, const runtime::HostImage& image, const ImageKind& kind);

/// Turns over each slice and layer. `image` has one level.
void flip_rows(const runtime::HostImage& image);

}  // namespace weft::cli

#include "host/images/image_files.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.h"
#include "glsl/files.h"
#include "host/data/npy.h"
#include "image/png/png.h"

namespace weft::host {
namespace {

using image::Encoding;

ScalarType scalar_of(Encoding encoding, u32 bits) {
  const bool is_float = encoding == Encoding::Float16 || encoding == Encoding::Float32;
  return {is_float ? ir::float_type(bits) : ir::int_type(bits), encoding == Encoding::Sint};
}

image::HostImage image_from_png(image::HostImage flat, const ImageKind& kind, const std::string& path) {
  const u32 width = flat.extent[0], height = flat.extent[1], rank = kind.axes + kind.has_layers;
  if (rank == 1 && height != 1) fail_invalid("{} has {} rows, but the shader's image has one", path, height);
  if (rank > 2 && height % width != 0)
    fail_invalid("{} is {} x {}, but slices or layers must be squares, one below another", path, width, height);
  const std::array<u64, 4> sizes{width, rank > 2 ? width : height, rank > 2 ? height / width : 1, 1};
  const bool is_color = kind.encoding == Encoding::Float32;
  image::Image shape = kind.shape(
      *find_plain_format(4, flat.format->fields[0].bits, is_color ? Encoding::Unorm : Encoding::Uint), sizes);
  shape.data = flat.data;
  static_cast<image::Image&>(flat) = shape;
  return kind.encoding == Encoding::Sint ? flat.converted(kind.widest_format()) : std::move(flat);
}

// Bytes and 16-bit words are colours from 0 to 1, as image libraries have them.
const image::Format& format_for_npy(const NpyArray& array, u32 components, const ImageKind& kind) {
  const ScalarType stored = array.item[0].type;
  const u32 bits = ir::bit_width(stored.type);
  const bool is_unsigned = is_int(stored.type) && !stored.is_signed && !array.is_boolean;
  const bool is_unorm = kind.encoding == Encoding::Float32 && is_unsigned && bits <= 16;
  return *find_plain_format(components, is_unorm ? bits : 32, is_unorm ? Encoding::Unorm : kind.encoding);
}

image::HostImage image_from_npy(const NpyArray& array, const ImageKind& kind, const std::string& path) {
  const size_t rank = kind.axes + kind.has_layers;
  const u64 components = array.shape.size() == rank + 1 ? array.shape.back() : array.shape.size() == rank ? 1 : 0;
  if (components < 1 || components > 4)
    fail_invalid("{} has the shape {}, but the shader's image takes {} {}, and one more if it has 2 to 4 components",
                 path, npy_shape(array.shape), rank, rank == 1 ? "axis" : "axes");
  if (array.item.size() != 1 || array.item[0].count != 1) fail_invalid("{}: an image takes plain numbers", path);
  const std::vector<u64> sizes(array.shape.rend() - rank, array.shape.rend());
  const image::Format& format = format_for_npy(array, components, kind);
  image::HostImage image(kind.shape(format, sizes));

  const u32 bytes = format.fields[0].bits / 8;
  const ScalarType wanted = scalar_of(format.encoding, 8 * bytes);
  const u32 one = format.is_integer() ? 1 : std::bit_cast<u32>(1.0F);
  NpyArray::Cursor cursor(array);
  for (std::byte* texel = image.data; texel != image.data + image.bytes(); texel += format.bytes) {
    if (components == 3) encode_texel(format, {0, 0, 0, one}, texel);
    for (u32 i = 0; i < components; ++i) {
      const auto [bits, type] = cursor.next();
      const std::optional<u64> value = convert_scalar(bits, type, wanted);
      if (!value)
        fail_invalid("{} holds {}, which is not a value of {}", path, format_scalar(bits, type), name_of(wanted));
      std::memcpy(texel + i * bytes, &*value, bytes);
    }
  }
  return image;
}

std::string image_as_npy(const image::HostImage& image, const ImageKind& kind) {
  const image::Format& format = *image.format;
  const u32 components = format.component_count();
  const image::Format* plain = find_plain_format(components, format.fields[0].bits, format.encoding);
  if (plain == nullptr || format.encoding == Encoding::Snorm || format.fields[0].bits < 8)
    plain = find_plain_format(components, 32, kind.encoding);

  std::vector<u64> shape(image.extent.rend() - kind.axes, image.extent.rend());
  if (kind.has_layers) shape.insert(shape.begin(), image.layers);
  if (components > 1) shape.push_back(plain->component_count());
  const image::HostImage stored = image.converted(*plain);
  return npy_header(npy_dtype(scalar_of(plain->encoding, plain->fields[0].bits)), shape)
      .append(reinterpret_cast<const char*>(stored.data), stored.bytes());
}

}  // namespace

ImageKind::ImageKind(const ir::DataType& type)
    : has_layers(type.image.is_arrayed != 0 || type.image.dim == ir::Dim::Cube),
      is_cube(type.image.dim == ir::Dim::Cube) {
  if (type.image.dim == ir::Dim::D1 || type.image.dim == ir::Dim::Buffer) axes = 1;
  if (type.image.dim == ir::Dim::D3 || type.is_multisampled) axes = 3;
  if (is_int(type.image.texel)) encoding = type.image.is_signed != 0 ? Encoding::Sint : Encoding::Uint;
}

image::Image ImageKind::shape(const image::Format& format, std::span<const u64> sizes) const {
  const auto size = [&](u32 axis) { return static_cast<u32>(std::min<u64>(sizes[axis], ~0U)); };
  image::Image image{.format = &format, .layers = has_layers ? size(axes) : 1};
  for (u32 axis = 0; axis < axes; ++axis) image.extent[axis] = size(axis);
  if (is_cube && (image.extent[0] != image.extent[1] || image.layers % 6 != 0))
    fail_invalid("a cube takes six square faces, not {} of {} x {}", image.layers, image.extent[0], image.extent[1]);
  return image;
}

image::HostImage decode_image(std::string_view bytes, const std::string& path, const ImageKind& kind) {
  if (has_npy_magic(bytes)) return image_from_npy(parse_npy(bytes, path), kind, path);
  if (!bytes.starts_with("\x89PNG"))
    fail_invalid("{} is {}: an image must be PNG or .npy", path,
                 bytes.starts_with("\xff\xd8") ? "a JPEG file" : "of an unknown kind");
  return image_from_png(image::decode_png(bytes, path), kind, path);
}

void check_image_name(const std::string& path) {
  if (!glsl::has_extension(path, ".png") && !glsl::has_extension(path, ".npy"))
    fail_invalid("{}: an image is written to a file named *.png or *.npy", path);
}

std::string encode_image(const std::string& path, const image::HostImage& image, const ImageKind& kind) {
  if (glsl::has_extension(path, ".npy")) return image_as_npy(image, kind);
  const u32 rows = image.extent[1] * image.extent[2] * image.layers;
  return image::encode_png({.format = image.format, .extent = {image.extent[0], rows, 1}, .data = image.data});
}

void flip_rows(const image::HostImage& image) {
  const u32 height = image.extent[1];
  const u64 row_bytes = u64{image.extent[0]} * image.format->bytes;
  for (std::byte* slice = image.data; slice != image.data + image.bytes(); slice += height * row_bytes) {
    const auto row = [&](u32 y) { return slice + y * row_bytes; };
    for (u32 y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
  }
}

}  // namespace weft::host

#include "image/png/png.h"

#include <spng.h>

#include <algorithm>

#include "base/fail.h"

namespace weft::image {
namespace {

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

PngContext make_png_context(int flags) {
  PngContext context(spng_ctx_new(flags), spng_ctx_free);
  if (!context) throw std::bad_alloc();
  return context;
}

/// The format in which a file holds an image of `format`.
const Format& png_format_for(const Format& format) {
  const bool is_fixed = format.is_integer() || format.encoding == Encoding::Unorm;
  const Encoding encoding = format.is_integer() ? Encoding::Uint : Encoding::Unorm;
  return *find_plain_format(format.component_count() == 1 ? 1 : 4, is_fixed && format.fields[0].bits > 8 ? 16 : 8,
                            format.encoding == Encoding::Srgb ? format.encoding : encoding);
}

/// The rows of the file.
std::vector<std::byte> png_pixels(const Image& image, const Format& stored) {
  const Format& format = *image.format;
  std::vector<std::byte> pixels(u64{image.extent[0]} * image.extent[1] * stored.bytes);
  if (&format == &stored) return {image.data, image.data + pixels.size()};
  for (size_t i = 0; i < pixels.size() / stored.bytes; ++i) {
    Texel texel = decode_texel(format, image.data + i * format.bytes);
    if (format.encoding == Encoding::Sint)
      for (u32& component : texel) component = std::max(static_cast<i32>(component), 0);
    if (format.is_integer() && format.fields[3].bits == 0) texel[3] = ~0U;
    encode_texel(stored, texel, &pixels[i * stored.bytes]);
  }
  return pixels;
}

}  // namespace

HostImage decode_png(std::string_view bytes, const std::string& path) {
  const auto check = [&](int error) {
    if (error != 0) fail_invalid("{}: not a valid PNG file: {}", path, spng_strerror(error));
  };
  const PngContext context = make_png_context(0);
  check(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  check(spng_get_ihdr(context.get(), &header));
  const bool is_deep = header.bit_depth == 16;
  HostImage image({.format = find_format(is_deep ? "rgba16" : "rgba8"), .extent = {header.width, header.height, 1}});
  check(spng_decode_image(context.get(), image.data, image.bytes(), is_deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8,
                          SPNG_DECODE_TRNS));
  return image;
}

std::string encode_png(const Image& image) {
  const auto check = [](int error) {
    if (error != 0) fail_internal("cannot encode a PNG file: {}", spng_strerror(error));
  };
  const Format& stored = png_format_for(*image.format);
  const std::vector<std::byte> pixels = png_pixels(image, stored);
  spng_ihdr header{.width = image.extent[0],
                   .height = image.extent[1],
                   .bit_depth = stored.fields[0].bits,
                   .color_type = static_cast<u8>(stored.component_count() == 1 ? SPNG_COLOR_TYPE_GRAYSCALE
                                                                               : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA)};
  const PngContext context = make_png_context(SPNG_CTX_ENCODER);
  check(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(context.get(), &header));
  check(spng_encode_image(context.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  size_t size = 0;
  int error = 0;
  const std::unique_ptr<void, decltype(&std::free)> file(spng_get_png_buffer(context.get(), &size, &error), std::free);
  check(error);
  return {static_cast<const char*>(file.get()), size};
}

}  // namespace weft::image

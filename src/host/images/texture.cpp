#include "host/images/texture.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "glsl/files.h"
#include "host/data/values.h"

namespace weft::host {
namespace {

// In the order of their enumerations.
constexpr std::string_view kFilterWords[] = {"nearest", "linear"};
constexpr std::string_view kWrapWords[] = {"repeat", "mirror", "clamp", "border", "mirror-once"};
constexpr std::string_view kBorderWords[] = {"border", "border-black", "border-white"};
constexpr std::string_view kCompareWords[] = {"never",   "less",      "equal",         "less-equal",
                                              "greater", "not-equal", "greater-equal", "always"};

template <class Enum>
bool read_word(std::span<const std::string_view> words, std::string_view word, Enum& value) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found != words.end()) value = static_cast<Enum>(found - words.begin());
  return found != words.end();
}

bool read_texture_option(std::string_view word, TextureSettings& settings) {
  abi::Sampler& sampler = settings.sampler;
  if (const image::Format* format = image::find_format(word == "srgb" ? "r8g8b8a8_srgb" : word)) {
    settings.format = format;
  } else if (read_word(kFilterWords, word, sampler.magnify)) {
    sampler.minify = sampler.mipmap = sampler.magnify;
  } else if (read_word(kBorderWords, word, sampler.border)) {
    sampler.wrap.fill(abi::Wrap::ClampToBorder);
  } else if (abi::Wrap wrap{}; read_word(kWrapWords, word, wrap)) {
    sampler.wrap.fill(wrap);
  } else if (word == "mipmap" || word == "no-mipmap") {
    settings.has_mipmaps = word == "mipmap";
  } else if (word == "flip" || word == "no-flip") {
    settings.is_flipped = word == "flip";
  } else if (word == "unnormalized") {
    sampler.is_unnormalized = true;
  } else {
    return read_word(kCompareWords, word, sampler.compare);
  }
  return true;
}

/// The format that the shader or the user asks for, if either does.
const image::Format* asked_format(const ir::DataType& type, const ImageKind& kind, const image::Format* given) {
  const image::Format* declared = type.is_storage ? image::find_spirv_format(type.image.format) : nullptr;
  if (given == nullptr) return declared;
  if (declared != nullptr && declared != given) fail_invalid("the shader declares the format {}", declared->qualifier);
  if (type.is_storage && !given->is_storable()) fail_invalid("a storage image cannot be {}", given->name);
  if ((given->is_integer() ? given->encoding : image::Encoding::Float32) != kind.encoding)
    fail_invalid("{} does not hold the shader's type of texel", given->name);
  return given;
}

image::HostImage blank_image(std::string_view size, const ImageKind& kind, const image::Format& format) {
  const u32 given = 1 + std::count(size.begin(), size.end(), 'x'), rank = kind.axes + kind.has_layers;
  if (given > rank) fail_invalid("{} has {} axes, but the shader's image has {}", size, given, rank);
  const std::array<u32, 3> extent = parse_extent("the size", size);
  const std::array<u64, 4> sizes{extent[0], extent[1], kind.is_cube && given < 3 ? 6 : extent[2], 1};
  return image::HostImage(kind.shape(format, sizes));
}

image::HostImage source_image(const TextureSettings& settings, const ImageKind& kind, const image::Format* format) {
  const std::string& source = settings.source;
  if (source.empty()) fail_invalid("give a file, or a size such as 640x480");
  if (source.find_first_not_of("0123456789x") == std::string::npos)
    return blank_image(source, kind, format != nullptr ? *format : kind.widest_format());
  std::error_code ignored;
  if (const size_t comma = source.rfind(',');
      comma != std::string::npos && settings.contents.empty() && !std::filesystem::exists(source, ignored))
    fail_invalid("there is no file {}, and `{}` is not an option of an image", source, source.substr(comma + 1));
  image::HostImage image = decode_image(
      settings.contents.empty() ? glsl::read_file(source, 2 * abi::kMaxImageBytes) : settings.contents, source, kind);
  if (format == nullptr || format->encoding != image::Encoding::Srgb) return image;
  // The file holds the codes, not the light that they stand for.
  image = image.converted(*image::find_format("rgba8"));
  image.format = image::find_format("r8g8b8a8_srgb");
  return image;
}

}  // namespace

void TextureSettings::read(std::string_view text) {
  const size_t comma = text.rfind(',');
  const std::string_view word = text.substr(comma + 1);
  if (TextureSettings trial; !read_texture_option(word, trial)) {
    source = text;
    return;
  }
  if (comma != std::string_view::npos) read(text.substr(0, comma));
  read_texture_option(word, *this);
}

Texture::Texture(const ir::Module& module, ir::DataTypeId id, const TextureSettings& settings) {
  using Kind = ir::DataType::Kind;
  const Kind kind = module.types[id].kind;
  if (kind != Kind::Image) sampler_ = settings.sampler;
  if (kind == Kind::Sampler) {
    if (!settings.source.empty()) fail_invalid("`{}` is not an option of a sampler", settings.source);
    return;
  }
  const ir::DataType& type = module.types[kind == Kind::Image ? id : module.types[id].element];
  kind_ = ImageKind(type);
  const image::Format* format = asked_format(type, kind_, settings.format);
  image_ = source_image(settings, kind_, format);
  source_format_ = image_->format;
  // A cube's faces have one fixed way up.
  if (settings.is_flipped && !kind_.is_cube) flip_rows(*image_);
  const u32 levels = settings.has_mipmaps && !type.is_storage && !type.is_multisampled ? image_->full_level_count() : 1;
  if (format == nullptr) format = image_->format;
  if (format != image_->format || levels > 1) image_ = image_->converted(*format, levels);
  view_ = image_->view();
}

void Texture::bind_to(abi::Descriptor& descriptor) const {
  if (image_) descriptor.image = &view_;
  if (sampler_) descriptor.sampler = &*sampler_;
}

image::Extent Texture::sizes() const {
  image::Extent sizes = view_.extent;
  if (kind_.has_layers) sizes[std::min(kind_.axes, 2U)] = view_.layers;
  return sizes;
}

std::string Texture::encode(const std::string& path) const {
  return image_->levels == 1 ? encode_image(path, *image_, kind_)
                             : encode_image(path, image_->converted(*image_->format), kind_);
}

std::string Texture::encode_like_source() const {
  return encode_image(".npy", image_->converted(*source_format_), kind_);
}

}  // namespace weft::host

// An image and its sampler, as a flag gives them: "SOURCE,OPTION,OPTION...".
#pragma once

#include <optional>

#include "host/images/image_files.h"
#include "ir/abi.h"

namespace weft::host {

struct TextureSettings {
  /// Takes options from the end of `text`, so that a path may have commas. What is left is the source.
  void read(std::string_view text);

  std::string source;    ///< A file, or a size such as "640x480".
  std::string contents;  ///< The file's bytes, where it is not to be read.
  const image::Format* format = nullptr;
  bool has_mipmaps = false;
  bool is_flipped = false;  ///< Whether the file's last row is the image's first.
  abi::Sampler sampler{.magnify = abi::Filter::Linear,
                       .minify = abi::Filter::Linear,
                       .mipmap = abi::Filter::Linear,
                       .wrap = {abi::Wrap::ClampToEdge, abi::Wrap::ClampToEdge, abi::Wrap::ClampToEdge},
                       .compare = abi::Compare::LessOrEqual};
};

/// A descriptor points into it, so it never moves.
class Texture {
 public:
  /// `type` is an Image, a Sampler or a SampledImage in `module`.
  Texture(const ir::Module& module, ir::DataTypeId id, const TextureSettings& settings);
  Texture(const Texture&) = delete;
  void operator=(const Texture&) = delete;

  void bind_to(abi::Descriptor& descriptor) const;
  /// Along each of the shader's coordinates, the layer included.
  image::Extent sizes() const;
  bool has_image() const { return image_.has_value(); }
  /// The contents of the file `path`.
  std::string encode(const std::string& path) const;
  /// A .npy file in the format of the one that it came from.
  std::string encode_like_source() const;

 private:
  ImageKind kind_;
  std::optional<image::HostImage> image_;
  const image::Format* source_format_ = nullptr;
  abi::ImageView view_;
  std::optional<abi::Sampler> sampler_;
};

inline constexpr const char* kTextureOptionsHelp =
    R"(An image's OPTIONs are a format (rgba8, r32f, ...) or srgb; linear or nearest; mipmap or no-mipmap; flip or no-flip;
clamp, repeat, mirror, mirror-once, border, border-black or border-white; unnormalized;
and for a shadow sampler a comparison (less, less-equal, ...).)";

}  // namespace weft::host

// What there is to render: one shader, or Shadertoy's tabs.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "host/dialects/webgl.h"

namespace weft::host {

inline constexpr u32 kChannelCount = 4;
inline constexpr u32 kBufferCount = 4;

struct Channel {
  std::string text;      ///< "SOURCE,OPTION...", where the source is a file, a size, or `buffer-a` to `buffer-d`.
  std::string contents;  ///< The file's bytes, where it is not to be read.
  std::string problem;   ///< Why an export's input cannot serve, where there is no text.
};

struct Toy {
  struct Pass {
    SourceText source;
    std::array<Channel, kChannelCount> channels;
  };

  /// GLSL, SPIR-V, IR text, or the JSON that Shadertoy exports, whose textures are looked for beside it.
  static Toy load(const std::string& path);
  /// `tab` is `image`, `common`, or `a` to `d`.
  void set_source(std::string_view tab, SourceText source);
  /// With no `pass`, it sets the image's, and that of each buffer's pass that has none.
  void set_channel(std::string_view pass, u32 number, const Channel& channel);

  SourceText common;
  std::array<std::optional<Pass>, kBufferCount> buffers;
  Pass image;
};

SourceText read_source(const std::string& path);

/// Which buffer `source` names, if any.
std::optional<u32> buffer_named(std::string_view source);

}  // namespace weft::host

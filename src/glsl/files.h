// Reading the files that users give. Errors name the path and the cause.
#pragma once

#include <string>
#include <string_view>

#include "base/id.h"

namespace weft::glsl {

inline constexpr u64 kMaxShaderBytes = u64{64} << 20;

/// Refuses a file of more than `most_bytes`.
std::string read_file(const std::string& path, u64 most_bytes = kMaxShaderBytes);

/// A text file's bytes, without their byte order mark. Refuses UTF-16 and what is not text.
std::string_view utf8_text(std::string_view bytes, std::string_view path);

/// `extension` is in lower case, with its dot. The path's letter case does not matter.
bool has_extension(std::string_view path, std::string_view extension);

}  // namespace weft::glsl

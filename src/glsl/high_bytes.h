// glslang 12 garbles any string with a byte past ASCII as it writes SPIR-V: the byte's sign spreads over the rest of
// its word, and may take the terminator with it. So text goes through glslang with those bytes spelled in ASCII.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/id.h"

namespace weft::glsl {

std::string hide_high_bytes(std::string_view text);
std::string restore_high_bytes(std::string_view text);
/// In each string of a module that comes from the source or its path.
std::vector<u32> restore_high_bytes(std::span<const u32> words);

}  // namespace weft::glsl

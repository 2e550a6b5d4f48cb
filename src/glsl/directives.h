// Directives that shader files have in practice, and that glslang does not know.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace weft::glsl {

/// Whether a line, outside comments, is `#pragma once`.
bool has_pragma_once(std::string_view text);

/// A file for Godot has a section for each stage, which a line such as `#[compute]` opens. Gives the text with all but
/// that of `stage` blanked, so that lines keep their numbers. Any other file stays as it is.
std::string section_for(ir::Stage stage, std::string_view text, const std::string& path);

}  // namespace weft::glsl

// Names memory and source lines as the shader's author knows them.
#pragma once

#include "interp/memory.h"

namespace weft::check {

struct Name {
  std::string path;          ///< Such as `lights[3].colour.x`.
  std::optional<i64> index;  ///< Of the array that matters most.
};

std::string name_of(const ir::Module& module, ir::VariableId id);
/// The scalar at a byte offset.
Name name_at(const interp::Plan& plan, ir::VariableId variable, u64 offset);
/// The path of an access, up to the index that left its bounds. Any index before that one is `_`.
Name name_of(const interp::Plan& plan, const interp::Action& access, const interp::Stray& stray);

std::string_view trimmed(std::string_view text);
/// Without its indentation, and empty where the module lacks the source.
std::string text_of(const ir::Module& module, const ir::SourceLine& line);

}  // namespace weft::check

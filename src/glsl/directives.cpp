#include "glsl/directives.h"

#include <algorithm>

#include "base/fail.h"

namespace weft::glsl {
namespace {

/// Calls `visit` with each line, its end included, and with the same less its comments and spaces.
template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  bool is_in_comment = false;
  std::string code;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    code.clear();
    for (size_t at = 0; at < line.size() && (is_in_comment || line.substr(at, 2) != "//"); ++at) {
      if (line.substr(at, 2) == (is_in_comment ? "*/" : "/*")) {
        is_in_comment = !is_in_comment;
        ++at;
      } else if (!is_in_comment && static_cast<unsigned char>(line[at]) > ' ') {
        code += line[at];
      }
    }
    visit(line, code);
    text.remove_prefix(line.size());
  }
}

}  // namespace

bool has_pragma_once(std::string_view text) {
  bool is_found = false;
  if (text.find("once") != std::string_view::npos)
    for_each_line(text, [&](std::string_view, const std::string& code) { is_found |= code == "#pragmaonce"; });
  return is_found;
}

std::string section_for(ir::Stage stage, std::string_view text, const std::string& path) {
  // The spelling is Godot's.
  constexpr std::string_view kHeaders[ir::kStageCount] = {
      "#[compute]", "#[vertex]", "#[tesselation_control]", "#[tesselation_evaluation]", "#[geometry]", "#[fragment]"};
  if (text.find("#[") == std::string_view::npos) return std::string(text);
  const std::string_view wanted = kHeaders[static_cast<u32>(stage)];
  std::string section;
  bool has_sections = false, has_wanted = false, is_in_wanted = false;
  for_each_line(text, [&](std::string_view line, const std::string& code) {
    const bool is_header = code.starts_with("#[") && code.ends_with(']');
    if (is_header) is_in_wanted = code == wanted;
    has_sections |= is_header;
    has_wanted |= is_in_wanted;
    // That marks where Godot puts a variant's macros, which -D gives here.
    section += is_in_wanted && !is_header && code != "#VERSION_DEFINES" ? line : "\n";
  });
  if (has_sections && !has_wanted) fail_invalid("{}: the file has Godot's sections, but none is {}", path, wanted);
  return has_sections ? section : std::string(text);
}

}  // namespace weft::glsl

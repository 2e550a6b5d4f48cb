// OpenGL's GLSL, rewritten as Vulkan's.
#pragma once

#include <map>
#include <span>
#include <string>

#include "glsl/compile.h"
#include "ir/module.h"

namespace weft::host {

/// The `#version` directive with which a text starts.
struct GlslVersion {
  /// Blanks the directive in `text`.
  static GlslVersion take_from(std::string& text);
  bool suits_vulkan() const { return is_es ? number >= 310 : number >= 140; }
  /// For this version, or else the newest, with the extensions that the rewritten text needs.
  std::string directive() const;

  u32 number = 0;  ///< 0 where there is none.
  bool is_es = false;
};

/// Preprocesses a text that has no `#version`, and gives one that has none either.
std::string preprocess_as(const GlslVersion& version, std::string_view text, const glsl::Options& options);

/// Says that what follows is the start of the file `name`.
std::string line_directive(std::string_view name);

/// In preprocessed text, gives each texture in a structure a variable of its own, so that `surface.paint` is
/// `surface_paint`.
std::string split_texture_structs(std::string_view text);

/// Compiles preprocessed text that may have uniforms outside blocks, with first values, and resources with no binding.
/// `given` has the names and paths that the user sets: any other uniform that has a first value keeps it.
std::vector<u32> compile_opengl(const GlslVersion& version, std::string_view text, glsl::Options options,
                                std::span<const std::string> given);

/// As glsl::load(), but GLSL that Vulkan's rules refuse is taken as OpenGL's.
std::vector<u32> load_any_dialect(const std::string& path, glsl::Options options, std::span<const std::string> given);

/// Whether `path` is an ordinary file of text.
bool is_glsl_file(const std::string& path);

/// Every file that a GLSL file includes, however deeply.
std::vector<std::string> included_files(const std::string& path, glsl::Options options);

/// Makes messages quote the lines that the user wrote. `texts` has, by name, the sources that are not files.
void quote_original_lines(ir::Module& module, const std::map<std::string, std::string>& texts = {});

}  // namespace weft::host

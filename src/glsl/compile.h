// GLSL and SPIR-V files to SPIR-V, through glslang and SPIRV-Tools. The driver links none of this.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "glsl/files.h"
#include "ir/module.h"

namespace weft::glsl {

struct Options {
  std::string path;  ///< Names the source in messages, and is where `#include "..."` looks first.
  ir::Stage stage = ir::Stage::Compute;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders;
  bool debug_info = false;  ///< Keeps line numbers and the source text.
  bool is_relaxed = false;  ///< Takes OpenGL's loose uniforms, and gives bindings and locations where there are none.
  bool validates = false;   ///< Whether load() does. Otherwise it is left to the reader to find faults.
  u32 vulkan_minor = 2;     ///< The target is Vulkan 1.N, with the newest SPIR-V that it takes.
};

/// An error gives file, line and message.
std::vector<u32> compile(std::string_view source, const Options& options = {});

/// Expands macros and includes. `#line` directives keep the places.
std::string preprocess(std::string_view source, const Options& options = {});

/// Reads a GLSL or SPIR-V file. A stage that the file's name gives overrides the option.
std::vector<u32> load(const std::string& path, Options options = {});

/// The stage of a name such as `a.frag` or `A.VERT.glsl`.
std::optional<ir::Stage> stage_of(const std::string& path);

/// Throws unless the installed SPIRV-Tools finds `words` valid for Vulkan 1.3 with scalar layouts. It refuses whatever
/// is newer than it is.
void validate(std::span<const u32> words);
/// Does not validate. `version` is a header's word.
std::vector<u32> assemble(std::string_view text, u32 version = 0x10500);
std::string disassemble(std::span<const u32> words);

}  // namespace weft::glsl

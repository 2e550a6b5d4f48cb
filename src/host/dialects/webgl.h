// Fragment shaders as Shadertoy, glslViewer and the Book of Shaders take them.
#pragma once

#include <span>
#include <string>

#include "glsl/compile.h"

namespace weft::host {

struct SourceText {
  std::string name;  ///< For messages, and where `#include "..."` looks first.
  std::string text;
};

enum class FragmentStyle {
  Vulkan,     ///< A `main` with an output of its own.
  Sketch,     ///< A `main` that writes gl_FragColor. Its y axis points up.
  Shadertoy,  ///< A `mainImage` and no `main`. Its y axis points up.
};

struct CompiledFragment {
  std::vector<u32> words;
  FragmentStyle style = FragmentStyle::Vulkan;
  bool is_webgl = false;
};

/// Which shaders have their variables zeroed each time that they are declared.
enum class Zeroing { Always, WebGlOnly };

/// `common` comes first, if it has a name. `given` is as for compile_opengl().
CompiledFragment compile_fragment(const SourceText& source, const SourceText& common, glsl::Options options,
                                  std::span<const std::string> given, Zeroing zeroing);

}  // namespace weft::host

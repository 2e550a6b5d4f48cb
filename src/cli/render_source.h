// Loads a shader for `weft render`, and gives it what Shadertoy would.
#pragma once

#include "cli/shader_flags.h"

namespace weft::cli {

struct RenderSource {
  ir::Module module;
  bool is_shadertoy = false;  ///< It has `mainImage` and no `main`, and its y axis points up.
};

RenderSource load_render_source(const SourceFlags& given);

}  // namespace weft::cli

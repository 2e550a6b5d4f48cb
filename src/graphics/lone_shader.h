// A graphics shader's code, to look at or to measure, where there is no pipeline around it.
#pragma once

#include "graphics/pipeline.h"

namespace weft::graphics {

/// The kernel that would run it between stages that give all of its inputs and read all of its outputs, with 32-bit
/// vertex attributes and one sample. A compute shader is its own kernel.
Shader kernel_of_lone_shader(Shader given);

}  // namespace weft::graphics

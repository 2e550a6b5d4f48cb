#pragma once

#include "vulkan/pipelines/shader.h"

namespace weft::vulkan {

/// Saves NAME.spv and NAME.json, then compiles a compute shader for NAME.ir and NAME.s. A failure is only logged, and
/// the first two are there to reproduce it.
void dump(const Shader& shader, const std::string& folder);

}  // namespace weft::vulkan

#pragma once

#include "stages/shader.h"
#include "stages/vertex_input.h"
#include "stages/vertex_layout.h"

namespace weft::stages {

/// A kernel that fetches and shades the vertices of a VertexWork.
ir::Module vertex_kernel(const Shader& shader, const VertexInput& input, const VertexLayout& layout);

}  // namespace weft::stages

#pragma once

#include "stages/primitive_work.h"
#include "stages/shader.h"

namespace weft::stages {

/// Holds all that a control shader writes, since its invocations may read one another's outputs.
PatchLayout patch_layout(const Shader& control, u32 vertex_count);

/// A kernel that shades the patches of a PrimitiveWork, with an invocation for each vertex that they give. A workgroup
/// is several patches, which pass their barriers together.
ir::Module control_kernel(const Shader& shader, const VertexLayout& inputs, const PatchLayout& layout);

/// A kernel that shades the points of an EvaluationWork. Where `layout` has a primitive id, that is the patch's.
ir::Module evaluation_kernel(const Shader& shader, const PatchLayout& inputs, bool is_barycentric,
                             const VertexLayout& layout);

}  // namespace weft::stages

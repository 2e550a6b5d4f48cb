#pragma once

#include "stages/primitive_work.h"
#include "stages/shader.h"

namespace weft::stages {

/// A geometry shader's execution modes.
struct GeometryModes {
  /// Refuses modes that are missing or past the limits.
  explicit GeometryModes(const ir::Module& module);

  u32 invocations = 1;
  u32 max_vertices = 0;
  u32 corner_count = 0;  ///< Of the primitives that it gives.
};

/// A kernel that shades the primitives of a PrimitiveWork. Each invocation has a row of `max_vertices` records, and
/// marks those that it fills. It leaves the other marks as they were.
ir::Module geometry_kernel(const Shader& shader, const VertexLayout& inputs, const VertexLayout& layout);

}  // namespace weft::stages

// The stages that may stand between the vertex shader and the rasteriser, linked and compiled.
#pragma once

#include "graphics/debug/probe.h"
#include "graphics/tessellation/tessellator.h"
#include "stages/geometry.h"

namespace weft::graphics {

struct LinkedTessellation {
  /// `inputs` is what the vertex shader gives, and `outputs` what the evaluation shader must.
  LinkedTessellation(const stages::Shader& control_shader, const stages::Shader& evaluation_shader,
                     const stages::VertexLayout& inputs, stages::VertexLayout outputs, const KernelMaker& make);

  TessellationMode mode;  ///< But for the origin, which is a draw's state.
  stages::PatchLayout patch;
  stages::VertexLayout layout;
  Kernel control, evaluation;
};

struct LinkedGeometry {
  LinkedGeometry(const stages::Shader& shader, const stages::VertexLayout& inputs, const stages::VertexLayout& outputs,
                 const KernelMaker& make);

  stages::GeometryModes modes;
  Kernel kernel;
};

/// How many vertices a control shader gives, which either tessellation shader may say.
u32 output_patch_size(const ir::Module& control, const ir::Module& evaluation);

/// Holds what a control or geometry shader reads of the stage before it.
stages::VertexLayout layout_between(const stages::Shader& producer, const stages::Shader& consumer);

}  // namespace weft::graphics

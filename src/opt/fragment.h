// Turns a fragment shader into a compute shader that shades a whole image.
#pragma once

#include "ir/module.h"

namespace weft::opt {

/// A workgroup shades a square of this many pixels a side.
inline constexpr u32 kTileSize = 8;

/// Each four invocations become a 2 x 2 quad. Inputs with a location get the pixel's place in the image, from 0 to 1.
/// Returns the new variable for the storage image that takes the output at location 0.
ir::VariableId fragment_to_compute(ir::Module& module);

}  // namespace weft::opt

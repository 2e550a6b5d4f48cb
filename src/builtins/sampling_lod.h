// Chooses the levels that a sample reads.
#pragma once

#include "builtins/image_call.h"

namespace weft::builtins {

struct LevelChoice {
  Float lod;    ///< With its biases, before any clamp.
  Float level;  ///< Between two levels where they are blended.
  Bool is_linear;
};

/// From the op's LOD or gradients, or else from how the coordinates change within the quad.
LevelChoice choose_level(const ImageCall& call);

}  // namespace weft::builtins

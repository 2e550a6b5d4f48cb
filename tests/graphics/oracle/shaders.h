#pragma once

#include <map>

#include "scene.h"

namespace weft::graphics::oracle {

/// The GLSL of each of the material's stages.
std::map<ir::Stage, std::string> sources_of(const Scene& scene, const Material& material);

}  // namespace weft::graphics::oracle

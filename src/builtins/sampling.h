// The ops that go through a sampler, as the chapter "Image Operations" of the Vulkan specification gives them.
#pragma once

#include "builtins/image_call.h"

namespace weft::builtins {

/// Four components, or one for a depth comparison.
std::vector<ir::Value> sample_image(const ImageCall& call);
std::vector<ir::Value> gather_image(const ImageCall& call);

}  // namespace weft::builtins

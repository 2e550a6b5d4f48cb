// The ops that go through a sampler, as the chapter "Image Operations" of the Vulkan specification gives them.
#pragma once

#include "builtins/images/batch.h"

namespace weft::builtins {

/// Each gives the op's results, with an integer's bits in a float.
Floats sample_image(const Lookup& lookup);
Floats gather_image(const Lookup& lookup);
Floats query_lod(const Lookup& lookup);

/// Does the work of sample_image() for a routine that may be linear.
void filter_batch(const Batch& batch);

}  // namespace weft::builtins

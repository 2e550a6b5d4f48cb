// What each VkDynamicState stands for.
#pragma once

#include "graphics/state.h"
#include "vulkan/object.h"

namespace weft::vulkan {

/// Copies the fields that `which` stands for. Returns false if a graphics::State has none.
bool copy_state(VkDynamicState which, const graphics::State& source, graphics::State& target);
bool is_part_of_state(VkDynamicState which);
/// Whether its value chooses between variants of a pipeline's code.
bool is_compiled_in(VkDynamicState which);

}  // namespace weft::vulkan

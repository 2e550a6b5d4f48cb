#pragma once

#include <vulkan/vulkan_core.h>

#include "base/id.h"

namespace weft::vulkan {

inline constexpr u32 kApiVersion = VK_MAKE_API_VERSION(0, 1, 3, 239);

/// Names this version of the driver, its device and its pipeline caches.
void fill_uuid(u8 (&uuid)[VK_UUID_SIZE]);

}  // namespace weft::vulkan

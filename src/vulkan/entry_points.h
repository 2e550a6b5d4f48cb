// Declares each entry point in entry_points.def, with Vulkan's signature and without its `vk`.
#pragma once

#include <type_traits>

#include "vulkan/failure.h"
#include "vulkan/object.h"
#include "vulkan/present/platform_types.h"
#include "vulkan/structures.h"

namespace weft::vulkan {

#define ENTRY(level, name) std::remove_pointer_t<PFN_vk##name> name;
#define PROMOTED(level, name, suffix, extension) ENTRY(level, name)
#define EXTENDED(level, name, extension) ENTRY(level, name)
#define ADDED(level, name, minor) ENTRY(level, name)
#define ABSENT(name, minor)
#include "vulkan/entry_points.def"

/// For functions of a physical device alone, which is how the loader tells them from others that it does not know.
PFN_vkVoidFunction find_physical_device_function(const char* name);

}  // namespace weft::vulkan

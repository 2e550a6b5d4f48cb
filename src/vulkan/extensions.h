#pragma once

#include <bitset>
#include <span>

#include "ir/id.h"

namespace weft::vulkan {

/// Of the device.
enum class Extension : u8 {
#define EXTENSION(name, stem) name,
#include "vulkan/extensions.def"
#undef EXTENSION
  None,
};

using Extensions = std::bitset<static_cast<size_t>(Extension::None)>;

// Each refuses a name that Weft lacks.
void check_instance_extensions(std::span<const char* const> names);
Extensions device_extensions(std::span<const char* const> names);

}  // namespace weft::vulkan

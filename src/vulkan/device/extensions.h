#pragma once

#include <bitset>
#include <span>

#include "base/id.h"

namespace weft::vulkan {

/// Of the device.
enum class Extension : u8 {
#define EXTENSION(name, stem, ...) name,
#include "vulkan/device/extensions.def"
#undef EXTENSION
  None,
};

/// The minor version of Vulkan that took the extension in, or 0.
constexpr u32 promoted_in(Extension extension) {
  constexpr u32 kVersions[] = {
#define EXTENSION(name, stem, ...) u32{__VA_ARGS__},
#include "vulkan/device/extensions.def"
#undef EXTENSION
      0};
  return kVersions[static_cast<size_t>(extension)];
}

using Extensions = std::bitset<static_cast<size_t>(Extension::None)>;

// Each refuses a name that Weft lacks.
void check_instance_extensions(std::span<const char* const> names);
Extensions device_extensions(std::span<const char* const> names);

}  // namespace weft::vulkan

#pragma once

#include <string>

#include "image/surface.h"

namespace weft::vulkan {

/// Writes the process's next frame as FOLDER/PROGRAM-00001.png, and so on. Makes the folder if need be.
void save_frame(const std::string& folder, const image::Surface& frame, bool is_opaque);

}  // namespace weft::vulkan

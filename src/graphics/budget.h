// How much the rasteriser holds at once. No picture depends on it.
#pragma once

#include "base/id.h"

namespace weft::graphics {

struct Budget {
  u32 batches_in_wave = 128;
  size_t kept_bytes = size_t{6} << 20;  ///< Once waves have left more than this, the tiles are drawn.
  u32 commands = 1 << 14;               ///< And they are after so many draws and clears.
};

}  // namespace weft::graphics

// Moves texels between images of any size and format, on the host.
#pragma once

#include "ir/image.h"

namespace weft::runtime {

/// The part of one layer and level that lies between two corners. Corners in falling order mirror it.
struct ImageBox {
  ir::Image image;
  u32 level = 0;
  u32 layer = 0;
  ir::Extent from{};
  ir::Extent to{};
};

/// Stretches `source` over `target`, as vkCmdBlitImage does.
void blit(const ImageBox& source, const ImageBox& target, abi::Filter filter);

/// Gives `target` the average of the samples in `source`, which count as its depth. Integers take the first.
void resolve(const ImageBox& source, const ImageBox& target);

/// Fills each level after the first from the one before it.
void make_mipmaps(const ir::Image& image);

}  // namespace weft::runtime

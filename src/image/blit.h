// Moves texels between images of any size and format, on the host.
#pragma once

#include <vector>

#include "image/image.h"

namespace weft::image {

/// The part of one layer and level that lies between two corners. Corners in falling order mirror it.
struct ImageBox {
  Image image;
  u32 level = 0;
  u32 layer = 0;
  Extent from{};
  Extent to{};
};

/// Stretches `source` over `target`, as vkCmdBlitImage does. Its rows may be done in any order, on any threads.
class Blit {
 public:
  Blit(const ImageBox& source, const ImageBox& target, abi::Filter filter);

  /// Of the target, in all its slices.
  u64 row_count() const { return rows_.size() * slices_.size(); }
  void run(u64 first_row, u64 end_row) const;

 private:
  /// Along one axis, for each target texel: the byte offsets of the two source texels that it lies between.
  struct Axis {
    Axis(const ImageBox& source, const ImageBox& target, u32 axis, abi::Filter filter);
    size_t size() const { return shares.size(); }
    /// Whether each is `step` bytes past the last, and takes `share` of the texel after it.
    bool is_regular(u32 step, float share) const;

    std::vector<u32> first, second;
    std::vector<float> shares;  ///< Of the second.
    bool blends = false;
  };
  enum class Way : u8 { CopyRows, CopyTexels, HalveBytes, Filter };
  struct Scratch;

  Way choose_way() const;
  void filter_row(size_t y, size_t z, Scratch& scratch) const;

  const Format& source_format_;
  const std::byte* source_;
  Surface target_;  // from the box's first corner
  Axis columns_, rows_, slices_;
  Way way_;
};

void blit(const ImageBox& source, const ImageBox& target, abi::Filter filter);

/// Gives one row of `target` the average of the samples in `source`. Integers take the first.
void resolve_row(const Surface& source, const Surface& target, u32 y, u32 layer);

/// Fills each level after the first from the one before it.
void make_mipmaps(const Image& image);

}  // namespace weft::image

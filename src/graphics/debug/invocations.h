// Which vertex, primitive or fragment an invocation of a stage's kernel stands for.
#pragma once

#include <bit>

#include "check/report.h"
#include "runtime/debugger.h"
#include "stages/work.h"

namespace weft::graphics {

/// The pixel of a lane of a stamp, in the tile whose corner is given.
inline runtime::Pixel pixel_of(const stages::Stamp& stamp, u32 lane, i32 tile_x, i32 tile_y) {
  using namespace stages;
  return {tile_x + (stamp.offset >> kStampXShift & (kTileSize - kStampWidth)) + (lane & 1) + lane / 4 * 2,
          tile_y + (stamp.offset >> kStampYShift & (kTileSize - kStampHeight)) + (lane >> 1 & 1)};
}

struct Invocation {
  /// `work` is the kernel's, and `each` how many invocations a control or geometry shader has for one primitive.
  static Invocation of(ir::Stage stage, const void* work, u32 each, u32 global_id);
  static Invocation of(runtime::Pixel pixel, u32 layer) { return {ir::Stage::Fragment, {pixel[0], pixel[1], layer}}; }

  bool passes(const runtime::PrintFilter& filter) const;
  void describe(check::Site& site) const;
  /// By stage, and then as the API orders them, or for pixels as one reads.
  std::array<u32, 4> rank() const { return {static_cast<u32>(stage), id[2], id[1], id[0]}; }

  ir::Stage stage;
  /// A vertex's index, instance and view. An invocation, its primitive and its view. The bits of a point's u and v, and
  /// its patch. A pixel and its layer.
  std::array<u32, 3> id;
  bool is_real = true;  ///< And not a helper or a spare lane.
};

}  // namespace weft::graphics

// Draws a pass's tiles in parallel, as often as it is asked to, and sees that each has the pass's clears once.
#pragma once

#include "graphics/tiles/back_end.h"
#include "graphics/workspaces.h"

namespace weft::runtime {
class Pool;
}

namespace weft::graphics {

/// Which tiles are brought up to date: those that something was drawn in, or all; and whether the pass ends.
enum class Reach : u8 { Drawn, All, End };

class Tiler {
 public:
  Tiler(runtime::Pool& pool, const Pass& pass, Watches& watches) : pool_(pool), pass_(pass), watches_(watches) {}

  /// For each new pass.
  void begin();
  void draw(std::span<const Bin> bins, Reach reach, runtime::Engine engine);
  /// Whether some tile may have yet to have the pass's clears.
  bool owes_clears() const { return owes_clears_; }

 private:
  bool take_clears(i32 column, i32 row, u32 layer);

  runtime::Pool& pool_;
  const Pass& pass_;
  Watches& watches_;
  Box tiles_;
  bool owes_clears_ = false;
  bool has_resolves_ = false;
  std::vector<u8> is_cleared_;
  Workspaces<BackEnd> back_ends_;
};

}  // namespace weft::graphics

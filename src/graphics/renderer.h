// The rasteriser's front door.
#pragma once

#include <memory>

#include "graphics/budget.h"
#include "graphics/draw.h"
#include "graphics/pass.h"

namespace weft::runtime {
class Pool;
}

namespace weft::graphics {

/// Draws only join a list, which runs on the pool at a flush or once it is long. For one thread at a time.
/// Any call may throw, at a time limit or for want of memory; the pass is then abandoned.
class Renderer {
 public:
  explicit Renderer(runtime::Pool& pool, const Budget& budget = {});
  ~Renderer();

  void begin(const Pass& pass);
  void draw(const Draw& draw);
  void clear(const Clear& clear);
  /// Brings transform feedback's buffers and offsets up to date, which costs less than a flush.
  void finish_geometry();
  /// Brings the attachments, the counters and all that shaders write up to date. The pass goes on.
  void flush();
  /// Flushes and resolves.
  void end();

 private:
  class Open;
  std::unique_ptr<Open> open_;
};

}  // namespace weft::graphics

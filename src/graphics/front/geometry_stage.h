// Runs a geometry shader, and joins the vertices that it emits into primitives.
#pragma once

#include "graphics/front/assembly.h"

namespace weft::graphics {

class GeometryStage {
 public:
  /// May add to the vertices, but must leave those that are there.
  using Take = std::function<void(u32 stream, VertexRecords& vertices, Primitives& primitives)>;

  /// Gives `take` each stream's primitives in order, a few thousand at a time at most.
  void run(const Watches& watches, const Segment& segment, VertexRecords& vertices, Primitives& primitives,
           const Take& take);

 private:
  void add_row(u32 first, u32 length, u32 id, bool last_provokes);

  VertexRecords rows_;  // one for each invocation
  std::vector<u8> marks_;
  VertexRecords emitted_;
  std::array<Primitives, kMaxStreams> streams_;
};

}  // namespace weft::graphics

// One thread's part of the front end, which turns batches of primitives into bins of triangles.
#pragma once

#include "graphics/front/assembly.h"
#include "graphics/front/feedback.h"
#include "graphics/front/geometry_stage.h"
#include "graphics/front/primitive_stage.h"
#include "graphics/tessellation/patches.h"

namespace weft::graphics {

/// Consecutive segments that one thread works through, and what comes of them.
struct Batch {
  std::vector<Segment> segments;
  u32 weight = 0;  ///< In primitives.
  std::vector<Bin> bins;
  Captures captures;
};

class FrontEnd {
 public:
  explicit FrontEnd(BlockStore& store) : arena(store) {}

  void run(const Pass& pass, const Watches& watches, Batch& batch);
  /// Takes `patches.source` through the vertex and control shaders.
  void shade_patches(const Watches& watches, Patches& patches);

  Arena arena;

 private:
  void add_clear(const Pass& pass, const Segment& segment);
  void assemble_and_shade(const Watches& watches, const Segment& segment);
  void shade_vertices(const Watches& watches, const Segment& segment);

  Assembler assembler_;
  VertexRecords vertices_;
  Primitives primitives_;
  Evaluator evaluator_;
  GeometryStage geometry_stage_;
  Binner binner_{arena};
  PrimitiveStage primitive_stage_{arena, binner_};
};

}  // namespace weft::graphics

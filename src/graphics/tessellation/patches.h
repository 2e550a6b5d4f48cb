// Tessellation in the front end. Patches are shaded in a job of their own, because only their levels tell how to cut
// the rest of the work evenly; then each segment of shaded patches is tessellated and evaluated as part of a batch.
#pragma once

#include "graphics/front/assembly.h"

namespace weft::graphics {

/// The patches of one segment of a draw.
class Patches {
 public:
  /// Runs the control shader on what the vertex shader gave for `source`.
  void shade(const Watches& watches, VertexRecords& vertices, Primitives& primitives);
  /// Gives `take` segments of these patches in order. They last until the next shade().
  void cut(const std::function<void(const Segment&)>& take) const;

  Segment source;

 private:
  friend class Evaluator;

  TessellationMode mode() const;
  TessellationLevels levels(u32 patch) const;

  std::vector<std::byte> records_;
  std::vector<u32> ids_;
  std::vector<u32> sizes_;  // in primitives
};

class Evaluator {
 public:
  /// Tessellates a segment of shaded patches, and runs the evaluation shader on its points.
  void evaluate(const Watches& watches, const Segment& segment, VertexRecords& vertices, Primitives& primitives);

 private:
  const DomainMesh& part_of(const DomainMesh& mesh, u32 first, u32 count);
  void add_primitives(const DomainMesh& mesh, u32 id, Primitives& primitives) const;
  void add_points(const DomainMesh& mesh, u32 patch, u32 id);

  Tessellator tessellator_{{}};
  DomainMesh part_;
  std::vector<u16> numbers_in_part_;
  std::vector<stages::PointRun> runs_;
};

}  // namespace weft::graphics

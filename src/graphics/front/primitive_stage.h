// From shaded primitives to binned triangles: chooses the layer and viewport, clips, widens, sets up and bins.
#pragma once

#include "graphics/front/bins.h"
#include "graphics/front/widener.h"

namespace weft::graphics {

class PrimitiveStage {
 public:
  PrimitiveStage(Arena& arena, Binner& binner) : arena_(arena), binner_(binner) {}

  /// Takes points, lines or triangles. It may change both lists.
  void rasterise(const Pass& pass, const Command& command, u32 view, VertexRecords& vertices, Primitives& primitives);

 private:
  /// Consecutive primitives with one layer and viewport.
  struct Group {
    Run run;
    Projection projection;
    VertexRecords& vertices;
    Primitives& primitives;
    u32 first, end;
  };

  void fill(const Group& group);
  void clip(const Group& group, SetUpWork work);
  void widen(const Group& group);
  SetUpWork work_for(const Group& group) const;
  SetUpResult set_up(const Run& run, SetUpWork work, VertexRecords& vertices, Primitives& primitives, u32 first,
                     u32 end);
  void keep(Run run, u32 count);

  Arena& arena_;
  Binner& binner_;
  std::vector<Mark> marks_, first_marks_;
  Primitives clipped_;
  WindowTriangles widened_;
  std::vector<TileReach> reaches_;
  std::span<const std::byte> vertices_to_keep_;
  const std::byte* block_with_vertices_ = nullptr;  // while the records have not changed
  u32 vertices_in_block_ = 0;
  u64 clipper_outputs_ = 0;
};

}  // namespace weft::graphics

// Input assembly: cuts a draw into segments, and turns a segment's indices into primitives.
#pragma once

#include <functional>

#include "graphics/front/primitives.h"
#include "graphics/plan.h"

namespace weft::graphics {

class Patches;

/// The primitives of some instances of a draw whose last index lies at a position in [first, end); or a clear.
struct Segment {
  const Command* command = nullptr;
  u32 first = 0, end = 0;
  u32 strip_start = 0;  ///< The position after the last restart before `first`.
  u32 strip_id = 0;     ///< The id of that strip's first primitive.
  u32 first_instance = 0, instances = 1;
  u32 view = 0;
  u32 most_primitives = 0;
  /// Where there are some, `first` and `end` count these instead. A large one is shared by several segments.
  const Patches* patches = nullptr;
  u32 skipped_primitives = 0;
};

/// Gives `take` the segments of a draw in order, each of at most `limit` primitives where it can be cut that small.
void cut_into_segments(const Command& command, u32 view, u32 limit, const std::function<void(const Segment&)>& take);

class Assembler {
 public:
  /// Lists the segment's distinct vertices, and its primitives as numbers in that list.
  void assemble(const Segment& segment, bool keeps_adjacency, Primitives& primitives);

  u32 vertex_count() const { return count_; }
  /// Both are padded for a kernel's spare lanes.
  const u32* vertex_indices() const { return vertex_indices_.data(); }
  const u32* instance_indices() const { return instance_indices_.data(); }
  u64 indices_read() const { return indices_read_; }

 private:
  template <class Indices>
  void list_indices(const Segment& segment, const Indices& indices, bool keeps_adjacency, Primitives& primitives);
  void number_vertices(Primitives& primitives);
  template <bool kMayCollide>
  void number_vertices(Primitives& primitives);
  void number_in_order(Primitives& primitives);
  void repeat_for_instances(const Segment& segment, Primitives& primitives);

  // Vertices are counted across segments, and the table holds each recent index's count. An entry from an earlier
  // segment is too low, so the table is seldom cleared.
  static constexpr u32 kTableSize = 1 << 14;
  std::array<u16, kTableSize> serials_{};
  u32 next_serial_ = 1;

  std::vector<u32> named_;  // the index at each corner of each primitive
  std::vector<u32> vertex_indices_, instance_indices_;
  u32 count_ = 0;
  u64 indices_read_ = 0;
};

}  // namespace weft::graphics

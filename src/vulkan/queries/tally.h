// Counts for a queue's queries, while its draws are still to run.
//
// Each begin, end and timestamp is a mark, and the work between two marks has counters of its own. Once that work has
// run, settle() goes through the marks in order, and adds each interval's counts to the queries that span it.
//
//   begin A   draw  draw   begin B   draw   end A   draw   end B
//   |--- to A ------------|--- to A, B ----|--- to B -----|
#pragma once

#include <deque>
#include <vector>

#include "vulkan/queries/query_pool.h"

namespace weft::vulkan {

class Tally {
 public:
  struct Mark {
    enum class Kind : u8 { None, Begin, End, Timestamp };
    Kind kind = Kind::None;
    QueryPool* pool = nullptr;
    u32 query = 0;
    u32 stream = 0;
    u32 views = 1;  ///< With multiview a query takes one slot for each view. The first has the whole result.
  };

  void add(const Mark& mark);
  /// For the next draw. Null unless a query is active.
  graphics::Counters* counters() { return active_count_ > 0 ? &intervals_.back().counts : nullptr; }
  void count_dispatched(u64 invocations);
  /// Only once everything that was given counters has run.
  void settle();

 private:
  struct Interval {
    Mark start;
    Counts counts;
  };

  void pass(const Mark& mark);

  std::deque<Interval> intervals_;
  std::vector<Mark> spanning_;  ///< The queries that were active at the start of the first interval.
  i32 active_count_ = 0;        ///< At the end of the last.
};

}  // namespace weft::vulkan

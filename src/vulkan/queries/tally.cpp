#include "vulkan/queries/tally.h"

namespace weft::vulkan {

void Tally::add(const Mark& mark) {
  mark.pool->check_range(mark.query, mark.views);
  intervals_.push_back({mark});
  if (mark.kind == Mark::Kind::Begin) ++active_count_;
  if (mark.kind == Mark::Kind::End) --active_count_;
}

void Tally::count_dispatched(u64 invocations) {
  if (active_count_ > 0) intervals_.back().counts.compute_invocations += invocations;
}

void Tally::settle() {
  for (const Interval& interval : intervals_) {
    pass(interval.start);
    for (const Mark& active : spanning_) active.pool->add(active.query, active.stream, interval.counts);
  }
  intervals_.clear();
  active_count_ = static_cast<i32>(spanning_.size());
  if (active_count_ > 0) intervals_.emplace_back();
}

void Tally::pass(const Mark& mark) {
  const u32 end = mark.query + mark.views;
  switch (mark.kind) {
    case Mark::Kind::None: return;
    case Mark::Kind::Begin:
      for (u32 query = mark.query; query < end; ++query) mark.pool->fill(query, 0);
      spanning_.push_back(mark);
      return;
    case Mark::Kind::End:
      std::erase_if(spanning_,
                    [&](const Mark& active) { return active.pool == mark.pool && active.query == mark.query; });
      break;
    case Mark::Kind::Timestamp:
      for (u32 query = mark.query; query < end; ++query) mark.pool->fill(query, timestamp());
      break;
  }
  for (u32 query = mark.query; query < end; ++query) mark.pool->finish(query);
}

}  // namespace weft::vulkan

// Which earlier accesses happen before an invocation's next one.
//
// Workgroups run one after another and each in lock step, so one clock serves: it ticks at each workgroup, barrier and
// fence. Through atomics the answer errs towards "ordered", which costs a word for each invocation where vector
// clocks would cost one for each pair: an access is ordered if its invocation released it (a fence, then an atomic)
// and the asking one has acquired any release that is at least as late.
#pragma once

#include <unordered_map>

#include "interp/lanes.h"
#include "ir/immediates.h"

namespace weft::check {

struct Stamp {
  u32 time = 0;  ///< 0 for no access.
  u32 lane : 10 = 0;
  u32 site : 22 = 0;
};
static_assert(interp::kMaxInvocations <= 1 << 10);

class Ordering {
 public:
  Ordering(u32 invocations, u32 subgroup_size);

  void start_workgroup();
  /// A barrier or a fence.
  void synchronise(ir::Fence fence, bool is_barrier, const interp::ActiveLanes& lanes);
  /// Follows an atomic's own access.
  void pass_through(const std::byte* address, bool is_shared, ir::AtomicKind kind, u32 lane);

  u32 now() const { return now_; }
  u32 workgroup_start() const { return workgroup_starts_.back(); }
  /// How many workgroups ran before the one that made it.
  u64 workgroup_of(Stamp stamp) const;
  /// What this workgroup did before this time precedes whatever any of its invocations does now.
  u32 last_barrier() const { return barrier_; }
  bool share_subgroup(u32 a, u32 b) const { return (a ^ b) < subgroup_size_; }

  bool precedes(Stamp earlier, u32 lane) const {
    if (earlier.time >= workgroup_start() && (earlier.time < barrier_ || earlier.lane == lane)) return true;
    return has_finer_order_ && precedes_finely(earlier, lane);
  }

 private:
  struct Invocation {
    u32 subgroup_barrier = 0;
    u32 fence = 0, device_fence = 0;
    u32 horizon = 0;  // the latest release that it has acquired
  };
  /// What a workgroup has released.
  struct Release {
    u32 first = 0;
    u32 all_before = 0, some_before = 0;
    interp::Lanes some;

    bool covers(Stamp stamp, u32 horizon) const;
  };

  void tick();
  bool precedes_finely(Stamp earlier, u32 lane) const;
  void meet(u32 first, u32 end, const interp::Lanes& lanes);
  void add_to(Release& release, u32 lane, u32 fence);
  bool release(u32 lane);

  u32 subgroup_size_;
  u32 now_ = 0;
  std::vector<u32> workgroup_starts_;
  std::unordered_map<u64, Release> released_to_device_;  // by workgroup
  std::unordered_map<const std::byte*, u32> horizons_, shared_horizons_;

  // Of the workgroup that is running.
  std::vector<Invocation> invocations_;
  bool has_finer_order_ = false;  // than its barriers give
  u32 barrier_ = 0;
  u32 last_fence_ = 0, last_device_fence_ = 0, device_fence_before_barrier_ = 0;
  Release released_within_;
};

}  // namespace weft::check

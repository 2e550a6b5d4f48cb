#include "check/ordering.h"

#include <algorithm>

#include "base/fail.h"

namespace weft::check {

Ordering::Ordering(u32 invocations, u32 subgroup_size) : subgroup_size_(subgroup_size), invocations_(invocations) {}

void Ordering::tick() {
  if (++now_ == 0) fail_limit("a checked dispatch is past the limit of 2^32 workgroups, barriers and fences");
}

void Ordering::start_workgroup() {
  tick();
  workgroup_starts_.push_back(now_);
  std::fill(invocations_.begin(), invocations_.end(), Invocation());
  shared_horizons_.clear();
  has_finer_order_ = false;
  barrier_ = last_fence_ = last_device_fence_ = device_fence_before_barrier_ = 0;
  released_within_ = {};
}

u64 Ordering::workgroup_of(Stamp stamp) const {
  return std::upper_bound(workgroup_starts_.begin(), workgroup_starts_.end(), stamp.time) - workgroup_starts_.begin() -
         1;
}

void Ordering::synchronise(ir::Fence fence, bool is_barrier, const interp::ActiveLanes& lanes) {
  tick();
  const bool releases = (fence.semantics & (ir::kRelease | ir::kAcquireRelease | ir::kSequential)) != 0;
  if (releases && fence.memory >= ir::Scope::Workgroup) {
    const bool is_for_device =
        fence.memory > ir::Scope::Workgroup && (fence.semantics & (ir::kOrdersBuffers | ir::kOrdersImages)) != 0;
    if (is_for_device) lanes.for_each([&](u32 lane) { invocations_[lane].device_fence = last_device_fence_ = now_; });
    const bool says_more = !is_barrier || fence.execution < ir::Scope::Workgroup;
    if (says_more) lanes.for_each([&](u32 lane) { invocations_[lane].fence = last_fence_ = now_; });
  }
  if (!is_barrier) return;

  const u32 count = invocations_.size();
  if (fence.execution >= ir::Scope::Workgroup) {
    barrier_ = now_;
    device_fence_before_barrier_ = last_device_fence_;
    if (has_finer_order_) meet(0, count, lanes.set());
  } else {
    has_finer_order_ = true;
    lanes.for_each([&](u32 lane) { invocations_[lane].subgroup_barrier = now_; });
    for (u32 first = 0; first < count; first += subgroup_size_)
      meet(first, std::min(first + subgroup_size_, count), lanes.set());
  }
}

// Those that meet share what they have acquired.
void Ordering::meet(u32 first, u32 end, const interp::Lanes& lanes) {
  u32 horizon = 0;
  for (u32 lane = first; lane < end; ++lane)
    if (lanes.contains(lane)) horizon = std::max(horizon, invocations_[lane].horizon);
  for (u32 lane = first; lane < end; ++lane)
    if (lanes.contains(lane)) invocations_[lane].horizon = horizon;
}

void Ordering::pass_through(const std::byte* address, bool is_shared, ir::AtomicKind kind, u32 lane) {
  auto& horizons = is_shared ? shared_horizons_ : horizons_;
  if (kind != ir::AtomicKind::Store && !horizons.empty()) {
    if (const auto found = horizons.find(address); found != horizons.end()) {
      invocations_[lane].horizon = std::max(invocations_[lane].horizon, found->second);
      has_finer_order_ = true;
    }
  }
  if (kind != ir::AtomicKind::Load && release(lane)) horizons[address] = now_;
}

void Ordering::add_to(Release& release, u32 lane, u32 fence) {
  if (release.first == 0) release.first = now_;
  release.some_before = fence;
  release.some.insert(lane);
  if (invocations_[lane].subgroup_barrier != 0)
    for (u32 i = 0; i < subgroup_size_; ++i) release.some.insert(lane ^ i);
}

bool Ordering::release(u32 lane) {
  const Invocation& own = invocations_[lane];
  const auto has_passed = [&](u32 own_fence, u32 any_fence) {
    return own_fence != 0 || (any_fence != 0 && own.subgroup_barrier != 0);
  };
  const bool is_within = has_passed(own.fence, last_fence_);
  if (is_within) add_to(released_within_, lane, last_fence_);
  if (!has_passed(own.device_fence, last_device_fence_) && device_fence_before_barrier_ == 0) return is_within;

  Release& release = released_to_device_[workgroup_starts_.size() - 1];
  add_to(release, lane, last_device_fence_);
  release.all_before =
      std::max(release.all_before, own.device_fence >= barrier_ ? barrier_ : device_fence_before_barrier_);
  if (own.horizon >= workgroup_start()) release.some.insert(released_within_.some);
  return true;
}

bool Ordering::Release::covers(Stamp stamp, u32 horizon) const {
  return first <= horizon && (stamp.time < all_before || (stamp.time < some_before && some.contains(stamp.lane)));
}

bool Ordering::precedes_finely(Stamp earlier, u32 lane) const {
  const Invocation& own = invocations_[lane];
  if (earlier.time >= workgroup_start()) {
    const u32 met = std::min(own.subgroup_barrier, invocations_[earlier.lane].subgroup_barrier);
    return (share_subgroup(earlier.lane, lane) && earlier.time < met) || released_within_.covers(earlier, own.horizon);
  }
  if (own.horizon == 0) return false;
  const auto release = released_to_device_.find(workgroup_of(earlier));
  return release != released_to_device_.end() && release->second.covers(earlier, own.horizon);
}

}  // namespace weft::check

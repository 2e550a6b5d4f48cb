// Runs one workgroup at a time in lock step: each action for all the active invocations, then the next.
//
// So a barrier has nothing to wait for. Invocations that part at a branch come together again at the end of the
// construct that they exit, or at the end of the trip that they repeat. The exception is a stretch between barriers
// with a loop that may wait for another subgroup, which the subgroups run one after another.
#pragma once

#include <span>

#include "interp/lanes.h"
#include "interp/memory.h"

namespace weft::interp {

/// Told of each action while the machine stands just before it.
class Watcher {
 public:
  virtual ~Watcher() = default;
  virtual void before(const Action& action) = 0;
};

class Machine {
 public:
  explicit Machine(const Plan& plan, Watcher* watcher = nullptr);

  /// The launch must last until the next one is bound.
  void bind(const abi::Launch& launch);
  void run_workgroup(std::array<u32, 3> group);

  const u64* row(Row id) const { return &rows_[size_t{id.index} * plan_.invocations]; }
  const ActiveLanes& active() const { return active_; }
  /// Those that have returned from the entry point.
  const Lanes& finished() const { return meetings_[plan_.start.meeting]; }
  bool is_everyone_active() const { return active_.set() == everyone_; }
  std::array<u32, 3> group() const { return group_; }
  Memory& memory() { return memory_; }
  u32 local_id(u32 lane, u32 axis) const { return local_ids_[lane][axis]; }

  /// Where each lane of the load, store or atomic that is next goes: null for out of bounds.
  std::byte* const* targets() const { return targets_.data(); }
  /// The object, if they are all within one.
  ObjectId common_target() const { return common_target_; }

 private:
  u64* results_of(const Action& action) { return &rows_[size_t{action.result.index} * plan_.invocations]; }
  /// Sets the result to `compute(lane)` in each active lane.
  template <class Compute>
  void each_lane(const Action& action, Compute compute) {
    u64* results = results_of(action);
    active_.for_each([=](u32 lane) { results[lane] = compute(lane); });
  }
  void fill(const Action& action, u64 bits);

  void run(Body body);
  void run(std::span<const Action> actions);
  void run_in_turns(std::span<const Action> actions);
  void run(const Action& action);
  void run_construct(const Action& action);
  void run_copy(const Action& action);
  void run_alu(const Action& action);
  void run_identity(const Action& action);

  // In accesses.cpp.
  void run_path(const Action& action);
  void run_element(const Action& action);
  void find_targets(const Action& action);
  void run_access(const Action& action);
  void run_access_at(const Action& action);

  // In calls.cpp.
  void run_routine(const Action& action);

  // In subgroups.cpp.
  void run_subgroup(const Action& action);

  const Plan& plan_;
  Watcher* watcher_;
  Memory memory_;
  std::vector<u64> rows_;
  Table<Meeting, Lanes> meetings_;
  const Lanes everyone_;
  ActiveLanes active_;
  std::vector<std::array<u32, 3>> local_ids_;
  std::vector<std::byte*> targets_;
  ObjectId common_target_;
  const abi::Launch* launch_ = nullptr;
  std::array<u32, 3> group_{};
  bool is_one_subgroups_turn_ = false;
};

/// Visits the id of each workgroup of a launch, in order.
template <class Visit>
void for_each_workgroup(const abi::Launch& launch, Visit visit) {
  const std::array<u32, 3>&first = launch.first_group, &count = launch.group_count;
  for (u32 z = 0; z < count[2]; ++z)
    for (u32 y = 0; y < count[1]; ++y)
      for (u32 x = 0; x < count[0]; ++x) visit(std::array{first[0] + x, first[1] + y, first[2] + z});
}

}  // namespace weft::interp

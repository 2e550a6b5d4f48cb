#pragma once

#include "opt/loops/unroll_gains.h"

namespace weft::opt {

/// Counts a loop's trips by running it on the values that are known, so the shape of its counter and test does not
/// matter. It is only a forecast: the unroller keeps the loop for any trips that it missed.
class TripCounter {
 public:
  using Known = std::optional<u64>;

  /// Says what is known of the values that are made before a loop.
  class Surroundings {
   public:
    virtual ~Surroundings() = default;
    virtual Known known(ir::Value value) = 0;
  };

  TripCounter(const ir::Module& module, const ir::Function& function);

  /// How many times the body starts, or 0 if that is unknown, or unrolling would not pay or add more than `room`.
  u32 trips_to_unroll(ir::Value loop, u32 room, Surroundings* surroundings = nullptr);
  /// The instructions that unrolling the last such loop would add.
  u32 growth() const;

 private:
  /// What the jumps to one place have in common.
  struct Join {
    bool is_reached = false;
    std::vector<Known> values;
  };

  /// Of the code that unrolling would make.
  struct Tally {
    u32 size = 0, branches = 0, barriers = 0;
    Tally operator-(Tally other) const {
      return {size - other.size, branches - other.branches, barriers - other.barriers};
    }
  };

  u32 run_loop(ir::Value loop);
  bool run_region(ir::Region region);
  bool run_construct(ir::Value construct);
  bool run_inner_loop(ir::Value loop);
  void run_op(ir::Value value);
  void join(Join& place, std::span<const ir::Value> args);
  Known known(ir::Value value) const;
  u32 budget(ir::Value loop, u32 trips, Tally made) const;

  const ir::Function& function_;
  const Table<ir::Region, Gain> gains_;
  Table<ir::Value, Known> values_;
  Table<ir::Region, Join> exits_, repeats_;

  ir::Value outermost_, innermost_;
  Surroundings* surroundings_ = nullptr;
  Tally tally_;
  u32 room_ = 0;
  u32 decision_count_ = 0;
  i64 fuel_;
};

}  // namespace weft::opt

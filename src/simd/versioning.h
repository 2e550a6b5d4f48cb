// Chooses where to keep a second, mask-free copy of code for the times when all lanes go the same way.
// That pays where it simplifies memory accesses and the condition follows a pattern, as a bounds test does.
#pragma once

#include "simd/shapes.h"

namespace weft::simd {

class Versioning {
 public:
  Versioning(const ir::Function& function, const Shapes& shapes);

  struct Version {
    bool arm;             ///< The condition's value in the copy.
    bool covers_rest;     ///< The other arm is an early exit, so the copy goes on to the end of the region.
    bool is_nearly_sure;  ///< It looks like a test for an edge, so the masked copy can be cold.
  };
  /// For a divergent `if` that all lanes reach. These two spend from a budget that keeps growth linear.
  std::optional<Version> version_of_if(ir::Value branch);
  /// For a loop that lanes leave one by one.
  bool copies_loop(ir::Value loop);

  /// Whether nothing in its region has had an effect yet.
  bool is_before_effects(ir::Value value) const;
  /// Whether an arm costs less than testing for an empty mask.
  bool is_cheap(ir::Region arm) const;

 private:
  u32 accesses_between(ir::Value first, ir::Value last) const {
    return accesses_before_[last] - accesses_before_[first];
  }
  u32 accesses_in(ir::Region region) const { return accesses_between(function_[region].first, function_[region].last); }
  bool escapes(ir::Region region) const { return jump_depths_[region] < function_[region].depth; }
  bool spend(ir::Value first, ir::Value last);
  bool tests_for_edge(ir::Value condition, u32 depth = 0) const;
  bool has_loop(ir::Value first, ir::Value last) const;

  const ir::Function& function_;
  const Shapes& shapes_;
  Table<ir::Region, u32> jump_depths_;
  Table<ir::Value, u32> accesses_before_;  // those that are not uniform
  u32 budget_;
};

}  // namespace weft::simd

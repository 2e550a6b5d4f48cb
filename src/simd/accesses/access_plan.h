// Chooses how each load and store is made. emit_access.cpp carries the choice out.
#pragma once

#include <array>
#include <span>
#include <string>

#include "simd/accesses/coalescing.h"
#include "simd/analysis/speculation.h"

namespace weft::simd {

enum class AccessMethod : u8 {
  Scalar,      ///< One scalar access for the gang, or for each vector that has a lane on.
  Broadcast,   ///< One scalar load for each vector; a vector with no lane on borrows another's address.
  Unmasked,    ///< Whole vectors, at whatever offsets they have.
  MaskedRun,   ///< Consecutive words, under the mask.
  Blend,       ///< Consecutive words of scratch memory are loaded, blended and stored.
  Redirect,    ///< Unmasked, with the lanes that are off pointed at harmless memory.
  LaneByLane,  ///< Unmasked, through a vector of pointers; a lane that is off borrows another's.
  Piecewise,   ///< Each word under the mask and its own bounds test. Always right where the base is scalar.
  Waterfall,   ///< Piecewise, in a turn for each set of pointers that lie close together. Always right.
};

/// What must be found true at run time.
enum AccessCheck : u8 {
  kInBounds = 1 << 0,  ///< For every member, in every active lane.
  kAllActive = 1 << 1,
  kAsPredicted = 1 << 2,  ///< The offsets have AccessPlan::predicted_steps, and the method uses those.
};

struct AccessAttempt {
  u8 checks = 0;
  AccessMethod method = AccessMethod::Piecewise;
  bool is_nearly_sure = false;  ///< So the attempts after it are cold.
};

/// The first attempt whose checks pass is made. The last has none.
struct AccessPlan {
  std::array<AccessAttempt, 3> storage;
  u32 count = 0;
  Steps predicted_steps{};

  std::span<const AccessAttempt> attempts() const { return std::span(storage).first(count); }
};

/// Such as "if in bounds and all active: unmasked; else piecewise".
std::string to_text(const AccessPlan& plan, u32 lanes);

class AccessPlanner {
 public:
  AccessPlanner(const ir::Function& function, const Shapes& shapes, const Target& target);

  const AccessGroup* group_at(ir::Value access) const { return groups_.at(access); }
  /// `is_all_on` says that every lane of the gang makes the access.
  AccessPlan plan(const AccessGroup& group, bool is_all_on);

 private:
  friend class GroupPlanner;
  std::optional<Prediction> useful_prediction(const AccessGroup& group);

  const ir::Function& function_;
  const Shapes& shapes_;
  const Target& target_;
  Speculation speculation_;
  AccessGroups groups_;
  Table<ir::Region, u32> speculated_in_;
  u32 speculated_count_ = 0;
};

}  // namespace weft::simd

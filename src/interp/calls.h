// Calls of routines, a few neighbouring invocations at a time.
#pragma once

#include <vector>

#include "ir/routine.h"

namespace weft::interp {

inline constexpr u32 kCallLanes = abi::Routine::kInterpretedLanes;

/// One call's operands in up to kCallLanes lanes.
struct CallLanes {
  ir::RoutineCall call;
  u32 count;
  const u64* addresses;
  std::vector<const u64*> arguments;
  std::vector<u64*> results;

  /// `lanes` has a bit for each that calls.
  void serve(u32 lanes) const {
    while (lanes != 0) lanes &= ~serve_first(lanes);
  }

 private:
  bool share_a_call(u32 lane, u32 other) const;
  u32 serve_first(u32 left) const;
};

}  // namespace weft::interp

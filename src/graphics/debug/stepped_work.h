// What a checked fragment kernel is given.
#pragma once

#include <vector>

#include "check/report.h"
#include "stages/work.h"

namespace weft::graphics {

struct SteppedWork : stages::FragmentWork {
  struct Nan {
    u32 target, invocation;
    check::Site origin;
  };

  /// For each colour attachment, a bit for each component of the shader's that has a bearing on it.
  std::array<u8, stages::kMaxColorTargets> used_components{};
  u32 real_targets = 0;  ///< A bit for each that takes floats.
  mutable std::vector<Nan> nans;
};

}  // namespace weft::graphics

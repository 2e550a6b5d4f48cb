// How many cores this process may keep busy.
#pragma once

#include <optional>
#include <string>

#include "base/id.h"

namespace weft::runtime {

/// The cores in its affinity mask, or its container's CPU quota where that is less.
u32 usable_cores();

/// The tightest cgroup (v1 or v2) CPU quota on this process, in cores, rounded up. `root` stands before every path.
std::optional<u32> cgroup_quota(const std::string& root = "");

}  // namespace weft::runtime

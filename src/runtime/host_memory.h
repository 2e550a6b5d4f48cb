// How much memory this process may use.
#pragma once

#include <string>

#include "base/id.h"

namespace weft::runtime {

/// In bytes. Each is the machine's, or its container's where that is less.
struct HostMemory {
  u64 total = 0;
  u64 available = 0;  ///< What is free, and caches that the system would give up.
};

/// `root` stands before every path.
HostMemory host_memory(const std::string& root = "");

}  // namespace weft::runtime

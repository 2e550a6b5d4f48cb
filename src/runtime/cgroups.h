// The control groups that limit this process, in version 1 or 2.
#pragma once

#include <string>
#include <vector>

namespace weft::runtime {

struct Cgroups {
  bool is_v1 = false;
  std::vector<std::string> folders;  ///< The process's own group, then each parent, whose limits bind it too.
};

/// Those that govern a controller, such as "cpu" or "memory". `root` stands before every path.
Cgroups cgroups_of(const std::string& controller, const std::string& root);

}  // namespace weft::runtime

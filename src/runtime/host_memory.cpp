#include "runtime/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string_view>

#include "base/pages.h"
#include "runtime/cgroups.h"

namespace weft::runtime {
namespace {

/// The number that follows `key` in a file, or that starts it. No limit reads as "max", which is none.
std::optional<u64> number_in(const std::string& path, std::string_view key = "") {
  std::ifstream file(path);
  std::string word;
  while (word != key && file >> word) {
  }
  u64 number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

HostMemory host_memory(const std::string& root) {
  const u64 physical = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * page_size();
  HostMemory memory{physical, number_in(root + "/proc/meminfo", "MemAvailable:").value_or(physical / 1024) * 1024};
  const auto [is_v1, folders] = cgroups_of("memory", root);
  for (const std::string& folder : folders) {
    const auto limit = number_in(folder + (is_v1 ? "/memory.limit_in_bytes" : "/memory.max"));
    if (!limit) continue;
    const u64 used = number_in(folder + (is_v1 ? "/memory.usage_in_bytes" : "/memory.current")).value_or(0);
    const u64 idle = number_in(folder + "/memory.stat", is_v1 ? "total_inactive_file" : "inactive_file").value_or(0);
    memory.total = std::min(memory.total, *limit);
    memory.available = std::min(memory.available, *limit - std::min(*limit, used - std::min(used, idle)));
  }
  return memory;
}

}  // namespace weft::runtime

#include "runtime/threads/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "runtime/cgroups.h"

namespace weft::runtime {
namespace {

/// No quota reads as "max" in v2 and as -1 in v1.
std::optional<u32> quota_of(const std::string& folder, bool is_v1) {
  i64 quota = 0, period = 0;
  if (is_v1) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  } else {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<u32>((quota + period - 1) / period);
}

u32 affinity_count() {
  std::array<cpu_set_t, 8> mask{};  // The call refuses a mask that is shorter than the kernel's.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof mask, mask.data());
}

}  // namespace

std::optional<u32> cgroup_quota(const std::string& root) {
  const auto [is_v1, folders] = cgroups_of("cpu", root);
  std::optional<u32> tightest;
  for (const std::string& folder : folders)
    if (const auto quota = quota_of(folder, is_v1)) tightest = std::min(*quota, tightest.value_or(*quota));
  return tightest;
}

u32 usable_cores() {
  static const std::optional<u32> quota = cgroup_quota();
  return std::min(affinity_count(), quota.value_or(~0U));
}

}  // namespace weft::runtime

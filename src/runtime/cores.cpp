#include "runtime/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace weft::runtime {
namespace {

/// The tree of cgroups that governs CPU time, and this process's place in it.
struct Cgroup {
  bool is_v1 = false;
  std::string path;
};

bool names_cpu(const std::string& controllers) { return ("," + controllers + ",").find(",cpu,") != std::string::npos; }

/// Lines are ID:CONTROLLERS:PATH. Where both versions are mounted, a controller that v1 lists is not v2's.
std::optional<Cgroup> own_cgroup(const std::string& root) {
  std::optional<Cgroup> unified;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (names_cpu(controllers)) return Cgroup{true, path};
    if (controllers.empty()) unified = {false, path};
  }
  return unified;
}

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

/// A parent's quota binds its children.
std::optional<u32> tightest_quota(const std::string& mount, std::string path, bool is_v1) {
  std::optional<u32> tightest;
  while (true) {
    if (const auto quota = quota_of(mount + path, is_v1)) tightest = std::min(*quota, tightest.value_or(*quota));
    const size_t slash = path.rfind('/');
    if (slash == std::string::npos) return tightest;
    path.resize(slash);
  }
}

u32 affinity_count() {
  std::array<cpu_set_t, 8> mask{};  // The call refuses a mask that is shorter than the kernel's.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof mask, mask.data());
}

}  // namespace

std::optional<u32> cgroup_quota(const std::string& root) {
  const auto cgroup = own_cgroup(root);
  if (!cgroup) return std::nullopt;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const size_t kind = line.find(cgroup->is_v1 ? " - cgroup " : " - cgroup2 ");
    if (kind == std::string::npos || (cgroup->is_v1 && !names_cpu(line.substr(line.rfind(' ') + 1)))) continue;
    // A container may be shown only its own part of the tree.
    std::string skipped, shown, mount;
    std::istringstream(line) >> skipped >> skipped >> skipped >> shown >> mount;
    if (shown == "/") shown.clear();
    const std::string below = cgroup->path.starts_with(shown) ? cgroup->path.substr(shown.size()) : "";
    return tightest_quota(root + mount, below, cgroup->is_v1);
  }
  return std::nullopt;
}

u32 usable_cores() {
  static const std::optional<u32> quota = cgroup_quota();
  return std::min(affinity_count(), quota.value_or(~0U));
}

}  // namespace weft::runtime

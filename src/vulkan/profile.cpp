#include "vulkan/profile.h"

#include <cstdlib>
#include <map>
#include <mutex>

#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

struct Profile {
  void write() {
    const std::lock_guard lock(mutex);
    std::multimap<u64, std::string_view, std::greater<>> longest_first;
    double total = 0;
    for (const auto& [name, times] : by_name) {
      if (times.dispatches > 0) longest_first.emplace(times.nanoseconds, name);
      total += static_cast<double>(times.nanoseconds);
    }
    log(LogLevel::Times, "{:21} {:>10} {:>6} {:>10} {:>10} {:>11}  workgroup", "pipeline", "ms", "%", "dispatches",
        "us each", "groups each");
    for (const auto& [nanoseconds, name] : longest_first) {
      const PipelineTimes& times = by_name.find(name)->second;
      const auto time = static_cast<double>(nanoseconds);
      const u64 count = times.dispatches;
      log(LogLevel::Times, "{:21} {:10.2f} {:6.1f} {:10} {:10.1f} {:11}  {} x {} x {}", name, time / 1e6,
          100 * time / total, count, time / 1e3 / static_cast<double>(count), times.groups / count, times.local_size[0],
          times.local_size[1], times.local_size[2]);
    }
  }

  std::mutex mutex;
  std::map<std::string, PipelineTimes, std::less<>> by_name;
};

}  // namespace

void PipelineTimes::add(u64 group_count, std::chrono::nanoseconds time) {
  ++dispatches;
  groups += group_count;
  nanoseconds += time.count();
}

PipelineTimes& times_of(const std::string& name, const std::array<u32, 3>& local_size) {
  static Profile& profile = *new Profile;  // Never destroyed: the pool may still be dispatching at the exit.
  [[maybe_unused]] static const int once = std::atexit([] { profile.write(); });
  const std::lock_guard lock(profile.mutex);
  PipelineTimes& times = profile.by_name[name];
  times.local_size = local_size;
  return times;
}

}  // namespace weft::vulkan

#include "vulkan/pipelines/profile.h"

#include <cstdlib>
#include <map>
#include <mutex>

#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

template <class Times>
using TimesByName = std::map<std::string, Times>;

/// Calls `write(name, times, nanoseconds)` for each that has run, the longest first.
template <class Times, class Write>
void write_rows(const TimesByName<Times>& all, const Write& write) {
  std::multimap<u64, const std::string*, std::greater<>> longest_first;
  for (const auto& [name, times] : all)
    if (times.nanoseconds > 0) longest_first.emplace(times.nanoseconds, &name);
  for (const auto& [nanoseconds, name] : longest_first) write(*name, all.at(*name), static_cast<double>(nanoseconds));
}

/// Shares the pass's time out among its pipelines, as its threads' time was. `whole` is 100%.
void write_pipelines(const PassTimes& pass, double whole) {
  std::multimap<u64, const std::string*, std::greater<>> longest_first;
  double threads_time = 0;
  for (const auto& [name, times] : pass.pipelines) {
    const u64 sum = std::max<u64>(times.geometry + times.coverage + times.shading, 1);
    longest_first.emplace(sum, &name);
    threads_time += static_cast<double>(sum);
  }
  const auto runs = static_cast<double>(pass.runs);
  for (const auto& [sum, name] : longest_first) {
    const PassTimes::OfPipeline& times = pass.pipelines.at(*name);
    const double time = static_cast<double>(pass.nanoseconds) * static_cast<double>(sum) / threads_time;
    log(LogLevel::Times, "{:10.2f} {:6.1f} {:21.1f} {:11.6g}    {}: geometry {}%, coverage {}%, shading {}%",
        time / 1e6, 100 * time / whole, time / 1e3 / runs, static_cast<double>(times.draws) / runs, *name,
        100 * times.geometry / sum, 100 * times.coverage / sum, 100 * times.shading / sum);
  }
}

struct Profile {
  void write() {
    const std::lock_guard lock(mutex);
    double total = 0;
    for (const auto& [name, times] : pipelines) total += static_cast<double>(times.nanoseconds);
    for (const auto& [name, times] : passes) total += static_cast<double>(times.nanoseconds);
    if (!pipelines.empty())
      log(LogLevel::Times, "{:21} {:>10} {:>6} {:>10} {:>10} {:>11}  workgroup", "pipeline", "ms", "%", "dispatches",
          "us each", "groups each");
    write_rows(pipelines, [&](const std::string& /*key*/, const PipelineTimes& times, double time) {
      const u64 count = times.dispatches;
      log(LogLevel::Times, "{:21} {:10.2f} {:6.1f} {:10} {:10.1f} {:11}  {} x {} x {}{}", times.shader, time / 1e6,
          100 * time / total, count, time / 1e3 / static_cast<double>(count), times.groups / count, times.local_size[0],
          times.local_size[1], times.local_size[2], times.name.empty() ? "" : "  \"" + times.name + "\"");
    });
    if (!passes.empty())
      log(LogLevel::Times, "{:>10} {:>6} {:>10} {:>10} {:>11}  pass", "ms", "%", "runs", "us each", "draws each");
    write_rows(passes, [&](const std::string& name, const PassTimes& times, double time) {
      const u64 count = times.runs;
      log(LogLevel::Times, "{:10.2f} {:6.1f} {:10} {:10.1f} {:11}  {}", time / 1e6, 100 * time / total, count,
          time / 1e3 / static_cast<double>(count), times.draws / count, name);
      write_pipelines(times, total);
    });
  }

  std::mutex mutex;
  TimesByName<PipelineTimes> pipelines;
  TimesByName<PassTimes> passes;
};

Profile& process_profile() {
  static Profile& profile = *new Profile;  // Never destroyed: the pool may still be working at the exit.
  [[maybe_unused]] static const int once = std::atexit([] { profile.write(); });
  return profile;
}

}  // namespace

void PipelineTimes::add(u64 group_count, std::chrono::nanoseconds time) {
  ++dispatches;
  groups += group_count;
  nanoseconds += time.count();
}

void PassTimes::add(u64 draw_count, std::chrono::nanoseconds time) {
  ++runs;
  draws += draw_count;
  nanoseconds += time.count();
}

graphics::DrawTimes& PassTimes::add_draw_of(const std::string& pipeline) {
  const std::lock_guard lock(process_profile().mutex);
  OfPipeline& times = pipelines[pipeline];
  ++times.draws;
  return times;
}

PipelineTimes& times_of(const std::string& shader, const std::string& name, const std::array<u32, 3>& local_size) {
  Profile& profile = process_profile();
  const std::lock_guard lock(profile.mutex);
  PipelineTimes& times = profile.pipelines[shader + name];
  times.shader = shader;
  times.name = name;
  times.local_size = local_size;
  return times;
}

PassTimes& times_of_pass(const std::string& name) {
  Profile& profile = process_profile();
  const std::lock_guard lock(profile.mutex);
  return profile.passes[name];
}

}  // namespace weft::vulkan

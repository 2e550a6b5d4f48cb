#include "race.h"

#include <malloc.h>
#include <sched.h>

#include <cmath>
#include <cstring>
#include <fstream>

#include "../host.h"
#include "device.h"

namespace {

constexpr unsigned kTimeLimitSeconds = 120;

// A compute shader with an empty main.
constexpr std::uint32_t kEmptyShader[] = {
    0x07230203, 0x00010000, 0,          5,          0, 0x00020011, 1, 0x0003000e, 0, 1,          0x0005000f, 5,
    1,          0x6e69616d, 0,          0x00060010, 1, 17,         1, 1,          1, 0x00020013, 2,          0x00030021,
    3,          2,          0x00050036, 2,          1, 0,          3, 0x000200f8, 4, 0x000100fd, 0x00010038};

/// Not every driver takes a thread count, so the process is held to that many cores too.
void limit_threads(int threads) {
  for (const char* name : {"WEFT_THREADS", "LP_NUM_THREADS"}) setenv(name, std::to_string(threads).c_str(), 1);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &cores) && --threads < 0) CPU_CLR(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("VmHWM:")) return 1024 * std::stod(line.substr(6));
  throw std::runtime_error("the system gives no peak memory");
}

Figures measure(const Kernel& kernel, const Settings& settings, const std::string& outputs_file) {
  const Device device(kernel, settings.robust);
  const auto run_ms = [&](VkCommandBuffer commands) { return 1e3 * seconds_for([&] { device.run(commands); }); };
  const auto fresh_run_ms = [&](VkCommandBuffer commands) {
    device.refill_buffers();
    return run_ms(commands);
  };
  // This keeps a driver's one-time set-up out of its compile time.
  device.run(device.record(device.compile(std::as_bytes(std::span(kEmptyShader))), {1, 1, 1}));

  // Some drivers compile at the first dispatch, so what one workgroup takes the first time, and not again, counts too.
  Figures figures{.run_ms = INFINITY};
  VkPipeline pipeline{};
  figures.compile_ms = 1e3 * seconds_for([&] { pipeline = device.compile(std::as_bytes(std::span(kernel.spirv))); });
  VkCommandBuffer one_group = device.record(pipeline, {1, 1, 1});
  const double first_ms = fresh_run_ms(one_group);
  figures.compile_ms += std::max(first_ms - fresh_run_ms(one_group), 0.0);

  VkCommandBuffer all_groups = device.record(pipeline, kernel.groups);
  for (double spent_ms = 0; spent_ms < 1e3 * settings.seconds;) {
    const double ms = run_ms(all_groups);
    figures.run_ms = std::min(figures.run_ms, ms);
    spent_ms += ms;
  }
  figures.run_ms = std::min(figures.run_ms, fresh_run_ms(all_groups));

  double bytes = peak_bytes();
  for (const BufferPlan& buffer : kernel.buffers) bytes -= buffer.bytes();
  figures.memory_mib = bytes / (1 << 20);
  std::ofstream outputs(outputs_file, std::ios::binary);
  for (const OutputCheck& check : kernel.checks)
    outputs.write(static_cast<const char*>(device.mapped[check.binding]), kernel.buffers[check.binding].bytes());
  if (!outputs.flush()) throw std::runtime_error("cannot write " + outputs_file);
  return figures;
}

/// Leaves its figures, or else why it has none, in the folder's `report`.
[[noreturn]] void be_child(const Kernel& kernel, const Driver& driver, const Settings& settings,
                           const std::string& folder) {
  alarm(kTimeLimitSeconds + static_cast<unsigned>(settings.seconds));
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) setenv(name, driver.manifest.c_str(), 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  if (settings.threads != 0) limit_threads(settings.threads);
  std::ofstream report(folder + "/report");
  try {
    const Figures figures = measure(kernel, settings, folder + "/outputs");
    report << figures.run_ms << ' ' << figures.compile_ms << ' ' << figures.memory_mib << std::flush;
    _exit(0);
  } catch (const std::exception& error) {
    report << error.what() << std::flush;
    _exit(1);
  }
}

Outcome measure_in_child(const Kernel& kernel, const Driver& driver, const Settings& settings,
                         const std::string& folder) {
  malloc_trim(0);  // The child's peak starts at what this process holds.
  const pid_t child = fork();
  if (child == 0) be_child(kernel, driver, settings, folder);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot start a process");
  if (WIFSIGNALED(status)) return {{}, WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status))};

  Outcome outcome;
  std::ifstream report(folder + "/report");
  if (status == 0 && report >> outcome.run_ms >> outcome.compile_ms >> outcome.memory_mib) return outcome;
  if (!std::getline(report, outcome.failure)) outcome.failure = "ended early";
  return outcome;
}

Outcome summarise(const std::vector<Outcome>& rounds) {
  if (!rounds.back().failure.empty()) return rounds.back();
  double best_ms = INFINITY;
  std::vector<double> compile_ms, memory_mib;
  for (const Outcome& round : rounds) {
    best_ms = std::min(best_ms, round.run_ms);
    compile_ms.push_back(round.compile_ms);
    memory_mib.push_back(round.memory_mib);
  }
  return {{best_ms, median(compile_ms), median(memory_mib)}, {}};
}

}  // namespace

std::vector<Outcome> race(const std::filesystem::path& source, const Settings& settings) {
  const TemporaryFolder folder;
  const Kernel kernel(source, folder.path + "/kernel.spv");
  const std::string outputs = folder.path + "/outputs", expected = folder.path + "/expected";
  std::vector<std::vector<Outcome>> rounds(settings.drivers.size());
  for (std::size_t turn = 0; turn < settings.rounds * rounds.size(); ++turn) {
    const std::size_t driver = turn % rounds.size();
    if (!rounds[driver].empty() && !rounds[driver].back().failure.empty()) continue;
    Outcome& outcome =
        rounds[driver].emplace_back(measure_in_child(kernel, settings.drivers[driver], settings, folder.path));
    if (!outcome.failure.empty()) continue;
    copy_file(outputs, expected, std::filesystem::copy_options::skip_existing);
    if (!kernel.agrees(read_file(outputs), read_file(expected))) outcome.failure = "wrong output";
  }
  std::vector<Outcome> outcomes(rounds.size());
  std::transform(rounds.begin(), rounds.end(), outcomes.begin(), summarise);
  return outcomes;
}

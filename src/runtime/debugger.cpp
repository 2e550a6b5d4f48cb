#include "runtime/debugger.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <cstdio>
#include <thread>

#include "check/names.h"
#include "ir/fail.h"
#include "opt/debug.h"
#include "runtime/pages.h"
#include "runtime/print_format.h"
#include "runtime/settings.h"

namespace weft::runtime {
namespace {

using opt::DebugArea;
using opt::PrintRecord;

struct TimeRanOut {};

std::atomic_ref<u32> stop_flag(std::byte* area) { return std::atomic_ref(reinterpret_cast<DebugArea*>(area)->stop); }

/// Sets the area's stop flag after a time, unless it is destroyed first.
class Watchdog {
 public:
  Watchdog(std::byte* area, double seconds) : thread_([=, this] { wait(area, seconds); }) {}
  ~Watchdog() {
    {
      const std::lock_guard lock(mutex_);
      is_dismissed_ = true;
    }
    dismissed_.notify_one();
    thread_.join();
  }

 private:
  void wait(std::byte* area, double seconds) {
    constexpr double kLongest = 1e9;  // More would overflow the clock.
    const std::chrono::duration<double> time(std::min(seconds, kLongest));
    std::unique_lock lock(mutex_);
    if (!dismissed_.wait_for(lock, time, [&] { return is_dismissed_; })) stop_flag(area) = 1;
  }

  std::mutex mutex_;
  std::condition_variable dismissed_;
  bool is_dismissed_ = false;
  std::thread thread_;
};

/// By workgroup, x first, and then by invocation. Each invocation's own stay in the order that it made them.
std::vector<const PrintRecord*> sorted_records(const std::byte* area) {
  std::vector<const PrintRecord*> records;
  for (u32 at = 0; at + sizeof(PrintRecord) <= DebugArea::kRecordBytes; at += records.back()->size) {
    const auto* record = reinterpret_cast<const PrintRecord*>(area + sizeof(DebugArea) + at);
    if (record->size == 0) break;
    records.push_back(record);
  }
  const auto key = [](const PrintRecord* r) {
    return std::array{r->group[2], r->group[1], r->group[0], r->local_index};
  };
  std::stable_sort(records.begin(), records.end(), [&](auto* a, auto* b) { return key(a) < key(b); });
  return records;
}

std::vector<PrintArgument> arguments_of(const PrintRecord& record) {
  const std::span stored(reinterpret_cast<const PrintRecord::Argument*>(&record + 1),
                         (record.size - sizeof record) / sizeof(PrintRecord::Argument));
  std::vector<PrintArgument> arguments;
  for (const PrintRecord::Argument& argument : stored)
    arguments.push_back({static_cast<ir::Type>(argument.type), argument.bits});
  return arguments;
}

}  // namespace

std::array<u32, 3> parse_invocation(std::string_view source, std::string_view text) {
  std::array<u32, 3> id{};
  const char* at = text.begin();
  for (u32& axis : id) {
    const auto [end, error] = std::from_chars(at, text.end(), axis);
    if (error == std::errc() && end == text.end()) return id;
    if (error != std::errc() || *end != ',') break;
    at = end + 1;
  }
  fail_invalid("{} is `{}`, but must be a global invocation id: X, X,Y or X,Y,Z", source, text);
}

opt::DebugOptions default_debug_options() {
  opt::DebugOptions options{.prints = true};
  if (const auto id = setting("WEFT_PRINT_ONLY")) options.print_only = parse_invocation("WEFT_PRINT_ONLY", *id);
  if (const auto text = setting("WEFT_TIMEOUT")) {
    const auto [end, error] = std::from_chars(text->begin(), text->end(), options.timeout_seconds);
    if (error != std::errc() || end != text->end() || !(options.timeout_seconds >= 0))
      fail_invalid("WEFT_TIMEOUT is `{}`, but must be a number of seconds", *text);
  }
  return options;
}

std::unique_ptr<const Debugger> Debugger::make(const ir::Module& module, const opt::DebugOptions& options) {
  const bool prints = options.prints && !module.strings.empty() &&
                      std::any_of(module.functions.begin(), module.functions.end(), opt::has_prints);
  return prints || options.timeout_seconds != 0 ? std::make_unique<Debugger>(module, options.timeout_seconds) : nullptr;
}

Debugger::Debugger(const ir::Module& module, double timeout_seconds)
    : source_{.strings = module.strings, .locations = module.locations}, timeout_seconds_(timeout_seconds) {}

void Debugger::check_time(const abi::Launch& launch) {
  if (stop_flag(launch.debug) != 0) throw TimeRanOut();
}

void Debugger::watch(const abi::Launch& launch, const std::function<void(const abi::Launch&)>& dispatch) const {
  const Pages area(sizeof(DebugArea) + DebugArea::kRecordBytes);
  abi::Launch watched = launch;
  watched.debug = area.data();
  try {
    std::optional<Watchdog> watchdog;
    if (timeout_seconds_ != 0) watchdog.emplace(area.data(), timeout_seconds_);
    dispatch(watched);
    check_time(watched);
  } catch (const TimeRanOut&) {
    print_records(area.data());
    fail_timeout(area.data());
  }
  print_records(area.data());
}

void Debugger::print_records(const std::byte* area) const {
  std::string out;
  for (const PrintRecord* record : sorted_records(area)) {
    const std::string line = format_print(source_.strings[record->format], arguments_of(*record));
    out.append(line).append(line.ends_with('\n') ? "" : "\n");
  }
  std::fwrite(out.data(), 1, out.size(), stdout);
  std::fflush(stdout);
  if (reinterpret_cast<const DebugArea*>(area)->used_bytes > DebugArea::kRecordBytes)
    fmt::print(stderr,
               "weft: the shader printed past the limit of {} MiB for a dispatch, so some messages are missing\n",
               DebugArea::kRecordBytes >> 20);
}

std::string Debugger::place_of(ir::Location location) const {
  if (!source_.locations.contains(location)) return "a loop with no line number (compile the shader with -g)";
  const ir::SourceLine& line = source_.locations[location];
  std::string place = fmt::format("the loop at {}:{}",
                                  source_.strings.contains(line.file) ? source_.strings[line.file] : "", line.line);
  if (source_.strings.contains(line.text)) place.append(": ").append(check::text_of(source_, line));
  return place;
}

void Debugger::fail_timeout(const std::byte* area) const {
  std::vector<DebugArea::Loop> loops;
  for (const DebugArea::Loop& loop : reinterpret_cast<const DebugArea*>(area)->loops)
    if (loop.trips != 0) loops.push_back(loop);
  std::stable_sort(loops.begin(), loops.end(), [](const auto& a, const auto& b) { return a.trips > b.trips; });
  std::string places;
  for (const DebugArea::Loop& loop : loops)
    places += fmt::format("\n  on trip {}{} of {}", loop.trips, loop.trips == ~0U ? " or later" : "",
                          place_of(loop.location));
  fail_limit("timeout: the shader was stopped after {} s{}", timeout_seconds_,
             places.empty() ? ", outside any loop" : places);
}

}  // namespace weft::runtime

#include "runtime/debugger.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <cstdio>
#include <thread>

#include "base/fail.h"
#include "base/pages.h"
#include "check/names.h"
#include "lower/debug.h"
#include "runtime/print_format.h"
#include "runtime/settings.h"

namespace weft::runtime {
namespace {

using lower::DebugArea;
using lower::PrintRecord;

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

/// None unless the text is from `least` to `most` numbers with commas between them.
std::optional<std::array<u32, 3>> parse_id(std::string_view text, size_t least, size_t most) {
  std::array<u32, 3> id{};
  const auto skip_spaces = [&](const char* at) {
    return std::find_if(at, text.end(), [](char c) { return c != ' '; });
  };
  const char* at = text.begin();
  for (size_t count = 1; count <= most; ++count) {
    const auto [end, error] = std::from_chars(skip_spaces(at), text.end(), id[count - 1]);
    if (error != std::errc()) break;
    at = skip_spaces(end);
    if (at == text.end()) return count >= least ? std::optional(id) : std::nullopt;
    if (*at++ != ',') break;
  }
  return std::nullopt;
}

}  // namespace

PrintFilter PrintFilter::parse(std::string_view source, std::string_view text) {
  constexpr struct {
    std::string_view prefix;
    Kind kind;
    size_t least, most;
  } kForms[] = {{"", Kind::Invocation, 1, 3},
                {"pixel:", Kind::Pixel, 2, 2},
                {"vertex:", Kind::Vertex, 1, 1},
                {"primitive:", Kind::Primitive, 1, 1}};
  for (const auto& form : kForms)
    if (text.starts_with(form.prefix))
      if (const auto id = parse_id(text.substr(form.prefix.size()), form.least, form.most)) return {form.kind, *id};
  fail_invalid("{} is `{}`, but must be a global invocation id: X, X,Y or X,Y,Z; or pixel:X,Y, vertex:N or primitive:N",
               source, text);
}

bool PrintFilter::admits(ir::Stage stage) const {
  switch (stage) {
    case ir::Stage::Compute: return kind == Kind::Invocation;
    case ir::Stage::Vertex: return kind == Kind::Vertex;
    case ir::Stage::Fragment: return kind == Kind::Invocation || kind == Kind::Pixel;
    default: return kind == Kind::Primitive;
  }
}

void PrintFilter::apply_to(opt::DebugOptions& options) const {
  options.prints = admits(ir::Stage::Compute);
  options.print_only = id;
}

Pixel parse_pixel(std::string_view source, std::string_view text) {
  const auto id = parse_id(text, 2, 2);
  if (!id) fail_invalid("{} is `{}`, but must be a pixel: X,Y", source, text);
  return {(*id)[0], (*id)[1]};
}

std::optional<Pixel> default_pixel() {
  const auto text = setting("WEFT_PIXEL");
  return text ? std::optional(parse_pixel("WEFT_PIXEL", *text)) : std::nullopt;
}

std::optional<PrintFilter> default_print_filter() {
  if (const auto text = setting("WEFT_PRINT_ONLY")) return PrintFilter::parse("WEFT_PRINT_ONLY", *text);
  if (const auto pixel = default_pixel()) return PrintFilter{PrintFilter::Kind::Pixel, {(*pixel)[0], (*pixel)[1]}};
  return std::nullopt;
}

opt::DebugOptions default_debug_options() {
  opt::DebugOptions options{.prints = true};
  if (const auto filter = default_print_filter()) filter->apply_to(options);
  if (const auto text = setting("WEFT_TIMEOUT")) {
    const auto [end, error] = std::from_chars(text->begin(), text->end(), options.timeout_seconds);
    if (error != std::errc() || end != text->end() || !(options.timeout_seconds >= 0))
      fail_invalid("WEFT_TIMEOUT is `{}`, but must be a number of seconds", *text);
  }
  return options;
}

void print_lines(std::span<const std::string> lines) {
  std::string out;
  for (const std::string& line : lines) {
    if (const PrintCapture::Sink* sink = PrintCapture::current()) {
      (*sink)(line);
    } else {
      out.append(line) += '\n';
    }
  }
  std::fwrite(out.data(), 1, out.size(), stdout);
  std::fflush(stdout);
}

std::unique_ptr<const Debugger> Debugger::make(const ir::Module& module, const opt::DebugOptions& options) {
  const bool prints = options.prints && !module.strings.empty() &&
                      std::any_of(module.functions.begin(), module.functions.end(), lower::has_prints);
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

std::vector<Debugger::Line> Debugger::take_prints(std::byte* area, const Wanted& is_wanted) const {
  std::vector<Line> lines;
  for (const PrintRecord* record : sorted_records(area)) {
    if (!is_wanted(record->group[0], record->local_index)) continue;
    std::string text = format_print(source_.strings[record->format], arguments_of(*record));
    if (text.ends_with('\n')) text.pop_back();
    lines.push_back({record->group[0], record->local_index, std::move(text)});
  }
  const u32 used = std::exchange(reinterpret_cast<DebugArea*>(area)->used_bytes, 0);
  std::fill_n(area + sizeof(DebugArea), std::min(used, DebugArea::kRecordBytes), std::byte{});
  if (used > DebugArea::kRecordBytes)
    fmt::print(stderr,
               "weft: the shader printed past the limit of {} MiB for a dispatch, so some messages are missing\n",
               DebugArea::kRecordBytes >> 20);
  return lines;
}

void Debugger::print_records(std::byte* area) const {
  std::vector<std::string> texts;
  for (Line& line : take_prints(area, [](u32, u32) { return true; })) texts.push_back(std::move(line.text));
  print_lines(texts);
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

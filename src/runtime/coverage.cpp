#include "runtime/coverage.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <fstream>

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/output_file.h"
#include "runtime/settings.h"

namespace weft::runtime {
namespace {

using LinesByFile = std::map<std::string, Coverage::Lines>;

void add_lines(Coverage::Lines& sum, const Coverage::Lines& more) {
  for (const auto& [line, count] : more) sum[line] += count;
}

std::vector<u64> counters_now(const lower::LineCounts& counts) {
  std::vector<u64> values;
  for (const u64& counter : counts.counters) values.push_back(__atomic_load_n(&counter, __ATOMIC_RELAXED));
  return values;
}

std::string to_lcov(const LinesByFile& files) {
  std::string text;
  for (const auto& [path, lines] : files) {
    text += fmt::format("TN:\nSF:{}\n", path);
    for (const auto& [line, count] : lines) text += fmt::format("DA:{},{}\n", line, count);
    const auto hit = std::ranges::count_if(lines, [](const auto& line) { return line.second != 0; });
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), hit);
  }
  return text;
}

/// Refuses whatever to_lcov() could not write again.
LinesByFile read_lcov(const std::string& path) {
  LinesByFile files;
  Coverage::Lines* lines = nullptr;
  std::ifstream file(path);
  u32 number = 1;
  for (std::string text; std::getline(file, text); ++number) {
    if (text.ends_with('\r')) text.pop_back();
    u32 line = 0;
    u64 count = 0;
    if (text.starts_with("SF:")) {
      lines = &files[text.substr(3)];
    } else if (lines != nullptr && std::sscanf(text.c_str(), "DA:%" SCNu32 ",%" SCNu64, &line, &count) == 2) {
      (*lines)[line] += count;
    } else if (!text.empty() && text != "TN:" && text != "end_of_record" && !text.starts_with("LF:") &&
               !text.starts_with("LH:")) {
      fail_invalid("{}:{}: this is not Weft's line coverage, so nothing is added to it", path, number);
    }
  }
  return files;
}

/// A file is replaced when it is written, so processes take turns by its folder.
class FolderLock {
 public:
  explicit FolderLock(const std::string& file)
      : folder_(open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
    while (flock(folder_, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  ~FolderLock() { close(folder_); }
  FolderLock(const FolderLock&) = delete;
  void operator=(const FolderLock&) = delete;

 private:
  int folder_;
};

struct DefaultCoverage {
  std::mutex mutex;
  std::map<std::string, Coverage> by_path;
};

// Never destroyed: kernels may still be counting when the program exits.
DefaultCoverage& default_coverages() {
  static auto* const all = new DefaultCoverage;
  return *all;
}

}  // namespace

const Coverage::Source& Coverage::source_of(const ir::Module& module, const ir::SourceLine& line) {
  const std::string name = line.file ? module.strings[line.file] : "";
  std::error_code missing;
  // Text that came from no file has a name such as `shader`.
  const bool may_be_a_path = !line.text || name.find_first_of("./") != std::string::npos;
  if (may_be_a_path && std::filesystem::is_regular_file(name, missing))
    return *sources_.insert({std::filesystem::canonical(name)}).first;
  return *sources_.insert({name, line.text ? module.strings[line.text] : ""}).first;
}

bool Coverage::count(ir::Module& module) {
  const FloatMode mode;  // Folding computes on this CPU.
  const std::lock_guard lock(mutex_);
  Counted& counted = modules_.emplace_back();
  lower::count_lines(module, counted.counts);
  std::map<ir::StringId, const Source*> files;
  for (const lower::LineCounts::Line& line : counted.counts.lines) {
    const ir::SourceLine& place = module.locations[line.location];
    const Source*& source = files[place.file];
    if (source == nullptr) source = &source_of(module, place);
    counted.places.grow_to(line.location) = {source, place.line};
  }
  return !counted.counts.lines.empty();
}

void Coverage::add_counts(const Counted& counted, std::span<const u64> counters, Totals& totals) {
  Totals own;
  for (const lower::LineCounts::Line& line : counted.counts.lines) {
    const auto [source, number] = counted.places[line.location];
    u64& count = own[source][number];
    count = std::max(count, counters[line.counter]);
  }
  for (const auto& [source, lines] : own) add_lines(totals[source], lines);
}

Coverage::Totals Coverage::all_totals() const {
  const std::lock_guard lock(mutex_);
  Totals totals;
  for (const Counted& counted : modules_) add_counts(counted, counters_now(counted.counts), totals);
  return totals;
}

std::map<std::string, Coverage::Lines> Coverage::totals() const {
  LinesByFile files;
  for (const auto& [source, lines] : all_totals()) {
    std::string name = source->name;
    for (u32 number = 2; files.contains(name); ++number) name = fmt::format("{} ({})", source->name, number);
    files[name] = lines;
  }
  return files;
}

/// Returns the path by which lcov's file should name it.
std::string Coverage::save_source(const Source& source, const std::string& beside) {
  if (source.text.empty() || !OutputFile(beside).is_replaced()) return source.name;
  const std::filesystem::path folder = std::filesystem::absolute(beside + ".sources").lexically_normal();
  std::string name = std::filesystem::path(source.name).filename();
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_' && c != '-'; });
  std::string path = folder / fmt::format("{:08x}-{}", std::hash<std::string>()(source.text) >> 32, name);
  std::error_code told_by_the_file;
  std::filesystem::create_directory(folder, told_by_the_file);
  OutputFile(path).write(source.text);
  return path;
}

void Coverage::write(const std::string& path) const {
  LinesByFile files;
  for (const auto& [source, lines] : all_totals()) add_lines(files[save_source(*source, path)], lines);
  OutputFile(path).write(to_lcov(files));
}

void Coverage::add_to(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto is_saved = [](const Counted& counted) { return counted.moved == counters_now(counted.counts); };
  if (std::ranges::all_of(modules_, is_saved)) return;
  const FolderLock turn(path);
  const OutputFile output(path);
  LinesByFile files = output.is_replaced() ? read_lcov(path) : LinesByFile();
  Totals totals;
  for (Counted& counted : modules_) {
    std::vector<u64> fresh = counters_now(counted.counts);
    counted.moved.resize(fresh.size());
    for (size_t i = 0; i < fresh.size(); ++i) fresh[i] -= std::exchange(counted.moved[i], fresh[i]);
    add_counts(counted, fresh, totals);
  }
  for (const auto& [source, lines] : totals) add_lines(files[save_source(*source, path)], lines);
  output.write(to_lcov(files));
}

void Coverage::check_file(const std::string& path) {
  if (OutputFile(path).is_replaced()) read_lcov(path);
}

Coverage* default_coverage() {
  const auto path = setting("WEFT_COVERAGE");
  if (!path) return nullptr;
  [[maybe_unused]] static const int once = std::atexit(save_default_coverage);
  DefaultCoverage& all = default_coverages();
  const std::lock_guard lock(all.mutex);
  const std::string whole = std::filesystem::absolute(*path);
  if (!all.by_path.contains(whole)) Coverage::check_file(whole);
  return &all.by_path[whole];
}

void save_default_coverage() {
  DefaultCoverage& all = default_coverages();
  const std::lock_guard lock(all.mutex);
  for (auto& [path, coverage] : all.by_path) {
    try {
      coverage.add_to(path);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "weft: WEFT_COVERAGE: %s\n", error.what());
    }
  }
}

}  // namespace weft::runtime

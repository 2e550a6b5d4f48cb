// How often each line of some shaders has run, and lcov's file of that.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "lower/line_counts.h"

namespace weft::runtime {

/// Safe to share between threads. It must outlast the kernels that it counts.
class Coverage {
 public:
  using Lines = std::map<u32, u64>;

  /// Makes a module, as the reader left it, count its lines here. Returns false if it has no line numbers.
  bool count(ir::Module& module);

  /// By the file's path, or where there is no such file, by the name that the module gives it, numbered if
  /// others have it too.
  std::map<std::string, Lines> totals() const;
  /// A source that no file holds is saved in the folder `path`.sources, so that genhtml can show it.
  void write(const std::string& path) const;
  /// Moves the counts so far into a file, to which any number of processes may add.
  void add_to(const std::string& path);
  /// Fails now if add_to() is sure to fail later.
  static void check_file(const std::string& path);

 private:
  struct Source {
    std::string name;
    std::string text;  // only where no file has it
    auto operator<=>(const Source&) const = default;
  };
  struct Counted {
    lower::LineCounts counts;
    Table<ir::Location, std::pair<const Source*, u32>> places;
    std::vector<u64> moved;  // how much of each counter add_to() has had; empty before its first call
  };
  struct InOrder {
    bool operator()(const Source* a, const Source* b) const { return *a < *b; }
  };
  using Totals = std::map<const Source*, Lines, InOrder>;

  const Source& source_of(const ir::Module& module, const ir::SourceLine& line);
  static void add_counts(const Counted& counted, std::span<const u64> counters, Totals& totals);
  Totals all_totals() const;
  static std::string save_source(const Source& source, const std::string& beside);

  mutable std::mutex mutex_;
  std::set<Source> sources_;
  std::deque<Counted> modules_;
};

/// What counts for the file that WEFT_COVERAGE names, or null. The counts are added to it when the process ends.
Coverage* default_coverage();
/// Adds them now. A failure is only told of, on standard error.
void save_default_coverage();

}  // namespace weft::runtime

// The flags of every subcommand that runs shaders, for finding what they do wrong.
#pragma once

#include "check/suppressions.h"
#include "cli/command.h"
#include "runtime/coverage.h"
#include "runtime/debugger.h"

namespace weft::cli {

/// --print-only, --timeout and --coverage. Each overrides its environment variable.
struct DebugFlags {
  std::string print_only;
  double timeout_seconds = 0;
  std::string coverage_path;

  /// `filter` and `filter_help` say what --print-only takes in this command.
  void declare(Arguments& arguments, const std::string& filter, const std::string& filter_help);
  std::optional<runtime::PrintFilter> print_filter() const;
  opt::DebugOptions options() const;

  /// What is to count lines, or null. Fails now if its file cannot take them.
  runtime::Coverage* coverage();
  void save_coverage();

 private:
  runtime::Coverage counts_;
};

/// --check, and the flags that imply it.
struct CheckFlags {
  bool is_named = false;
  bool wants_json = false;
  std::string suppressions_path, new_suppressions_path;

  void declare(Arguments& arguments);
  bool is_asked() const { return is_named || wants_json || !new_suppressions_path.empty(); }
  /// Fails now if a file is wrong.
  void read_files();
  /// Leaves out what is suppressed, and does with the rest what --json and --write-suppressions ask.
  std::vector<check::Report> settle(std::vector<check::Report> reports) const;
  /// The same, and without --json prints them. Returns whether there are any.
  bool tell(std::vector<check::Report> reports) const;

 private:
  check::Suppressions suppressions_;
};

}  // namespace weft::cli

#include "cli/debug_flags.h"

#include <filesystem>

#include "base/fail.h"
#include "cli/files.h"
#include "runtime/settings.h"

namespace weft::cli {

void DebugFlags::declare(Arguments& arguments, const std::string& filter, const std::string& filter_help) {
  arguments.heading("Debugging");
  arguments.text("--print-only", filter, print_only, filter_help);
  arguments.real("--timeout", "SECONDS", timeout_seconds, "Stop a shader after this long, and say in which loop");
  arguments.text("--coverage", "FILE", coverage_path, "Add how often each line ran to this lcov file");
}

std::optional<runtime::PrintFilter> DebugFlags::print_filter() const {
  return print_only.empty() ? runtime::default_print_filter() : runtime::PrintFilter::parse("--print-only", print_only);
}

opt::DebugOptions DebugFlags::options() const {
  if (!(timeout_seconds >= 0)) fail_invalid("--timeout {}: expected a number of seconds", timeout_seconds);
  opt::DebugOptions options = runtime::default_debug_options();
  if (const auto filter = print_filter()) filter->apply_to(options);
  if (timeout_seconds != 0) options.timeout_seconds = timeout_seconds;
  return options;
}

runtime::Coverage* DebugFlags::coverage() {
  if (coverage_path.empty()) coverage_path = runtime::setting("WEFT_COVERAGE").value_or("");
  if (coverage_path.empty()) return nullptr;
  runtime::Coverage::check_file(coverage_path);
  return &counts_;
}

void DebugFlags::save_coverage() {
  if (coverage_path.empty()) return;
  if (counts_.totals().empty())
    fail_invalid("there are no lines to count: compile the shader with -g, or give its GLSL");
  counts_.add_to(coverage_path);
}

void CheckFlags::declare(Arguments& arguments) {
  arguments.flag("--check", is_named, "Report races, stray indices and undefined values, and fail if there are any");
  arguments.flag("--json", wants_json, "Check, and print the reports as JSON");
  arguments.text("--suppressions", "FILE", suppressions_path, "Faults that the check is not to report");
  arguments.text("--write-suppressions", "FILE", new_suppressions_path, "Check, and add each fault to this file");
}

void CheckFlags::read_files() {
  suppressions_ = check::Suppressions::read(suppressions_path);
  if (new_suppressions_path.empty()) return;
  check_writable(new_suppressions_path);
  if (std::error_code missing; std::filesystem::is_regular_file(new_suppressions_path, missing))
    check::Suppressions::read(new_suppressions_path);
}

std::vector<check::Report> CheckFlags::settle(std::vector<check::Report> reports) const {
  reports = suppressions_.filter(std::move(reports));
  if (wants_json) write_file("-", check::to_json(reports));
  if (!new_suppressions_path.empty()) check::add_suppressions(new_suppressions_path, reports);
  return reports;
}

bool CheckFlags::tell(std::vector<check::Report> reports) const {
  reports = settle(std::move(reports));
  if (!wants_json)
    for (const check::Report& report : reports) fmt::print(stderr, "{}", check::to_text(report));
  return !reports.empty();
}

}  // namespace weft::cli

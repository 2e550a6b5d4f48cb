// Known faults, which are not to be reported. A file has one on each line, as `KIND: PLACE`.
#pragma once

#include <vector>

#include "check/report.h"

namespace weft::check {

class Suppressions {
 public:
  /// With no path, those of the file that WEFT_SUPPRESSIONS names, or none.
  static Suppressions read(std::string path = "");

  bool covers(const Report& report) const;
  std::vector<Report> filter(std::vector<Report> reports) const;

 private:
  struct Rule {
    std::optional<Kind> kind;  // none for any
    std::string place;         // a pattern, as for the shell
  };

  std::vector<Rule> rules_;
};

/// A line that covers each report, under a comment with its message.
std::string to_suppressions(std::span<const Report> reports);
/// Adds those that the file lacks, or makes it.
void add_suppressions(const std::string& path, std::vector<Report> reports);

}  // namespace weft::check

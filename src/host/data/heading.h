// What stands above a table's numbers: a title, notes, or the names of its columns.
#pragma once

#include <string_view>

#include "base/id.h"

namespace weft::host {

class Heading {
 public:
  /// Takes it from the front of `text`, if there is one and something follows it.
  explicit Heading(std::string_view& text);

  u64 line_count() const { return line_count_; }
  /// Refuses a last line that could be a row with values missing, or whose names do not fit rows of `width`.
  void check_against(u64 width, std::string_view file) const;

 private:
  u64 line_count_ = 0;
  std::string_view last_line_;  // empty where a blank one comes before the numbers
};

}  // namespace weft::host

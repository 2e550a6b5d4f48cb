// Numbers in text: a list, or a table as people, spreadsheets and programs save one.
#pragma once

#include <string_view>
#include <vector>

#include "base/id.h"

namespace weft::host {

struct TextTable {
  struct Row {
    u64 line = 0;  ///< From 1.
    u64 width = 0;
  };

  std::vector<std::string_view> cells;  ///< Each is a number, and points into the text.
  std::vector<Row> rows;                ///< Lines with no values are left out.
  bool has_empty_last_column = false;   ///< Or else each line merely ends in a separator.

  /// The first row whose width is not the first's, if there is one.
  const Row* ragged_row() const;
  u64 line_of(size_t cell) const;
};

/// Refuses a text that could stand for other numbers than it seems to, such as one with decimal commas or gaps.
/// `name` is for messages, and by its extension says whether the rows must have one width.
TextTable parse_table(std::string_view text, std::string_view name);

bool is_number(std::string_view word);

/// Whether `path` is read and written as numbers in text.
bool is_text_file(std::string_view path);

}  // namespace weft::host

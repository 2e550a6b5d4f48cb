// The memory that `weft run` gives a shader, and the typed parts of it that users name.
#pragma once

#include <map>

#include "binding/data_types.h"
#include "cli/values.h"

namespace weft::cli {

using binding::DataTypes;

/// One buffer's bytes, or the push constants'.
struct Block {
  struct Range {
    u64 start, end;
  };

  std::string bytes;
  std::vector<Range> given;        ///< What the user has set.
  std::vector<u64> shape;          ///< Of the last .npy file that was read into it.
  std::map<u64, Block> referents;  ///< What the buffer device address at each offset points to.
};

struct Place {
  Block* block = nullptr;
  ir::DataTypeId type;
  u64 offset = 0;
  std::string name;  ///< As the user wrote it.

  /// How many elements of its runtime array the block holds.
  u64 length(const DataTypes& types) const;
  Place member(const DataTypes& types, size_t index) const;
  Place element(const DataTypes& types, u64 index) const;
};

/// Sets `place` from a file, a list of values, or a generator such as "zeros:64".
void fill_place(const DataTypes& types, const Place& place, const std::string& source);

/// "NAME = VALUE" lines. Arrays are cut short after `most_elements`.
std::string format_place(const DataTypes& types, const Place& place, u64 most_elements);

/// The contents of the file `path`: .npy, text or raw bytes, by its extension.
std::string encode_place(const DataTypes& types, const Place& place, const std::string& path);

/// Whether `path` is read and written as numbers in text.
bool is_text_file(std::string_view path);
/// Whether it is text whose lines are the rows of a table.
bool is_table_file(std::string_view path);

}  // namespace weft::cli

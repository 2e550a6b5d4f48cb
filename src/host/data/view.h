// The memory that a shader is given, and the typed parts of it that users name.
#pragma once

#include <map>

#include "binding/data_types.h"
#include "host/data/npy.h"

namespace weft::host {

using binding::DataTypes;

/// One buffer's bytes, or the push constants'.
struct Block {
  struct Range {
    u64 start, end;
  };

  std::string bytes;
  std::span<std::byte> lent;       ///< The user's own memory, which stands in place of `bytes` unless it is empty.
  std::vector<Range> given;        ///< What the user has set.
  std::vector<u64> shape;          ///< Of the last .npy file that was read into it.
  std::map<u64, Block> referents;  ///< What the buffer device address at each offset points to.
};

/// A typed part of a block.
struct View {
  Block* block = nullptr;
  ir::DataTypeId type;
  u64 offset = 0;
  std::string name;  ///< As the user wrote it.

  /// How many elements of its runtime array the block holds.
  u64 length(const DataTypes& types) const;
  View member(const DataTypes& types, size_t index) const;
  View element(const DataTypes& types, u64 index) const;
  /// The part that a path such as ".lights[2].colour" names. A buffer device address stands for what it points to.
  View follow(const DataTypes& types, std::string_view path) const;
};

/// Sets `view` from a file, a list of values, or a generator such as "zeros:64".
void fill_view(const DataTypes& types, const View& view, const std::string& source);
/// Converts each value to its scalar's type. `source` names the array in messages.
void fill_view(const DataTypes& types, const View& view, const NpyArray& array, std::string_view source);
/// Makes `memory`, which holds `array`, all of the view's block, if each value already has its type and its place.
/// Returns whether it did. Either way it refuses what fill_view() would for its shape.
bool lend_to_view(const DataTypes& types, const View& view, const NpyArray& array, std::span<std::byte> memory,
                  std::string_view source);
/// Converts each value back into `memory`, which holds the array that the view was filled from.
void store_view(const DataTypes& types, const View& view, const NpyArray& array, std::span<std::byte> memory);

/// "NAME = VALUE" lines. Arrays are cut short after `most_elements`.
std::string format_view(const DataTypes& types, const View& view, u64 most_elements);

/// The contents of the file `path`: .npy, text or raw bytes, by its extension.
std::string encode_view(const DataTypes& types, const View& view, const std::string& path);

/// By its name or its number.
std::optional<size_t> find_member(const ir::DataType& type, std::string_view name);

}  // namespace weft::host

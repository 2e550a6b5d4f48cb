// NumPy's .npy files.
#pragma once

#include <span>

#include "host/data/values.h"

namespace weft::host {

/// In C order and the host's byte order, with no padding. A boolean is a byte, and a complex number two floats.
struct NpyArray {
  struct Run {
    ScalarType type;
    u64 count = 1;
    u64 offset = 0;  ///< In an item as the file has it.
  };

  std::vector<u64> shape;
  std::vector<Run> item;            ///< The scalars of one item: one, unless the dtype is complex or has fields.
  std::vector<std::string> fields;  ///< The names of a structured dtype's outermost fields.
  bool is_boolean = false;
  u64 stored_item_bytes = 0;
  u64 scalar_count = 0;
  std::string data;

  /// Gives each scalar's bits and type in turn, `scalar_count` times.
  class Cursor {
   public:
    explicit Cursor(const NpyArray& array) : array_(array) {}
    std::pair<u64, ScalarType> next();

   private:
    const NpyArray& array_;
    size_t offset_ = 0, run_ = 0, taken_ = 0;
  };

  /// Gives each scalar's offset and type in turn, in the data of a file that is in C order.
  class StoredCursor {
   public:
    explicit StoredCursor(const NpyArray& array) : array_(array) {}
    std::pair<u64, ScalarType> next();

   private:
    const NpyArray& array_;
    size_t item_ = 0, run_ = 0, taken_ = 0;
  };
};

bool has_npy_magic(std::string_view bytes);

/// Reads versions 1 to 3, in either order and byte order. `name` starts each error.
NpyArray parse_npy(std::string_view bytes, std::string_view name);

/// An array with no `data`, from the Python literal that a header holds.
NpyArray describe_npy(std::string_view header, std::string_view name);
/// The same, with the data that follows the header.
NpyArray unpack_npy(std::string_view header, std::string_view stored, std::string_view name);

/// A dtype as a header gives it, with its quotes.
std::string npy_dtype(ScalarType type);
/// As Python writes a tuple.
std::string npy_shape(std::span<const u64> shape);
/// What comes before the data.
std::string npy_header(std::string_view dtype, std::span<const u64> shape);

}  // namespace weft::host

// NumPy's .npy files.
#pragma once

#include <span>

#include "cli/values.h"

namespace weft::cli {

/// In C order and the host's byte order, with no padding. A boolean is a byte, and a complex number two floats.
struct NpyArray {
  struct Run {
    ScalarType type;
    u64 count = 1;
  };

  std::vector<u64> shape;
  std::vector<Run> item;            ///< The scalars of one item: one, unless the dtype is complex or has fields.
  std::vector<std::string> fields;  ///< The names of a structured dtype's outermost fields.
  bool is_boolean = false;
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
};

bool has_npy_magic(std::string_view bytes);

/// Reads versions 1 to 3, in either order and byte order. `name` starts each error.
NpyArray parse_npy(std::string_view bytes, std::string_view name);

/// A dtype as a header gives it, with its quotes.
std::string npy_dtype(ScalarType type);
/// As Python writes a tuple.
std::string npy_shape(std::span<const u64> shape);
/// What comes before the data.
std::string npy_header(std::string_view dtype, std::span<const u64> shape);

}  // namespace weft::cli

// The format strings of debugPrintfEXT.
#pragma once

#include <span>
#include <string>

#include "ir/type.h"

namespace weft::runtime {

struct PrintArgument {
  ir::Type type;
  u64 bits;
};

/// Takes C's conversions for numbers, and `%v3f` for a vector. The format is data: a conversion that is unknown or
/// has no argument left is copied as it is, and an argument is read by its own type whatever the conversion says.
std::string format_print(std::string_view format, std::span<const PrintArgument> arguments);

}  // namespace weft::runtime

// The values of flags.
#pragma once

#include <array>

#include "binding/scalars.h"

namespace weft::host {

using binding::ScalarType;

/// Splits at commas and white space. A comma with no value on one side of it, in its line, gives an empty one.
std::vector<std::string_view> split_values(std::string_view text, char comma = ',');

/// Reads "X", "X,Y" or "X,Y,Z", which may also be written with `x`. An axis that is left out is `otherwise`.
std::array<u32, 3> parse_extent(std::string_view option, std::string_view text, u32 otherwise = 1);

struct Assignment {
  std::string name, value;
};

/// Splits "NAME=VALUE", the argument of `option`.
Assignment parse_assignment(std::string_view option, std::string_view text);

}  // namespace weft::host

// Numbers as users type and read them.
#pragma once

#include <optional>
#include <string>

#include "ir/type.h"

namespace weft::binding {

struct ScalarType {
  ir::Type type = ir::Type::Void;
  bool is_signed = false;  ///< Only of an integer.
  bool operator==(const ScalarType&) const = default;
};

/// As GLSL spells it.
std::string name_of(ScalarType type);

/// The bits of `text` as a value of `type`, if it is one. Floats are rounded, and hexadecimal gives the bits.
std::optional<u64> parse_scalar(std::string_view text, ScalarType type);

/// The shortest text that parse_scalar() reads as the same value.
std::string format_scalar(u64 bits, ScalarType type);

/// The same value in another type. There is none if that is out of range, or if an integer would lose a fraction.
std::optional<u64> convert_scalar(u64 bits, ScalarType from, ScalarType to);

}  // namespace weft::binding

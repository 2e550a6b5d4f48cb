// C++'s numbers as a shader's.
#pragma once

#include "base/fail.h"
#include "binding/scalars.h"
#include "weft/data.h"

namespace weft::api {

inline binding::ScalarType scalar_type_of(NumberType type) {
  if (type.kind == NumberType::Kind::Bool) return {ir::Type::Bool};
  if (type.kind == NumberType::Kind::Float) return {ir::float_type(8 * type.bytes)};
  return {ir::int_type(8 * type.bytes), type.kind == NumberType::Kind::Signed};
}

/// Throws, naming `what`, unless the value fits.
inline u64 bits_as(const Number& number, binding::ScalarType type, std::string_view what) {
  const binding::ScalarType given = scalar_type_of(number.type);
  const std::optional<u64> bits = convert_scalar(number.bits, given, type);
  if (!bits)
    fail_invalid("`{}` has type {}, which cannot hold {}", what, name_of(type), format_scalar(number.bits, given));
  return *bits;
}

}  // namespace weft::api

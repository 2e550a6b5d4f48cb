#include "binding/scalars.h"

#include <charconv>
#include <cmath>

#include "base/fail.h"

namespace weft::binding {
namespace {

using ir::Type;

template <class T, class... Base>
std::optional<T> whole_text_as(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<u64> integer_as(bool is_negative, u64 magnitude, ScalarType to) {
  const u64 most = to.is_signed ? ir::sign_bit(to.type) - !is_negative : is_negative ? 0 : ir::all_ones(to.type);
  if (magnitude > most) return std::nullopt;
  return (is_negative ? -magnitude : magnitude) & ir::all_ones(to.type);
}

std::optional<u64> real_as(double value, ScalarType to) {
  if (ir::is_float(to.type)) {
    const u64 bits = ir::float_bits(to.type, value);
    const bool overflows = std::isfinite(value) && std::isinf(ir::float_value(to.type, bits));
    return overflows ? std::nullopt : std::optional(bits);
  }
  if (value != std::trunc(value) || std::fabs(value) >= 0x1p64) return std::nullopt;
  return integer_as(value < 0, static_cast<u64>(std::fabs(value)), to);
}

std::string format_half(u64 bits) {
  const double value = ir::float_value(Type::F16, bits);
  for (int digits = 1; digits <= 5; ++digits) {
    const double rounded = whole_text_as<double>(fmt::format("{:.{}g}", value, digits)).value_or(value);
    if (ir::float_bits(Type::F16, rounded) == bits) return fmt::format("{}", rounded);
  }
  return fmt::format("{}", value);
}

}  // namespace

std::string name_of(ScalarType type) {
  switch (type.type) {
    case Type::Bool: return "bool";
    case Type::F16: return "float16_t";
    case Type::F32: return "float";
    case Type::F64: return "double";
    case Type::I32: return type.is_signed ? "int" : "uint";
    default: return fmt::format("{}int{}_t", type.is_signed ? "" : "u", ir::bit_width(type.type));
  }
}

std::optional<u64> parse_scalar(std::string_view text, ScalarType type) {
  // A boolean in a buffer is a uint.
  if (text == "true" || text == "false") return real_as(text == "true", type);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    const std::optional<u64> bits = whole_text_as<u64>(text.substr(2), 16);
    return bits && *bits <= ir::all_ones(type.type) ? bits : std::nullopt;
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const bool is_negative = text.starts_with('-');
  if (const auto magnitude = whole_text_as<u64>(text.substr(is_negative)); magnitude && !ir::is_float(type.type))
    return integer_as(is_negative, *magnitude, type);
  // Going through a double would round a float twice.
  if (const auto single = whole_text_as<float>(text); single && type.type == Type::F32) return real_as(*single, type);
  const std::optional<double> value = whole_text_as<double>(text);
  if (!value || (!ir::is_float(type.type) && std::fabs(*value) >= 0x1p53)) return std::nullopt;
  return real_as(*value, type);
}

std::string format_scalar(u64 bits, ScalarType type) {
  switch (type.type) {
    case Type::Bool: return bits != 0 ? "true" : "false";
    case Type::F16:
    case Type::F32:
    case Type::F64: break;
    default: return type.is_signed ? fmt::format("{}", ir::sign_extend(type.type, bits)) : fmt::format("{}", bits);
  }
  const double value = ir::float_value(type.type, bits);
  if (std::isnan(value)) return "nan";
  if (type.type == Type::F16) return format_half(bits);
  return type.type == Type::F32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::optional<u64> convert_scalar(u64 bits, ScalarType from, ScalarType to) {
  if (from == to) return bits;
  if (ir::is_float(from.type)) return real_as(ir::float_value(from.type, bits), to);
  const bool is_negative = from.is_signed && (bits & ir::sign_bit(from.type)) != 0;
  const u64 magnitude = is_negative ? -static_cast<u64>(ir::sign_extend(from.type, bits)) : bits;
  if (!ir::is_float(to.type)) return integer_as(is_negative, magnitude, to);
  const double value = to.type == Type::F32 ? static_cast<float>(magnitude) : static_cast<double>(magnitude);
  return real_as(is_negative ? -value : value, to);
}

}  // namespace weft::binding

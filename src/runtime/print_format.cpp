#include "runtime/print_format.h"

#include <algorithm>
#include <cstdio>
#include <optional>

namespace weft::runtime {
namespace {

struct Conversion {
  std::string prefix;  // "%", flags, width and precision, all safe to give to printf
  u32 count = 1;       // of a vector's components
  char letter = 0;
};

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Takes a conversion from the front of `format`, which starts with '%'.
std::optional<Conversion> take_conversion(std::string_view& format) {
  std::string_view rest = format.substr(1);
  const auto take = [&](std::string_view set, size_t most) {
    const size_t count = std::min({rest.find_first_not_of(set), rest.size(), most});
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  constexpr std::string_view kDigits = "0123456789";
  Conversion conversion{"%"};
  conversion.prefix += take("-+ #0", 5);
  conversion.prefix += take(kDigits, 3);
  if (!take(".", 1).empty()) conversion.prefix.append(".").append(take(kDigits, 3));
  if (!take("v", 1).empty()) {
    const std::string_view count = take("234", 1);
    if (count.empty()) return std::nullopt;
    conversion.count = count[0] - '0';
  }
  take("lh", 2);
  const std::string_view letter = take("diouxXaAeEfFgG", 1);
  if (letter.empty()) return std::nullopt;
  conversion.letter = letter[0];
  // Vulkan's layer spells a 64-bit integer "%ul" as well as "%lu".
  if (conversion.letter == 'u') take("l", 1);
  format = rest;
  return conversion;
}

void append_printf(std::string& out, const std::string& conversion, auto value) {
  char text[2048];  // A width and a precision have three digits at most, and a double has 309 before its point.
  const int size = std::snprintf(text, sizeof text, conversion.c_str(), value);
  out.append(text, std::clamp<int>(size, 0, sizeof text - 1));
}

void append_argument(std::string& out, const Conversion& conversion, PrintArgument argument) {
  const bool wants_integer = is_one_of(conversion.letter, "diouxX");
  const bool wants_bits = is_one_of(conversion.letter, "xX");
  if (is_float(argument.type) && !wants_bits)
    return append_printf(out, conversion.prefix + (wants_integer ? 'g' : conversion.letter),
                         float_value(argument.type, argument.bits));
  const i64 value = is_int(argument.type) ? sign_extend(argument.type, argument.bits) : static_cast<i64>(argument.bits);
  if (!wants_integer) return append_printf(out, conversion.prefix + conversion.letter, static_cast<double>(value));
  const bool is_signed = is_one_of(conversion.letter, "di");
  append_printf(out, conversion.prefix + "ll" + conversion.letter,
                static_cast<long long>(is_signed ? value : argument.bits));
}

}  // namespace

std::string format_print(std::string_view format, std::span<const PrintArgument> arguments) {
  std::string out;
  while (!format.empty()) {
    std::string_view rest = format;
    const std::optional<Conversion> conversion = format[0] == '%' ? take_conversion(rest) : std::nullopt;
    if (!conversion || conversion->count > arguments.size()) {
      out += format[0];
      format.remove_prefix(format.starts_with("%%") ? 2 : 1);
      continue;
    }
    for (u32 i = 0; i < conversion->count; ++i)
      append_argument(out.append(i == 0 ? "" : ", "), *conversion, arguments[i]);
    arguments = arguments.subspan(conversion->count);
    format = rest;
  }
  return out;
}

}  // namespace weft::runtime

#include "host/data/values.h"

#include <algorithm>

#include "base/fail.h"

namespace weft::host {

std::vector<std::string_view> split_values(std::string_view text, char comma) {
  const std::string separators = std::string(" \t\r\n") + comma;
  std::vector<std::string_view> values;
  bool has_value = false, follows_comma = false;  // of the cell at hand
  for (size_t at = 0; at <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, at), text.size());
    const char separator = end < text.size() ? text[end] : '\n';
    const bool ends_cell = separator != ' ' && separator != '\t';
    const bool is_empty_cell = ends_cell && !has_value && (follows_comma || separator == comma);
    if (end != at || is_empty_cell) values.push_back(text.substr(at, end - at));
    has_value = !ends_cell && (has_value || end != at);
    if (ends_cell) follows_comma = separator == comma;
    at = end + 1;
  }
  return values;
}

std::array<u32, 3> parse_extent(std::string_view option, std::string_view text, u32 otherwise) {
  std::string with_commas(text);
  std::replace(with_commas.begin(), with_commas.end(), 'x', ',');
  const std::vector<std::string_view> axes = split_values(with_commas);
  std::array<u32, 3> extent{otherwise, otherwise, otherwise};
  bool is_valid = !axes.empty() && axes.size() <= extent.size();
  for (size_t axis = 0; is_valid && axis < axes.size(); ++axis) {
    const std::optional<u64> size = parse_scalar(axes[axis], ScalarType{ir::Type::I32});
    // "1,000,000" is not three axes.
    is_valid = size.has_value() && !(axes[axis].size() > 1 && axes[axis][0] == '0');
    extent[axis] = size.value_or(0);
  }
  if (!is_valid) fail_invalid("{} {}: expected one to three whole numbers, as in 64 or 16,16", option, text);
  return extent;
}

Assignment parse_assignment(std::string_view option, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos || equals + 1 == text.size())
    fail_invalid("{} {}: expected NAME=VALUE", option, text);
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

}  // namespace weft::host

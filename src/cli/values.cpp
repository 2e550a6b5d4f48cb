#include "cli/values.h"

#include <algorithm>

#include "ir/fail.h"

namespace weft::cli {

std::vector<std::string_view> split_values(std::string_view text) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  std::vector<std::string_view> values;
  for (size_t start = text.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(kSeparators, start);
    values.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSeparators, end);
    const std::string_view gap = text.substr(std::min(end, text.size()), start - end);
    if (gap.find(',') != gap.rfind(',')) values.push_back(gap.substr(gap.find(',') + 1, 0));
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
    is_valid = size.has_value();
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

}  // namespace weft::cli

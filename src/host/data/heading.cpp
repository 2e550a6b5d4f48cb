#include "host/data/heading.h"

#include <vector>

#include "base/fail.h"
#include "host/data/lines.h"
#include "host/data/table.h"

namespace weft::host {
namespace {

constexpr std::string_view kSeparators = ",;\t", kSeparatorsAndSpace = ",;\t ";

std::vector<std::string_view> pieces_of(std::string_view line, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for_each_piece(line, separators, [&](std::string_view piece) {
    if (!trimmed(piece).empty()) pieces.push_back(unquoted(trimmed(piece)));
  });
  return pieces;
}

bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// "Run 12 of the wind tunnel" is, and "n/a,1,2" is not.
bool is_prose(std::string_view line) {
  const std::vector<std::string_view> words = pieces_of(line, kSeparatorsAndSpace);
  return std::ranges::any_of(line, is_letter) && std::ranges::none_of(pieces_of(line, kSeparators), is_number) &&
         2 * std::ranges::count_if(words, is_number) < std::ssize(words);
}

}  // namespace

Heading::Heading(std::string_view& text) {
  bool has_prose = false;
  std::string_view rest = text, last_line;
  for (u64 count = 0; !rest.empty(); ++count) {
    const std::string_view from_here = rest, line = take_line(rest);
    if (line.starts_with("# ")) continue;
    if (line.find_first_not_of(kSeparatorsAndSpace) == kNowhere) {
      last_line = {};
    } else if (is_prose(line)) {
      has_prose = true;
      last_line = line;
    } else {
      if (has_prose) text = from_here, line_count_ = count, last_line_ = last_line;
      return;
    }
  }
}

void Heading::check_against(u64 width, std::string_view file) const {
  if (last_line_.empty()) return;
  const auto refuse = [&](std::string_view why) {
    fail_invalid("`{}` in {}, line {}, {}", last_line_.substr(0, 80), file, line_count_, why);
  };
  const std::vector<std::string_view> fields = pieces_of(last_line_, kSeparators);
  const std::vector<std::string_view> words = pieces_of(last_line_, kSeparatorsAndSpace);
  const auto is_like_a_value = [](std::string_view field) { return field.find_first_of("0123456789+-.#") == 0; };
  if (words.size() <= width + 1 &&
      (std::ranges::any_of(words, is_number) || std::ranges::any_of(fields, is_like_a_value)))
    refuse("is not a number in every cell");
  if (words.size() == width && std::ranges::count(words, words[0]) == std::ssize(words))
    refuse("is not a number, and could be a heading or stand for a value: leave it out, or put a blank line after it");
  // pandas and R number the rows in a first column that has no name.
  const bool are_names = fields.size() > 1 || last_line_.starts_with(',') || last_line_.starts_with("\"\",");
  if ((are_names && fields.size() != width) || (last_line_.starts_with('"') && words.size() + 1 == width))
    refuse(fmt::format("does not name {} columns, as the rows have: leave out any column of row numbers", width));
}

}  // namespace weft::host

// Cuts text into lines and cells.
#pragma once

#include <algorithm>
#include <string_view>

namespace weft::host {

inline constexpr size_t kNowhere = std::string_view::npos;

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  const size_t first = text.find_first_not_of(kBlanks);
  return first == kNowhere ? text.substr(0, 0) : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

inline std::string_view unquoted(std::string_view cell) {
  return cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"') ? cell.substr(1, cell.size() - 2) : cell;
}

/// A line ends in LF, CR or CRLF, or in the CRCRLF that Python's csv module leaves on Windows.
inline std::string_view take_line(std::string_view& text) {
  const size_t end =
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
  const std::string_view line = text.substr(0, end), rest = text.substr(end);
  text = rest.substr(rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
  return line;
}

/// Calls `visit` with each piece between any of `separators`, the empty ones too.
inline void for_each_piece(std::string_view text, std::string_view separators, auto visit) {
  for (size_t end = 0; end != kNowhere; text.remove_prefix(end == kNowhere ? 0 : end + 1)) {
    end = text.find_first_of(separators);
    visit(text.substr(0, end));
  }
}

}  // namespace weft::host

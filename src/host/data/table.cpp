#include "host/data/table.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/fail.h"
#include "glsl/files.h"
#include "host/data/heading.h"
#include "host/data/lines.h"
#include "host/data/values.h"

namespace weft::host {
namespace {

bool is_table_file(std::string_view path) {
  return glsl::has_extension(path, ".csv") || glsl::has_extension(path, ".tsv");
}

std::string_view without_empty_last_rows(std::string_view text) {
  const size_t last = text.find_last_not_of(",; \t\r\n");
  return last == kNowhere ? text : text.substr(0, text.find_first_of("\r\n", last));
}

bool do_all_lines_end_in_separators(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (!trimmed(line).empty() && !line.starts_with("# ") && line.find_last_of(",;\t") != line.size() - 1) return false;
  }
  return true;
}

size_t take_digits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

/// How a text that has commas or spaces could be one number as some country writes it: 1,5 or 1,234.5 or 1 234.
struct LocalNumber {
  bool is_possible = false;
  bool is_certain = false;  ///< A part after the first starts with a zero, as no number of its own does: 1,05 or 3 000.

  explicit LocalNumber(std::string_view text) {
    if (text.find_first_of(", ") == kNowhere) return;
    text.remove_prefix(text.starts_with('-') || text.starts_with('+'));
    const bool starts_with_zero = text.starts_with('0');
    const size_t leading = take_digits(text);
    if (leading == 0 || (starts_with_zero && leading > 1) || text.empty()) return;
    bool has_inner_zero = false;
    const char mark = text[0];
    const auto is_at_thousands = [&] {
      std::string_view rest = text.substr(1);
      return text[0] == mark && take_digits(rest) == 3;
    };
    bool has_thousands = false;
    while (leading <= 3 && !starts_with_zero && !text.empty() && is_at_thousands()) {
      has_thousands = true;
      has_inner_zero |= text[1] == '0' && mark != '.';
      text.remove_prefix(4);
    }
    if ((text.starts_with(',') || text.starts_with('.')) && !(has_thousands && text[0] == mark)) {
      const bool hides_zero = text.starts_with(",0");
      text.remove_prefix(1);
      const size_t digits = take_digits(text);
      if (digits == 0) return;
      has_inner_zero |= hides_zero && digits > 1;
    }
    const bool has_exponent = text.size() > 1 && (text[0] == 'e' || text[0] == 'E') && is_number(text.substr(1));
    is_possible = (text.empty() || has_exponent) && std::string_view(",. ").find(mark) != kNowhere;
    is_certain = is_possible && has_inner_zero;
  }
};

class TableParser {
 public:
  TableParser(std::string_view text, std::string_view name)
      : name_(name), is_table_(is_table_file(name)), has_lines_(text.find_first_of("\r\n") != kNowhere) {
    const Heading heading(text);
    line_ = heading.line_count();
    comma_ = text.find(',') == kNowhere ? ';' : ',';
    if (has_lines_) text = without_empty_last_rows(text);
    table.has_empty_last_column = has_lines_ && do_all_lines_end_in_separators(text);
    while (!text.empty()) read_line(take_line(text));
    if (!doubtful_.empty() && !has_plain_list_) refuse_local_number(doubtful_, doubtful_line_);
    check_rows();
    if (!table.rows.empty()) heading.check_against(table.rows[0].width, name_);
    check_for_column_numbers();
  }

  TextTable table;

 private:
  [[noreturn]] void refuse(std::string_view word, u64 line, std::string_view why) const {
    fail_invalid("`{}` in {}{} {}", word.substr(0, 80), name_, has_lines_ ? fmt::format(", line {},", line) : "", why);
  }

  [[noreturn]] void refuse_local_number(std::string_view cell, u64 line) const {
    refuse(cell, line, "could be one number or several: write no comma within a number, and no space");
  }

  [[noreturn]] void refuse_gap(u64 line) const { refuse("", line, "is not a number: every cell needs a value"); }

  void read_line(std::string_view line) {
    ++line_;
    // As NumPy writes a comment, and unlike a spreadsheet's #DIV/0!.
    if (line.starts_with("# ")) return;
    if (trimmed(line).empty()) {
      if (line.find('\t') != kNowhere && first_tab_gap_ == 0) blank_tab_line_ = line_;
      if (blank_line_ == 0 && (is_table_ || !table.rows.empty())) blank_line_ = line_;
      return;
    }
    if (inner_blank_line_ == 0) inner_blank_line_ = blank_line_;
    if (first_tab_gap_ == 0) first_tab_gap_ = blank_tab_line_;
    if (table.has_empty_last_column) line.remove_suffix(1);
    check_fields(line);
    const std::vector<std::string_view> values = split_values(line, comma_);
    for (const std::string_view value : values) add_cell(unquoted(value));
    table.rows.push_back({line_, values.size()});
  }

  void add_cell(std::string_view cell) {
    if (cell.empty()) refuse_gap(line_);
    if (!is_number(cell))
      refuse(cell, line_,
             cell.find_first_of(";\"") != kNowhere ? "is not a number: write no comma within a number"
                                                   : "is not a number");
    table.cells.push_back(cell);
  }

  /// Cuts the line at its strongest separator alone, as the program that wrote it may have meant, and looks at what is
  /// left in each field.
  void check_fields(std::string_view line) {
    const auto has = [&](char letter) { return line.find(letter) != kNowhere; };
    if (has('\t') && !has(',') && !has(';'))
      for_each_piece(line, "\t", [&](std::string_view field) {
        if (trimmed(field).empty() && first_tab_gap_ == 0) first_tab_gap_ = line_;
      });
    if (!has(',') && !has(' ')) return;

    line = trimmed(line);
    const bool is_cut = has('\t') || has(';');
    const auto weigh = [&](std::string_view field, bool is_apart) {
      field = unquoted(trimmed(field));
      const LocalNumber number(field);
      if (number.is_certain) refuse_local_number(field, line_);
      if (number.is_possible && is_apart && doubtful_.empty()) doubtful_ = field, doubtful_line_ = line_;
      return number.is_possible;
    };
    for_each_piece(line, "\t;", [&](std::string_view field) {
      field = trimmed(field);
      const bool has_comma = field.find(',') != kNowhere, has_space = field.find(' ') != kNowhere;
      // Spaces are not how a table's cells are kept apart, and commas are not in a .tsv file.
      if (weigh(field, is_cut || (has_space ? is_table_ || has_comma : glsl::has_extension(name_, ".tsv")))) return;
      if (!has_comma || !has_space) return void(has_plain_list_ |= (has_comma || has_space) && !field.ends_with(','));
      const bool are_commas_loose = field.find(", ") != kNowhere || field.find(" ,") != kNowhere;
      bool is_doubtful = false;
      if (!are_commas_loose)
        for_each_piece(field, " ", [&](std::string_view part) { is_doubtful |= weigh(part, true); });
      if (!is_doubtful) for_each_piece(field, ",", [&](std::string_view part) { is_doubtful |= weigh(part, true); });
      has_plain_list_ |= !is_doubtful;
    });
  }

  void check_rows() const {
    const TextTable::Row* ragged = table.ragged_row();
    // Outside a table, several tabs may only line the columns up.
    if (first_tab_gap_ != 0 && (is_table_ || ragged != nullptr)) refuse_gap(first_tab_gap_);
    if (ragged != nullptr && is_table_)
      fail_invalid("the rows of {} have {} values, but line {} has {}", name_, table.rows[0].width, ragged->line,
                   ragged->width);
    // That is how an empty cell of a lone column is saved.
    if (inner_blank_line_ != 0 && table.cells.size() == table.rows.size()) refuse_gap(inner_blank_line_);
  }

  /// pandas heads columns that have no names with their numbers.
  void check_for_column_numbers() const {
    if (!is_table_ || table.rows.size() < 2 || table.rows[0].width < 2) return;
    for (size_t i = 0; i < table.cells.size(); ++i)
      if (i < table.rows[0].width ? table.cells[i] != std::to_string(i)
                                  : table.cells[i].find_first_of(".en") == kNowhere)
        return;
    fail_invalid("line {} of {} looks like the numbers of its columns: leave out any header, or write 0.0 for a value",
                 table.rows[0].line, name_);
  }

  std::string_view name_;
  bool is_table_, has_lines_;
  char comma_ = ',';  // With both, the semicolons stay to be refused.
  u64 line_ = 0;
  u64 blank_line_ = 0, inner_blank_line_ = 0, blank_tab_line_ = 0, first_tab_gap_ = 0;
  // A field that could be one number is refused, unless another shows that fields hold lists.
  std::string_view doubtful_;
  u64 doubtful_line_ = 0;
  bool has_plain_list_ = false;
};

}  // namespace

const TextTable::Row* TextTable::ragged_row() const {
  const auto found = std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.width != rows[0].width; });
  return found == rows.end() ? nullptr : &*found;
}

u64 TextTable::line_of(size_t cell) const {
  auto row = rows.begin();
  for (; cell >= row->width; ++row) cell -= row->width;
  return row->line;
}

TextTable parse_table(std::string_view text, std::string_view name) { return std::move(TableParser(text, name).table); }

bool is_number(std::string_view word) { return parse_scalar(word, ScalarType{ir::Type::F64}).has_value(); }

bool is_text_file(std::string_view path) { return glsl::has_extension(path, ".txt") || is_table_file(path); }

}  // namespace weft::host

// Reads the small pieces of the text form: words, literals, references and fields.
#pragma once

#include <unordered_map>

#include "base/fail.h"
#include "ir/text/text_fields.h"

namespace weft::ir::text {

struct MarkedType {
  Type type = Type::Void;
  bool is_vector = false;
  bool operator==(const MarkedType&) const = default;
};

struct Literal {
  MarkedType type;
  u64 bits = 0;
};

struct Symbol {
  std::string_view spelling;  ///< With its sigil and any suffix.
  std::string name;
};

template <class Key>
using Symbols = std::unordered_map<std::string_view, Key>;

/// Line ends matter, and other white space and comments do not. After each read the cursor is on the next word.
class Reader {
 public:
  Reader(std::string_view text, std::string_view name);

  Module module;
  Symbols<FunctionId> functions;
  Symbols<VariableId> variables;
  Symbols<DataTypeId> types;
  Symbols<SpecId> specs;

  size_t position() const { return at_; }
  void move_to(size_t position);
  template <class... Args>
  [[noreturn]] void fail(size_t position, fmt::format_string<Args...> format, Args&&... args) const {
    fail_with(position, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// The next character, or a line end at the end of the text.
  char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  std::string_view peek_word() const;
  /// Takes a whole word, or some punctuation, if it is next.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// Moves to the next line that is not blank, and says whether there is one.
  bool next_line();
  void skip_rest_of_line();
  /// After a `{`: moves to the next line, and says whether it is before the closing `}`.
  bool next_line_in_braces();

  std::string quoted();
  std::string name();
  u64 number(u64 most);
  MarkedType marked_type();
  /// A number with no type after it has the type `implied`, or else i32 or f32.
  Literal literal(Type implied = Type::Void);
  Symbol symbol(char sigil);
  /// One name from `names`, or a number, as a mask.
  u32 bit(Names names);

  template <class Key>
  void declare(Symbols<Key>& symbols, const Symbol& symbol, Key id) const {
    if (!symbols.emplace(symbol.spelling, id).second)
      fail(position_of(symbol), "{} is declared twice", symbol.spelling);
  }
  template <class Key>
  Key look_up(const Symbols<Key>& symbols, const Symbol& symbol) const {
    const auto found = symbols.find(symbol.spelling);
    if (found == symbols.end()) fail(position_of(symbol), "{} is not declared", symbol.spelling);
    return found->second;
  }
  size_t position_of(const Symbol& symbol) const { return symbol.spelling.data() - text_.data(); }

  void read(u8& value) { value = number(0xff); }
  void read(u32& value) { value = number(~0U); }
  void read(std::string& value) { value = quoted(); }
  void read(Type& type);
  void read(Op& op);
  void read(FunctionId& id) { id = look_up(functions, symbol('@')); }
  void read(VariableId& id) { id = look_up(variables, symbol('@')); }
  void read(DataTypeId& id);
  void read(SpecId& id);
  void read(StringId& id);
  void read(std::vector<u8>& bytes);
  void read(std::array<SpecId, 3>& ids);
  template <class Enum, class = decltype(names_of(Enum()))>
  void read(Enum& value) {
    value = static_cast<Enum>(choice(names_of(value)));
  }
  template <class T>
  void read(std::vector<T>& list) {
    expect("(");
    do read(list.emplace_back());
    while (!accept(")"));
  }
  template <class T>
  T read() {
    T value{};
    read(value);
    return value;
  }

  /// Reads fields for as long as a word is next.
  template <class T>
  void fields(T& object) {
    while (is_word_letter(peek())) {
      const size_t start = at_;
      FieldReader<T> visitor{*this, object};
      visit_fields(Of<T>(), visitor);
      if (at_ == start) fail_expecting("one of" + visitor.keys);
    }
  }

 private:
  template <class T>
  struct FieldReader {
    Reader& reader;
    T& object;
    std::string keys;

    bool accept(std::string_view key) {
      keys.append(" ").append(key);
      return reader.accept(key);
    }
    void value(std::string_view key, auto field) {
      if (!accept(key)) return;
      reader.expect("=");
      reader.read(object.*field);
    }
    void flag(std::string_view key, auto field) {
      if (accept(key)) object.*field = true;
    }
    void bits(std::string_view key, auto field, Names names) {
      if (!accept(key)) return;
      reader.expect("=");
      do object.*field |= reader.bit(names);
      while (reader.accept("|"));
    }
  };

  [[noreturn]] void fail_with(size_t position, const std::string& message) const;
  u32 choice(Names names);
  char escaped();
  std::string_view number_text();
  u64 integer_bits(std::string_view digits, Type type) const;
  u64 real_bits(std::string_view digits, Type type) const;

  std::string_view text_, name_;
  size_t at_ = 0;
  size_t end_of_last_ = 0;  // where the white space before the cursor starts
  std::array<DataTypeId, 2 * kTypeCount> scalar_types_;
  std::unordered_map<std::string, StringId> strings_;
};

/// Reads a function from its params to its closing brace.
Function parse_function(Reader& reader);

}  // namespace weft::ir::text

// Writes the small pieces of the text form: literals, references and fields.
#pragma once

#include "base/fail.h"
#include "ir/text/text_fields.h"

namespace weft::ir::text {

class Writer {
 public:
  /// `module` may be null, and then everything is named by number.
  explicit Writer(const Module* module);

  std::string out;

  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    out += fmt::vformat(format, fmt::make_format_args(args...));
  }
  /// Starts a word: adds a space, except after an opening bracket.
  void space();
  void quoted(std::string_view text);
  /// Bare where it is one word, and otherwise quoted.
  void name(std::string_view text);
  void literal(Type type, u64 bits, bool is_vector = false);
  void type(Type type, bool is_vector);
  void bit_names(u32 bits, Names names, char separator);

  void write(u32 number) { number <= 0xffff ? put("{}", number) : put("{:#x}", number); }
  void write(const std::string& text) { quoted(text); }
  void write(Type type) { out += name_of(type); }
  void write(Op op) { out += static_cast<u32>(op) < kOpCount ? name_of(op) : "?"; }
  void write(FunctionId id) { symbol('@', id.index, functions_); }
  void write(VariableId id) { symbol('@', id.index, variables_); }
  void write(DataTypeId id);
  void write(SpecId id);
  void write(StringId id);
  void write(const std::vector<u8>& bytes);
  template <class Enum, class = decltype(names_of(Enum()))>
  void write(Enum value) {
    const auto index = static_cast<size_t>(value);
    out += index < names_of(value).size() ? names_of(value)[index] : "?";
  }
  template <class List, class = typename List::value_type>
  void write(const List& list) {
    out += '(';
    for (const auto& item : list) {
      space();
      write(item);
    }
    out += ')';
  }

  template <class T>
  void fields(const T& object) {
    FieldWriter<T> visitor{*this, object};
    visit_fields(Of<T>(), visitor);
  }

  // What is written where it is used, and so needs no declaration.
  static bool is_inline(const DataType& type);
  static bool is_inline(const SpecValue& value);

 private:
  template <class T>
  struct FieldWriter {
    Writer& writer;
    const T& object;
    const T defaults{};

    bool start(std::string_view key, auto field, std::string_view suffix) {
      if (object.*field == defaults.*field) return false;
      writer.space();
      writer.out.append(key).append(suffix);
      return true;
    }
    void value(std::string_view key, auto field) {
      if (start(key, field, "=")) writer.write(object.*field);
    }
    void flag(std::string_view key, auto field) { start(key, field, ""); }
    void bits(std::string_view key, auto field, Names names) {
      if (start(key, field, "=")) writer.bit_names(object.*field, names, '|');
    }
  };

  template <class Key, class T>
  std::vector<std::string> symbols_of(const Table<Key, T>& table);
  void symbol(char sigil, u32 index, const std::vector<std::string>& symbols);

  const Module* module_;
  std::vector<std::string> functions_, variables_, types_, specs_;
};

}  // namespace weft::ir::text

// GLSL text as tokens that can be edited in place, and the declarations among them. Lines keep their numbers.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/id.h"

namespace weft::host {

class Tokens {
 public:
  enum class Directives { AreTokens, AreSpace };

  Tokens(std::string_view text, Directives directives);

  size_t size() const { return tokens_.size(); }
  /// As it was read, whatever has replaced it. Past either end it is empty.
  std::string_view operator[](size_t at) const { return at < size() ? std::string_view(tokens_[at].read) : ""; }
  bool is_word(size_t at) const;
  bool is_any(size_t at, std::initializer_list<std::string_view> texts) const;
  /// The bracket that closes the one at `at`, or else the end.
  size_t partner(size_t at) const { return tokens_[at].partner; }
  /// The first token from `at` on that is not within square brackets.
  size_t past_subscripts(size_t at) const;
  /// The first `text` in [first, end), or else `end`.
  size_t find(std::string_view text, size_t first, size_t end) const;
  bool mentions(std::string_view text) const { return find(text, 0, size()) != size(); }
  /// [first, end) as it was read, on one line.
  std::string slice(size_t first, size_t end) const;

  /// What will be printed in the token's place.
  std::string& edit(size_t at) { return tokens_[at].printed; }
  void erase(size_t first, size_t end);
  void replace_all(std::string_view word, std::string_view replacement);
  std::string print() const;

 private:
  struct Token {
    std::string space;  // what comes before it, comments too
    std::string read, printed;
    size_t partner = 0;
  };

  std::vector<Token> tokens_;
  std::string last_space_;
};

/// `QUALIFIERS TYPE NAME[SIZE] = VALUE, NAME...`. Each number is a token's index.
struct Declaration {
  enum class Kind { Global, Local, Parameter, Member, Function };
  struct Declarator {
    size_t name;
    size_t value;  ///< The `=`, or else `end`.
    size_t end;    ///< The comma, semicolon or bracket that follows.
    bool has_value() const { return value != end; }
  };

  Kind kind;
  size_t first;
  size_t type;      ///< The type's name.
  size_t type_end;  ///< Past any size that is written with the type, or a structure that is defined here.
  size_t bracket;   ///< The innermost that is open, unless it is global.
  std::vector<Declarator> declarators;

  bool has_qualifier(const Tokens& tokens, std::string_view word) const {
    return tokens.find(word, first, type) != type;
  }
  /// With its size, but not its members.
  std::string type_text(const Tokens& tokens) const {
    return tokens.slice(type, tokens[type + 1] == "{" ? type + 1 : type_end);
  }
};

/// Of preprocessed text, in order. It takes what is not GLSL too, and leaves the complaints to glslang.
std::vector<Declaration> find_declarations(const Tokens& tokens);

/// Where the qualifiers that end before `at` begin.
size_t first_qualifier(const Tokens& tokens, size_t at);

}  // namespace weft::host

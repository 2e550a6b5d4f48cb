// Reads the text of rules into trees, with alternatives and definitions expanded.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/table.h"

namespace weft::rules {

struct Source {
  std::string name;
  std::string text;
};

/// A name or number, or `(name operands...)`. Either may end in `@type`.
struct Expr {
  std::string name;
  std::string annotation;
  u32 column = 0;
  bool is_call = false;
  std::vector<Expr> operands;
};

struct RuleSite {
  std::string file;
  u32 line = 0;

  [[noreturn]] void fail(u32 column, std::string_view cause) const;
  void expect_operands(const Expr& expr, size_t count) const;
};

struct RuleSyntax {
  RuleSite place;
  std::string text;
  Expr pattern, result;
  std::vector<Expr> conditions;
  ir::Flags liberties = 0;
  u8 scope = 0;
};

/// Definitions last from one file to the next.
class SyntaxReader {
 public:
  std::vector<RuleSyntax> read(const Source& source);

 private:
  class Line;
  struct Definition {
    Expr head, body;
  };

  std::map<std::string, Definition, std::less<>> definitions_;
};

}  // namespace weft::rules

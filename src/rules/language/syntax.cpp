#include "rules/language/syntax.h"

#include <algorithm>
#include <cctype>

#include "base/fail.h"

namespace weft::rules {

struct Token {
  std::string_view text;
  u32 column;
};
using Tokens = std::vector<Token>;

namespace {

constexpr u32 kMaxNesting = 64;
constexpr u32 kMaxTermsInLine = 4096;
constexpr std::string_view kBlanks = " \t\r";

bool is_bracket(char c) { return c == '(' || c == ')' || c == '{' || c == '}'; }

// `#` starts a comment, except where it marks a constant inside a rule.
Tokens split_into_tokens(std::string_view line) {
  Tokens tokens;
  for (size_t at = 0; (at = line.find_first_not_of(kBlanks, at)) != std::string_view::npos;) {
    const size_t end = is_bracket(line[at]) ? at + 1 : std::min(line.find_first_of(" \t\r(){}", at), line.size());
    const std::string_view text = line.substr(at, end - at);
    const bool names_constant = !tokens.empty() && text.size() > 1 && std::islower(static_cast<u8>(text[1])) != 0;
    if (text[0] == '#' && !names_constant) break;
    tokens.push_back({text, static_cast<u32>(at + 1)});
    at = end;
  }
  return tokens;
}

// A line with lists in braces stands for several: the first takes the first word of each list, and so on.
std::vector<Tokens> expand_alternatives(const RuleSite& place, const Tokens& tokens) {
  std::vector<Tokens> lines(1);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (token->text != "{") {
      for (Tokens& line : lines) line.push_back(*token);
      continue;
    }
    const auto close = std::find_if(token + 1, tokens.end(), [](const Token& it) { return is_bracket(it.text[0]); });
    const auto count = static_cast<size_t>(close - token - 1);
    if (close == tokens.end() || close->text != "}" || count < 2)
      place.fail(token->column, "expected two or more words and then '}'");
    if (lines.size() == 1) lines.resize(count, Tokens(lines[0]));
    if (lines.size() != count)
      place.fail(token->column, fmt::format("this list has {} words, but the first has {}", count, lines.size()));
    for (Tokens& line : lines) line.push_back(*++token);
    token = close;
  }
  return lines;
}

std::string join_tokens(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (!text.empty() && text.back() != '(' && token.text != ")") text += ' ';
    text += token.text;
  }
  return text;
}

}  // namespace

void RuleSite::fail(u32 column, std::string_view cause) const {
  fail_invalid("{}:{}:{}: {}", file, line, column, cause);
}

void RuleSite::expect_operands(const Expr& expr, size_t count) const {
  if (expr.operands.size() == count) return;
  fail(expr.column,
       fmt::format("{} takes {} operand{}, not {}", expr.name, count, count == 1 ? "" : "s", expr.operands.size()));
}

class SyntaxReader::Line {
 public:
  Line(SyntaxReader& reader, const RuleSite& place, const Tokens& tokens)
      : definitions_(reader.definitions_), place_(place), tokens_(tokens) {}

  bool accept(std::string_view word) {
    if (is_done() || tokens_[at_].text != word) return false;
    ++at_;
    return true;
  }

  u8 read_scope() {
    const u8 scope = accept("main") ? kInMain | kInLate : accept("early") ? kInMain : accept("late") ? kInLate : 0;
    if (scope == 0) fail_expecting("'main', 'early' or 'late'");
    expect_end();
    return scope;
  }

  void read_definition() {
    const u32 column = is_done() ? 0 : tokens_[at_].column;
    Definition definition{.head = read_tree(0)};
    const std::string name = definition.head.name;
    if (definitions_.contains(name) || ir::find_op(name))
      place_.fail(column, fmt::format("'{}' has a meaning already", name));
    if (!accept("=")) fail_expecting("'='");
    definition.body = read_expr();
    expect_end();
    definitions_.emplace(name, std::move(definition));
  }

  RuleSyntax read_rule(u8 scope) {
    RuleSyntax rule{.place = place_, .text = join_tokens(tokens_), .pattern = read_expr(), .scope = scope};
    if (!accept("=>")) fail_expecting("'=>'");
    rule.result = read_expr();
    while (!is_done()) {
      if (accept("if")) {
        do rule.conditions.push_back(read_expr());
        while (accept("and"));
      } else if (accept("given")) {
        rule.liberties |= read_liberties();
      } else {
        fail_expecting("'if', 'given' or the end of the line");
      }
    }
    return rule;
  }

 private:
  bool is_done() const { return at_ == tokens_.size(); }

  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    if (!is_done()) place_.fail(tokens_[at_].column, fmt::format("expected {}, not '{}'", wanted, tokens_[at_].text));
    const Token& last = tokens_.back();
    place_.fail(last.column + last.text.size(), fmt::format("expected {} before the end of the line", wanted));
  }

  void expect_end() const {
    if (!is_done()) fail_expecting("the end of the line");
  }

  ir::Flags accept_liberty() {
    if (accept("nnan")) return ir::kNoNan;
    if (accept("ninf")) return ir::kNoInf;
    if (accept("nsz")) return ir::kNoSignedZero;
    return accept("real") ? ir::kRealAlgebra : 0;
  }

  ir::Flags read_liberties() {
    ir::Flags liberties = 0;
    while (const ir::Flags liberty = accept_liberty()) liberties |= liberty;
    if (liberties == 0) fail_expecting("'nnan', 'ninf', 'nsz' or 'real'");
    return liberties;
  }

  Expr read_word(std::string_view wanted) {
    if (is_done() || is_bracket(tokens_[at_].text[0]) || tokens_[at_].text[0] == '=') fail_expecting(wanted);
    const auto [text, column] = tokens_[at_++];
    const size_t sign = std::min(text.find('@'), text.size());
    if (sign == 0 || sign + 1 == text.size()) place_.fail(column, "'@' stands between a name and a type");
    return {std::string(text.substr(0, sign)), std::string(text.substr(std::min(sign + 1, text.size()))), column};
  }

  Expr read_tree(u32 depth) {
    if (!accept("(")) return read_word(depth == 0 ? "an expression" : "an operand or ')'");
    Expr call = read_word("the name of an op");
    check_size(call, depth);
    call.is_call = true;
    while (!accept(")")) call.operands.push_back(read_tree(depth + 1));
    return call;
  }

  Expr read_expr() { return expand(read_tree(0), 0); }

  void check_size(const Expr& expr, u32 depth) {
    if (depth > kMaxNesting)
      place_.fail(expr.column, fmt::format("this nests deeper than the limit of {}", kMaxNesting));
    if (++terms_ > kMaxTermsInLine)
      place_.fail(expr.column, fmt::format("this line grows past the limit of {} terms", kMaxTermsInLine));
  }

  Expr expand(Expr expr, u32 depth) {
    for (Expr& operand : expr.operands) operand = expand(std::move(operand), depth + 1);
    const auto found = definitions_.find(expr.name);
    if (found == definitions_.end()) return expr;
    const auto& [head, body] = found->second;
    place_.expect_operands(expr, head.operands.size());
    Expr expanded = substitute(body, head.operands, expr, depth);
    if (!expr.annotation.empty()) expanded.annotation = expr.annotation;
    return expanded;
  }

  Expr substitute(const Expr& body, const std::vector<Expr>& params, const Expr& use, u32 depth) {
    check_size(use, depth);
    for (size_t i = 0; i < params.size() && !body.is_call; ++i) {
      if (params[i].name != body.name) continue;
      Expr operand = substitute(use.operands[i], {}, use.operands[i], depth);
      if (!body.annotation.empty()) operand.annotation = body.annotation;
      return operand;
    }
    Expr copy{body.name, body.annotation, use.column, body.is_call};
    for (const Expr& operand : body.operands) copy.operands.push_back(substitute(operand, params, use, depth + 1));
    return copy;
  }

  decltype(SyntaxReader::definitions_)& definitions_;
  const RuleSite& place_;
  const Tokens& tokens_;
  size_t at_ = 0;
  u32 terms_ = 0;
};

std::vector<RuleSyntax> SyntaxReader::read(const Source& source) {
  std::string_view text = source.text;
  RuleSite place{source.name, 1};
  if (text.find('\0') != std::string_view::npos) place.fail(1, "this is not UTF-8 text; it may be UTF-16");
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);

  std::vector<RuleSyntax> rules;
  u8 scope = kInMain | kInLate;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1, ++place.line) {
    end = std::min(text.find('\n', begin), text.size());
    for (const Tokens& tokens : expand_alternatives(place, split_into_tokens(text.substr(begin, end - begin)))) {
      Line line(*this, place, tokens);
      if (line.accept("set")) {
        scope = line.read_scope();
      } else if (line.accept("define")) {
        line.read_definition();
      } else if (!tokens.empty()) {
        rules.push_back(line.read_rule(scope));
      }
    }
  }
  return rules;
}

}  // namespace weft::rules

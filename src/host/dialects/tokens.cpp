#include "host/dialects/tokens.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace weft::host {
namespace {

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

size_t length_until(std::string_view text, std::string_view end, size_t from) {
  const size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

/// 0 if the text starts with a token.
size_t space_length(std::string_view text, Tokens::Directives directives) {
  if (text.starts_with("/*")) return length_until(text, "*/", 2);
  if (text.starts_with("//") || (text[0] == '#' && directives == Tokens::Directives::AreSpace))
    return std::min(text.find_first_of("\r\n"), text.size());
  return std::isspace(static_cast<unsigned char>(text[0])) != 0;
}

size_t token_length(std::string_view text) {
  if (text[0] == '"') {
    size_t length = 1;
    while (length < text.size() && text[length] != '"' && text[length] != '\n') length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const auto continues = [&](char letter) { return is_word_letter(letter) || (is_number && letter == '.'); };
  return std::max<size_t>(std::find_if_not(text.begin(), text.end(), continues) - text.begin(), 1);
}

bool is_qualifier(const Tokens& tokens, size_t at) {
  return tokens.is_any(at, {"const",         "uniform",   "buffer",    "shared",    "in",       "out",      "inout",
                            "varying",       "highp",     "mediump",   "lowp",      "flat",     "smooth",   "centroid",
                            "noperspective", "sample",    "patch",     "precise",   "coherent", "volatile", "restrict",
                            "readonly",      "writeonly", "invariant", "attribute", "struct"});
}

Declaration::Kind kind_within(const Tokens& tokens, const std::vector<size_t>& open) {
  if (open.empty()) return Declaration::Kind::Global;
  const size_t bracket = open.back();
  if (tokens[bracket] == "(" && open.size() == 1) return Declaration::Kind::Parameter;
  const bool is_record = tokens[bracket - 1] == "struct" || tokens[bracket - 2] == "struct" ||
                         (open.size() == 1 && tokens[bracket - 1] != ")");
  return tokens[bracket] == "{" && is_record ? Declaration::Kind::Member : Declaration::Kind::Local;
}

Declaration::Declarator read_declarator(const Tokens& tokens, size_t name) {
  const size_t value = tokens.past_subscripts(name + 1);
  size_t end = value;
  while (end < tokens.size() && !tokens.is_any(end, {",", ";", ")", "}"}))
    end = tokens.is_any(end, {"(", "[", "{"}) ? std::min(tokens.partner(end) + 1, tokens.size()) : end + 1;
  return {name, value, end};
}

}  // namespace

Tokens::Tokens(std::string_view text, Directives directives) {
  std::vector<size_t> open;
  while (!text.empty()) {
    const size_t space = space_length(text, directives);
    const std::string taken(text.substr(0, space != 0 ? space : token_length(text)));
    text.remove_prefix(taken.size());
    if (space != 0) {
      last_space_ += taken;
      continue;
    }
    const size_t at = size();
    tokens_.push_back({std::exchange(last_space_, {}), taken, taken});
    if (is_any(at, {"(", "[", "{"})) open.push_back(at);
    if (is_any(at, {")", "]", "}"}) && !open.empty()) {
      tokens_[open.back()].partner = at;
      tokens_[at].partner = open.back();
      open.pop_back();
    }
  }
  for (const size_t at : open) tokens_[at].partner = size();
}

bool Tokens::is_word(size_t at) const {
  return at < size() && (std::isalpha(static_cast<unsigned char>((*this)[at][0])) != 0 || (*this)[at][0] == '_');
}

bool Tokens::is_any(size_t at, std::initializer_list<std::string_view> texts) const {
  return std::find(texts.begin(), texts.end(), (*this)[at]) != texts.end();
}

size_t Tokens::past_subscripts(size_t at) const {
  while ((*this)[at] == "[") at = std::min(partner(at) + 1, size());
  return at;
}

size_t Tokens::find(std::string_view text, size_t first, size_t end) const {
  while (first < end && (*this)[first] != text) ++first;
  return first;
}

std::string Tokens::slice(size_t first, size_t end) const {
  std::string text;
  for (size_t at = first; at < end; ++at)
    text.append(at == first || tokens_[at].space.empty() ? "" : " ") += (*this)[at];
  return text;
}

void Tokens::erase(size_t first, size_t end) {
  for (size_t at = first; at < end; ++at) tokens_[at].printed.clear();
}

void Tokens::replace_all(std::string_view word, std::string_view replacement) {
  for (Token& token : tokens_)
    if (token.printed == word) token.printed = replacement;
}

std::string Tokens::print() const {
  std::string text;
  for (const Token& token : tokens_) text.append(token.space).append(token.printed);
  return text + last_space_;
}

size_t first_qualifier(const Tokens& tokens, size_t at) {
  while (true) {
    if (is_qualifier(tokens, at - 1)) {
      --at;
    } else if (tokens[at - 1] == ")" && tokens[tokens.partner(at - 1) - 1] == "layout") {
      at = tokens.partner(at - 1) - 1;
    } else {
      return at;
    }
  }
}

// Only in a declaration does one name follow another, so the types need not be known.
std::vector<Declaration> find_declarations(const Tokens& tokens) {
  std::vector<Declaration> declarations;
  std::vector<size_t> open;
  for (size_t at = 0; at < tokens.size(); ++at) {
    while (!open.empty() && tokens.partner(open.back()) <= at) open.pop_back();
    if (tokens.is_any(at, {"(", "[", "{"})) open.push_back(at);
    if (!tokens.is_word(at) || is_qualifier(tokens, at) || tokens.is_any(at, {"return", "else", "case", "do"}))
      continue;
    const bool defines_struct = tokens[at - 1] == "struct" && tokens[at + 1] == "{";
    const size_t name = tokens.past_subscripts(defines_struct ? tokens.partner(at + 1) + 1 : at + 1);
    if (!tokens.is_word(name) || !tokens.is_any(name + 1, {"=", ",", ";", "[", "(", ")"})) continue;

    Declaration& found = declarations.emplace_back(Declaration{kind_within(tokens, open), first_qualifier(tokens, at),
                                                               at, name, open.empty() ? tokens.size() : open.back()});
    if (tokens[name + 1] == "(") {
      found.kind = Declaration::Kind::Function;
      found.declarators.push_back({name, name + 1, name + 1});
      continue;
    }
    found.declarators.push_back(read_declarator(tokens, name));
    const auto next = [&] { return found.declarators.back().end + 1; };
    while (found.kind != Declaration::Kind::Parameter && tokens[next() - 1] == "," && tokens.is_word(next()))
      found.declarators.push_back(read_declarator(tokens, next()));
    if (found.declarators.back().end >= tokens.size()) declarations.pop_back();
  }
  return declarations;
}

}  // namespace weft::host

#include "ir/text/text_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace weft::ir::text {
namespace {

template <class T, class... Base>
std::optional<T> to_number(std::string_view digits, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base...);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

std::optional<u64> to_unsigned(std::string_view digits) {
  return digits.starts_with("0x") ? to_number<u64>(digits.substr(2), 16) : to_number<u64>(digits);
}

}  // namespace

Reader::Reader(std::string_view text, std::string_view name) : text_(text), name_(name) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  move_to(0);
}

void Reader::move_to(size_t position) {
  end_of_last_ = at_ = position;
  while (peek() == ' ' || peek() == '\t' || peek() == '\r') ++at_;
  if (text_.substr(at_).starts_with("//")) skip_rest_of_line();
}

void Reader::skip_rest_of_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }

void Reader::fail_with(size_t position, const std::string& message) const {
  const std::string_view before = text_.substr(0, position);
  const size_t line_start = before.rfind('\n') + 1;
  fail_invalid("{}:{}:{}: {}", name_, std::count(before.begin(), before.end(), '\n') + 1, position - line_start + 1,
               message);
}

void Reader::fail_expecting(std::string_view what) const {
  if (peek() == '\n') fail(at_, "expected {}, found the end of the {}", what, at_ < text_.size() ? "line" : "text");
  if (peek() < ' ' || peek() > '~') fail(at_, "expected {}, found the byte {:#04x}", what, static_cast<u8>(peek()));
  fail(at_, "expected {}, found `{}`", what, peek_word().empty() ? text_.substr(at_, 1) : peek_word());
}

std::string_view Reader::peek_word() const {
  const std::string_view rest = text_.substr(at_);
  return {rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_word_letter)};
}

bool Reader::accept(std::string_view token) {
  if (is_word_letter(token[0]) ? peek_word() != token : !text_.substr(at_).starts_with(token)) return false;
  move_to(at_ + token.size());
  return true;
}

void Reader::expect(std::string_view token) {
  if (!accept(token)) fail_expecting(fmt::format("`{}`", token));
}

bool Reader::next_line() {
  if (peek() != '\n' && end_of_last_ != 0) fail_expecting("the end of the line");
  while (accept("\n")) continue;
  return at_ < text_.size();
}

bool Reader::next_line_in_braces() {
  if (accept("}")) return false;
  if (!next_line()) fail_expecting("`}`");
  return !accept("}");
}

char Reader::escaped() {
  const char c = peek();
  const auto code = c == 'x' ? to_number<u8>(text_.substr(at_ + 1, 2), 16) : std::nullopt;
  if (c != 'n' && c != '"' && c != '\\' && !code) fail_expecting(R"(\n, \", \\ or \xHH)");
  at_ = std::min(at_ + (code ? 3 : 1), text_.size());
  return code ? static_cast<char>(*code) : c == 'n' ? '\n' : c;
}

std::string Reader::quoted() {
  if (peek() != '"') fail_expecting("a string");
  std::string value;
  for (++at_; peek() != '"';) {
    if (peek() == '\n') fail_expecting("`\"`");
    const char c = text_[at_++];
    value += c == '\\' ? escaped() : c;
  }
  move_to(at_ + 1);
  return value;
}

std::string Reader::name() {
  if (peek() == '"') return quoted();
  const std::string_view word = peek_word();
  if (word.empty()) fail_expecting("a name");
  expect(word);
  return std::string(word);
}

Symbol Reader::symbol(char sigil) {
  if (peek() != sigil) fail_expecting(fmt::format("a name that starts with `{}`", sigil));
  const size_t start = at_++;
  const bool is_numbered = is_digit(peek());
  std::string text = name();
  if (at_ == end_of_last_ && accept(".")) number(~0U);
  return {text_.substr(start, end_of_last_ - start), is_numbered ? "" : std::move(text)};
}

u64 Reader::number(u64 most) {
  const std::optional<u64> value = to_unsigned(peek_word());
  if (!value || *value > most) fail_expecting(fmt::format("a number up to {}", most));
  expect(peek_word());
  return *value;
}

u32 Reader::choice(Names names) {
  std::string known;
  for (u32 i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    if (accept(names[i])) return i;
    known.append(" ").append(names[i]);
  }
  fail_expecting("one of" + known);
}

u32 Reader::bit(Names names) { return is_digit(peek()) ? number(0xffff) : 1U << choice(names); }

MarkedType Reader::marked_type() {
  const bool is_vector = accept("<");
  if (peek_word() == name_of(Type::Void)) fail_expecting("the type of a value");
  const auto type = read<Type>();
  if (is_vector) expect(">");
  return {type, is_vector};
}

std::string_view Reader::number_text() {
  const size_t start = at_;
  if (!is_digit(peek()) && peek() != '-' && peek_word() != "inf" && peek_word() != "nan") fail_expecting("a value");
  while (is_word_letter(peek()) || peek() == '.' || peek() == '-' || peek() == '+') ++at_;
  move_to(at_);
  return text_.substr(start, end_of_last_ - start);
}

u64 Reader::integer_bits(std::string_view digits, Type type) const {
  const bool is_negative = digits.starts_with('-');
  const std::optional<u64> magnitude = to_unsigned(digits.substr(is_negative));
  if (!magnitude || type == Type::Ref || *magnitude > (is_negative ? sign_bit(type) : all_ones(type)))
    fail(digits.data() - text_.data(), "{} is not a value of {}", digits, name_of(type));
  return (is_negative ? -*magnitude : *magnitude) & all_ones(type);
}

u64 Reader::real_bits(std::string_view digits, Type type) const {
  // A float is read as one, since going through a double would round twice.
  const std::optional<double> value =
      type == Type::F32 ? std::optional<double>(to_number<float>(digits)) : to_number<double>(digits);
  if (!value) fail(digits.data() - text_.data(), "{} is not a value of {}", digits, name_of(type));
  return float_bits(type, *value);
}

Literal Reader::literal(Type implied) {
  const bool is_true = accept("true");
  if (is_true || accept("false")) return {{Type::Bool, accept(":") && marked_type().is_vector}, is_true};
  const std::string_view digits = number_text();
  const bool is_hexadecimal = digits.starts_with("0x");
  const bool looks_real = !is_hexadecimal && digits.find_first_of(".en") != std::string_view::npos;
  MarkedType type{implied != Type::Void ? implied : looks_real ? Type::F32 : Type::I32};
  if (accept(":")) type = marked_type();
  return {type,
          is_float(type.type) && !is_hexadecimal ? real_bits(digits, type.type) : integer_bits(digits, type.type)};
}

void Reader::read(Type& type) {
  for (u32 i = 0; i < kTypeCount; ++i)
    if (accept(name_of(type = static_cast<Type>(i)))) return;
  fail_expecting("a type");
}

void Reader::read(Op& op) {
  const std::optional<Op> found = find_op(peek_word());
  if (!found) fail_expecting("an op");
  expect(name_of(op = *found));
}

void Reader::read(DataTypeId& id) {
  if (peek() == '!') {
    id = look_up(types, symbol('!'));
    return;
  }
  DataType type;
  for (const u32 bits : {8, 16, 32, 64})
    if (type.scalar == Type::Void && accept(fmt::format("u{}", bits))) type.scalar = int_type(bits);
  if (type.scalar == Type::Void) {
    read(type.scalar);
    type.is_signed = is_int(type.scalar);
  }
  DataTypeId& known = scalar_types_[2 * static_cast<u32>(type.scalar) + type.is_signed];
  if (!known) known = module.types.add(type);
  id = known;
}

void Reader::read(SpecId& id) {
  if (peek() == '$') {
    id = look_up(specs, symbol('$'));
  } else if (accept("none")) {
    id = {};
  } else {
    const Literal value = literal();
    id = module.literal(value.bits, value.type.type);
  }
}

void Reader::read(StringId& id) {
  const auto [entry, is_new] = strings_.try_emplace(quoted());
  if (is_new) entry->second = module.strings.add(entry->first);
  id = entry->second;
}

void Reader::read(std::vector<u8>& bytes) {
  const size_t start = at_;
  const std::string digits = quoted();
  for (size_t i = 0; i < digits.size(); i += 2) {
    const auto byte = to_number<u8>(std::string_view(digits).substr(i, 2), 16);
    if (!byte || i + 1 == digits.size()) fail(start, "expected two hexadecimal digits for each byte");
    bytes.push_back(*byte);
  }
}

void Reader::read(std::array<SpecId, 3>& ids) {
  const size_t start = at_;
  const auto list = read<std::vector<SpecId>>();
  if (list.size() > ids.size()) fail(start, "expected at most {} values", ids.size());
  std::copy(list.begin(), list.end(), ids.begin());
}

}  // namespace weft::ir::text

#include "rules/language/terms.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "base/fail.h"
#include "rules/language/rule.h"

namespace weft::rules {
namespace {

constexpr std::string_view kFactNames[] = {"maybe_ones",       "known_ones",     "umin_of",         "umax_of",
                                           "imin_of",          "imax_of",        "never_nan",       "never_infinite",
                                           "never_fractional", "never_negative", "never_minus_zero"};

template <class Predicate>
TypeSet types_where(Predicate wanted) {
  TypeSet types = 0;
  for (auto i = static_cast<u32>(ir::Type::Bool); i <= static_cast<u32>(ir::Type::F64); ++i)
    if (wanted(static_cast<ir::Type>(i))) types |= 1 << i;
  return types;
}

TypeSet types_of_letter(char letter) {
  return types_where([&](ir::Type type) { return ir::fits(letter, type); });
}

std::string describe_types(TypeSet types) {
  constexpr std::pair<char, std::string_view> kClasses[] = {
      {'i', "an integer"}, {'f', "a float"}, {'n', "a number"}, {'l', "an integer or bool"}};
  for (const auto& [letter, name] : kClasses)
    if (types == types_of_letter(letter)) return std::string(name);
  std::string names;
  for (u32 i = 0; i < ir::kTypeCount; ++i)
    if ((types >> i & 1) != 0) names += fmt::format("{}{}", names.empty() ? "" : " or ", ir::name_of(ir::Type(i)));
  return names;
}

template <class Number, class... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<Node> parse_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const auto magnitude = text.starts_with("0x") ? parse_number<u64>(text.substr(2), 16) : parse_number<u64>(text);
  if (!magnitude || (is_negative && *magnitude > ir::sign_bit(ir::Type::I64))) return std::nullopt;
  return Node{.kind = Kind::Integer, .literal = is_negative ? -*magnitude : *magnitude};
}

bool is_truth_value(std::string_view text) { return text == "true" || text == "false"; }

std::optional<Node> parse_literal(std::string_view text) {
  if (is_truth_value(text)) return parse_integer(text == "true" ? "-1" : "0");
  if (text == "int_min" || text == "int_max") return Node{.kind = text == "int_min" ? Kind::IntMin : Kind::IntMax};
  if (const auto integer = parse_integer(text)) return integer;
  const auto real = parse_number<double>(text);
  if (!real || text.find_first_of(".en") == std::string_view::npos) return std::nullopt;
  return Node{.kind = Kind::Real, .literal = std::bit_cast<u64>(*real)};
}

bool is_name(std::string_view text, int (*is_first)(int)) {
  return !text.empty() && is_first(static_cast<u8>(text[0])) != 0 &&
         std::all_of(text.begin(), text.end(), [](u8 c) { return std::isalnum(c) != 0 || c == '_'; });
}

}  // namespace

u32 Terms::add_pattern(const Expr& expr) {
  is_in_pattern_ = true;
  const u32 root = add(expr);
  is_in_pattern_ = false;
  const Node& node = terms_[root].node;
  if (node.kind != Kind::Op || node.is(kIsUsedOnce)) place_.fail(expr.column, "a pattern starts with an op");
  return root;
}

u32 Terms::add_condition(const Expr& expr) {
  const u32 term = add(expr);
  unify(term, new_type(set_of(ir::Type::Bool)), expr);
  if (!terms_[term].node.is(kIsConstant))
    place_.fail(expr.column, "a condition may use only constants, and facts such as (umax_of a)");
  terms_[term].node.flags |= kIsCondition;
  return term;
}

u32 Terms::add_result(const Expr& expr, u32 root) {
  const u32 term = add(expr);
  unify(term, terms_[root].type, expr);
  return term;
}

u32 Terms::add(const Expr& expr) {
  const u32 term = expr.is_call ? add_call(expr) : parse_literal(expr.name) ? add_literal(expr) : add_variable(expr);
  if (!expr.annotation.empty()) unify(term, annotated_type(expr), expr);
  return term;
}

u32 Terms::add_call(const Expr& expr) {
  if (const auto op = ir::find_op(expr.name); op && ir::has(*op, ir::kAlu))
    return add_op(expr, *op, ir::info(*op).signature, Kind::Op);
  if (expr.name == "once") return add_once(expr);
  if (expr.name == "width") return add_width(expr);
  if (expr.name == "wide_udiv") return add_op(expr, {}, "i:ii", Kind::WideUdiv);
  const auto* fact = std::find(std::begin(kFactNames), std::end(kFactNames), expr.name);
  if (fact == std::end(kFactNames)) place_.fail(expr.column, fmt::format("there is no ALU op '{}'", expr.name));
  return add_fact(expr, static_cast<Fact>(fact - kFactNames));
}

u32 Terms::add_op(const Expr& expr, ir::Op op, std::string_view signature, Kind kind) {
  place_.expect_operands(expr, signature.size() - 2);
  const bool is_split = op == ir::Op::Pack64 || op == ir::Op::Unpack64X || op == ir::Op::Unpack64Y;
  std::map<char, u32> types;
  const auto type_of = [&](char letter) {
    const TypeSet wide = set_of(ir::Type::I64) | set_of(ir::Type::F64);
    if (!types.contains(letter)) types[letter] = new_type(is_split && letter == 'n' ? wide : types_of_letter(letter));
    return types[letter];
  };

  std::vector<u32> operands;
  bool is_constant = kind != Kind::Op || ir::can_evaluate(op);
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    operands.push_back(add(expr.operands[i]));
    unify(operands[i], type_of(signature[i + 2]), expr.operands[i]);
    is_constant &= terms_[operands[i]].node.is(kIsConstant);
  }
  if (is_constant && is_in_pattern_)
    place_.fail(expr.column, "an op on constants is folded before any rule sees it; use a condition");
  if (!is_constant && kind != Kind::Op) place_.fail(expr.column, fmt::format("{} takes constants", expr.name));
  const Node node{.kind = kind, .code = static_cast<u8>(op), .flags = is_constant ? u8{kIsConstant} : u8{0}};
  return push(expr, node, type_of(signature[0]), std::move(operands));
}

u32 Terms::add_fact(const Expr& expr, Fact fact) {
  expect_outside_pattern(expr);
  const u32 subject = add(expr.operands[0]);
  unify(subject, new_type(types_of_letter(is_trait(fact) ? 'f' : 'i')), expr.operands[0]);
  const u32 type = is_trait(fact) ? new_type(set_of(ir::Type::Bool)) : terms_[subject].type;
  return push(expr, {.kind = Kind::Fact, .code = static_cast<u8>(fact), .flags = kIsConstant}, type, {subject});
}

u32 Terms::add_width(const Expr& expr) {
  expect_outside_pattern(expr);
  const Expr& subject = expr.operands[0];
  const auto named_type = named_types_.find(subject.name);
  if (subject.is_call || (named_type == named_types_.end() && !named_terms_.contains(subject.name)))
    place_.fail(subject.column, "width takes a variable or a named type of the pattern");
  const u32 measured = named_type != named_types_.end() ? named_type->second : terms_[add(subject)].type;
  const u32 term = push(expr, {.kind = Kind::Width, .flags = kIsConstant}, new_type(set_of(ir::Type::I32)));
  terms_[term].measured_type = measured;
  return term;
}

u32 Terms::add_once(const Expr& expr) {
  place_.expect_operands(expr, 1);
  const u32 term = add(expr.operands[0]);
  if (!is_in_pattern_ || terms_[term].node.kind != Kind::Op)
    place_.fail(expr.column, "once marks an op in the pattern");
  terms_[term].node.flags |= kIsUsedOnce;
  return term;
}

u32 Terms::add_literal(const Expr& expr) {
  Node node = *parse_literal(expr.name);
  node.flags = kIsConstant;
  const TypeSet types = types_where([&](ir::Type type) { return can_have_type(node, type); });
  return push(expr, node, new_type(is_truth_value(expr.name) ? set_of(ir::Type::Bool) : types));
}

u32 Terms::add_variable(const Expr& expr) {
  const bool is_constant = expr.name.starts_with('#');
  const std::string name = expr.name.substr(is_constant);
  if (!is_name(name, std::islower)) place_.fail(expr.column, fmt::format("'{}' is not a name or a number", expr.name));
  if (const auto known = named_terms_.find(name); known != named_terms_.end()) {
    if (is_constant && !terms_[known->second].node.is(kIsConstant))
      place_.fail(expr.column, fmt::format("'{}' has no '#' where it first stands", name));
    return known->second;
  }
  if (!is_in_pattern_) place_.fail(expr.column, fmt::format("the pattern has no variable '{}'", name));
  const Node node{.flags = is_constant ? u8{kIsConstant} : u8{0}, .literal = named_terms_.size()};
  const u32 term = push(expr, node, new_type(types_of_letter('a')));
  return named_terms_[name] = term;
}

u32 Terms::push(const Expr& expr, Node node, u32 type, std::vector<u32> operands) {
  terms_.push_back({node, &expr, std::move(operands), type});
  return static_cast<u32>(terms_.size() - 1);
}

u32 Terms::new_type(TypeSet choices) {
  variables_.push_back({static_cast<u32>(variables_.size()), choices});
  return variables_.back().parent;
}

u32 Terms::leader(u32 type) const {
  while (variables_[type].parent != type) type = variables_[type].parent;
  return type;
}

u32 Terms::annotated_type(const Expr& expr) {
  const std::string& text = expr.annotation;
  if (is_name(text, std::isupper)) {
    if (!named_types_.contains(text)) named_types_[text] = new_type(types_of_letter('a'));
    return named_types_[text];
  }
  TypeSet choices = 0;
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find('|', begin), text.size());
    const std::string word = text.substr(begin, end - begin);
    const TypeSet named = types_where(
        [&](ir::Type type) { return word == ir::name_of(type) || word == std::to_string(bit_width(type)); });
    if (named == 0) place_.fail(expr.column, fmt::format("'{}' is not a type or a width", word));
    choices |= named;
  }
  return new_type(choices);
}

void Terms::unify(u32 term, u32 wanted, const Expr& where) {
  TypeVariable &own = variables_[leader(terms_[term].type)], &other = variables_[leader(wanted)];
  if ((own.choices & other.choices) == 0)
    place_.fail(where.column, fmt::format("type error: '{}' is {}, but {} is needed here", where.name,
                                          describe_types(own.choices), describe_types(other.choices)));
  own.choices &= other.choices;
  other.parent = own.parent;
}

void Terms::expect_outside_pattern(const Expr& expr) const {
  place_.expect_operands(expr, 1);
  if (is_in_pattern_) place_.fail(expr.column, fmt::format("{} belongs in a condition or a result", expr.name));
}

}  // namespace weft::rules

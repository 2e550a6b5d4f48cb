// A recursive-descent parser. It needs no tree: where a calculator would compute a float, it computes a
// Varying<float>, and that writes the code.
#include "expression.h"

#include <array>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <string>

namespace {

namespace jit = weft::jit;
using Float = jit::Varying<float>;

class Parser {
 public:
  Parser(std::string_view text, const std::array<Float, 3>& variables) : text_(text), variables_(variables) {}

  Float whole() {
    Float value = choice();
    skip_spaces();
    if (at_ != text_.size()) fail("an operator");
    return value;
  }

 private:
  static constexpr int kMaxDepth = 500;

  Float choice() {
    Float left = sum();
    const bool is_less = accept("<");
    if (!is_less && !accept(">")) return left;
    const Float right = sum();
    const Float chosen = after("?");
    return select(is_less ? left < right : left > right, chosen, after(":"));
  }

  // A product whose last multiplication waits, so that a sum can fuse it as a C compiler would.
  struct Term {
    Float left;
    std::optional<Float> right;
    Float value() const { return right ? left * *right : left; }
  };

  Float sum() {
    for (Term total = product();;) {
      const bool adds = accept("+");
      if (!adds && !accept("-")) return total.value();
      Term next = product();
      if (!adds) next.left = -next.left;
      if (!total.right) std::swap(total, next);
      total = {total.right ? fma(total.left, *total.right, next.value()) : total.left + next.left};
    }
  }

  Term product() {
    for (Term term{factor()};;) {
      const bool multiplies = accept("*");
      if (!multiplies && !accept("/")) return term;
      term = multiplies ? Term{term.value(), factor()} : Term{term.value() / factor()};
    }
  }

  Float factor() {
    bool negates = false;
    while (accept("-")) negates = !negates;
    return negates ? -operand() : operand();
  }

  Float operand() {
    if (accept("sqrt")) return sqrt(argument());
    if (accept("abs")) return abs(argument());
    if (accept("floor")) return floor(argument());
    if (accept("sin")) return sin(argument());
    if (accept("cos")) return cos(argument());
    if (accept("exp")) return exp(argument());
    if (accept("log")) return log(argument());
    if (accept("min")) return call([](const Float& a, const Float& b) { return min(a, b); });
    if (accept("max")) return call([](const Float& a, const Float& b) { return max(a, b); });
    if (accept("pow")) return call([](const Float& a, const Float& b) { return pow(a, b); });
    if (accept("x")) return variables_[0];
    if (accept("y")) return variables_[1];
    if (accept("z")) return variables_[2];
    return text_.substr(at_).starts_with('(') ? argument() : number();
  }

  Float number() {
    float value = 0;
    const std::from_chars_result read = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (read.ec != std::errc()) fail("a number, a variable or a function");
    at_ = read.ptr - text_.data();
    return value;
  }

  Float argument() {
    Float value = after("(");
    expect(")");
    return value;
  }

  Float call(Float (*function)(const Float&, const Float&)) {
    const Float first = after("(");
    const Float second = after(",");
    expect(")");
    return function(first, second);
  }

  Float after(std::string_view token) {
    expect(token);
    if (++depth_ > kMaxDepth) fail("less nesting");
    Float value = choice();
    --depth_;
    return value;
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("`" + std::string(token) + "`");
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw std::invalid_argument("column " + std::to_string(at_ + 1) + ": expected " + wanted);
  }

  std::string_view text_;
  std::array<Float, 3> variables_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression compile_expression(std::string_view text) {
  // The load of a column that the expression does not name is dead code, so that column may be null.
  return Expression([&](auto i, auto x, auto y, auto z, auto results) {
    results[i] = Parser(text, {x[i], y[i], z[i]}).whole();
  });
}

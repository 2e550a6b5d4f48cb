#include "typed_ops.h"

#include "base/fail.h"

namespace weft::rules {

ir::Operands TypedOp::random_operands(Dice& dice) const {
  ir::Operands bits{};
  for (size_t i = 0; i < operands.size(); ++i) bits[i] = dice.value(operands[i]);
  return bits;
}

std::string TypedOp::describe(const ir::Operands& bits) const {
  std::string text = fmt::format("{}:{}", ir::name_of(op), ir::name_of(result));
  for (size_t i = 0; i < operands.size(); ++i) text += fmt::format(" {:#x}:{}", bits[i], ir::name_of(operands[i]));
  return text;
}

// The type checker lists the typings of a rule that gives any constant for the op.
std::vector<TypedOp> typed_ops() {
  std::vector<TypedOp> ops;
  for (u32 index = 0; index < ir::kOpCount; ++index) {
    const auto op = static_cast<ir::Op>(index);
    if (!ir::can_evaluate(op)) continue;
    const size_t arity = ir::info(op).operands().size();
    const std::string_view operands = std::string_view("a b c d").substr(0, 2 * arity - 1);
    for (const char* constant : {"0", "0.0"}) {
      const char letter = ir::info(op).result();
      if (constant[1] == 0 ? !ir::fits(letter, ir::Type::I32) && letter != 'b' : !ir::fits(letter, ir::Type::F32))
        continue;
      const Rule rule =
          check_rule(SyntaxReader().read({"", fmt::format("({} {}) => {}", ir::name_of(op), operands, constant)})[0]);
      for (const Typing typing : rule.typings) {
        TypedOp& typed = ops.emplace_back(TypedOp{op, rule.type(typing, rule.root)});
        for (u32 i = 0; i < arity; ++i) typed.operands.push_back(rule.type(typing, i));
      }
    }
  }
  return ops;
}

}  // namespace weft::rules

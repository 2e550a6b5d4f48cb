// Booleans kept as numbers, combined and then compared, leave nothing but logic.
#include <gtest/gtest.h>

#include <functional>

#include "expressions.h"

namespace weft::rules {
namespace {

using ir::Op;

struct Family {
  ir::Type type;
  Op from_bool, negate;
  std::vector<Op> combiners, comparisons;
};

using Recipe = std::function<ir::Value(ir::Builder&)>;

bool is_all_logic(const ir::Function& function, ir::Value value) {
  const auto args = function[value].args;
  return function.type(value) == ir::Type::Bool &&
         std::all_of(args.begin(), args.end(), [&](ir::Value arg) { return is_all_logic(function, arg); });
}

Recipe op_on(Op op, const std::vector<Recipe>& operands) {
  return [=](ir::Builder& b) {
    std::vector<ir::Value> args(operands.size());
    for (size_t i = 0; i < args.size(); ++i) args[i] = operands[i](b);
    return b.alu(op, args);
  };
}

void expect_logic(const Family& family, const Recipe& left, const Recipe& right) {
  const std::vector<ir::Type> params(3, ir::Type::Bool);
  for (const Op comparison : family.comparisons) {
    for (const Recipe& recipe : {op_on(comparison, {left, right}), op_on(comparison, {right, left})}) {
      ir::Builder builder(params);
      builder.exit(ir::Function::kBlock, {recipe(builder)});
      const ir::Function before = builder.finish();
      Matcher matcher;
      const ir::Function after = rewritten(before, matcher);
      EXPECT_TRUE(is_all_logic(after, returned(after)[0]))
          << as_expression(before, returned(before)[0]) << " stops at " << as_expression(after, returned(after)[0]);
    }
  }
}

void expect_logic(const Family& family) {
  const auto param = [](u32 i) { return [=](ir::Builder& b) { return b.function().params()[i]; }; };
  const auto number = [&](u32 i) {
    return [=](ir::Builder& b) { return b.alu(family.from_bool, family.type, {param(i)(b)}); };
  };
  const auto both_signs = [&](const Recipe& x) { return std::array{x, op_on(family.negate, {x})}; };
  const Recipe zero = [&](ir::Builder& b) { return b.constant(family.type, 0); };

  for (const Recipe& x : both_signs(number(0))) {
    expect_logic(family, x, zero);
    expect_logic(family, op_on(Op::Bcsel, {param(2), x, zero}), zero);
    expect_logic(family, op_on(Op::Bcsel, {param(2), zero, x}), zero);
    for (const Recipe& y : both_signs(number(1))) {
      expect_logic(family, x, y);
      expect_logic(family, op_on(Op::Bcsel, {param(2), x, y}), zero);
      for (const Op combiner : family.combiners)
        for (const Recipe& combined : both_signs(op_on(combiner, {x, y}))) expect_logic(family, combined, zero);
    }
  }
}

TEST(BooleansAsNumbers, FloatsBecomeLogic) {
  expect_logic({ir::Type::F32,
                Op::B2f,
                Op::Fneg,
                {Op::Fadd, Op::Fsub, Op::Fmul, Op::Fmin, Op::Fmax},
                {Op::Feq, Op::Fneu, Op::Flt, Op::Fge, Op::Fequ, Op::Fneo, Op::Fltu, Op::Fgeu}});
}

TEST(BooleansAsNumbers, IntegersBecomeLogic) {
  expect_logic({ir::Type::I32,
                Op::B2i,
                Op::Ineg,
                {Op::Iadd, Op::Isub, Op::Imul, Op::Imin, Op::Imax},
                {Op::Ieq, Op::Ine, Op::Ilt, Op::Ige}});
}

}  // namespace
}  // namespace weft::rules

// A proof is worth something only if the solver and the interpreter mean the same by each op.
#include "rules/checks/meaning.h"

#include <gtest/gtest.h>

#include <cmath>

#include "typed_ops.h"

namespace weft::rules {
namespace {

u64 bits_in(const z3::model& model, const z3::expr& expr) {
  const z3::expr value = model.eval(expr, true);
  return value.is_bool() ? value.is_true() : value.get_numeral_uint64();
}

bool is_nan_at(ir::Type type, u64 bits) { return ir::is_float(type) && std::isnan(ir::float_value(type, bits)); }

bool agrees(const TypedOp& op, u64 solver, u64 interpreter) {
  const ir::Type type = op.op == ir::Op::PackHalf ? ir::Type::F16 : op.result;
  return solver == interpreter || (is_nan_at(type, solver) && is_nan_at(type, interpreter));
}

TEST(SolverMeaning, IsTheInterpreters) {
  z3::context context;
  const z3::model model(context);
  Meaning meaning(context);
  Dice dice(2);
  for (const TypedOp& op : typed_ops()) {
    for (u32 round = 0; round < 40; ++round) {
      const ir::Operands bits = op.random_operands(dice);
      std::vector<Symbol> operands;
      for (size_t i = 0; i < op.operands.size(); ++i) operands.push_back(meaning.constant(op.operands[i], bits[i]));
      const u64 solver = bits_in(model, meaning.apply(op.op, op.operands[0], op.result, operands).bits);
      ASSERT_TRUE(agrees(op, solver, op.evaluate(bits))) << op.describe(bits) << " gives " << solver;
      ASSERT_EQ(bits_in(model, meaning.is_defined_on_gpus(op.op, op.result, operands)) != 0,
                ir::is_defined_on_gpus(op.op, op.operands[0], op.result, bits))
          << op.describe(bits);
    }
  }
}

// Z3 folds constants with one implementation of floats, and proves with another, made of circuits.
TEST(SolverMeaning, HasCircuitsThatAgree) {
  z3::context context;
  const z3::tactic blast = z3::tactic(context, "fpa2bv") & z3::tactic(context, "simplify");
  Meaning meaning(context);
  Dice dice(3);
  for (const TypedOp& op : typed_ops()) {
    const ir::Type widest = std::max(op.result, op.operands[0]);
    if (!ir::is_float(widest) || widest == ir::Type::F64) continue;
    std::vector<Symbol> operands;
    for (const ir::Type type : op.operands) operands.push_back(meaning.variable(type));
    const z3::expr result = meaning.apply(op.op, op.operands[0], op.result, operands).bits;
    z3::expr name = context.constant("result", result.get_sort());
    z3::goal goal(context);
    goal.add(name == result);
    const z3::expr circuit = blast(goal)[0].as_expr();

    for (u32 round = 0; round < 12; ++round) {
      const ir::Operands bits = op.random_operands(dice);
      const u64 expected = op.evaluate(bits);
      if (agrees(op, expected ^ 1, expected)) continue;
      // A circuit has unknowns of its own, for the bits of a NaN, so it takes a solver to run it.
      const auto allows = [&](u64 answer) {
        z3::expr_vector variables(context), values(context);
        for (size_t i = 0; i < operands.size(); ++i) {
          variables.push_back(operands[i].bits);
          values.push_back(meaning.constant(op.operands[i], bits[i]).bits);
        }
        variables.push_back(name);
        values.push_back(meaning.constant(op.result, answer).bits);
        z3::solver solver(context, z3::solver::simple());
        solver.add(z3::expr(circuit).substitute(variables, values).simplify());
        return solver.check() == z3::sat;
      };
      ASSERT_TRUE(allows(expected)) << op.describe(bits);
      ASSERT_FALSE(allows(expected ^ 1)) << op.describe(bits);
    }
  }
}

// On these numbers nothing rounds, so the reals and the floats agree.
TEST(RealMeaning, IsTheInterpretersWhereNothingRounds) {
  constexpr double kNumbers[] = {0.25, 4, 1, -1, -0.25, 16, -4};
  z3::context context;
  Dice dice(4);
  for (const TypedOp& op : typed_ops()) {
    const bool is_modelled = op.op != ir::Op::FroundEven && (op.result == ir::Type::F64 || op.result == ir::Type::Bool);
    if (op.operands[0] != ir::Type::F64 || !is_modelled) continue;
    z3::solver solver = z3::tactic(context, "smt").mk_solver();
    for (u32 round = 0; round < 4; ++round) {
      RealMeaning meaning(context);
      ir::Operands bits{};
      std::vector<Symbol> operands;
      for (size_t i = 0; i < op.operands.size(); ++i) {
        const double number = kNumbers[dice.below(op.op == ir::Op::Fsqrt ? 3 : std::size(kNumbers))];
        bits[i] = ir::float_bits(ir::Type::F64, number);
        operands.push_back(meaning.real(ir::Type::F64, number));
      }
      const z3::expr result = meaning.apply(op.op, op.operands[0], op.result, operands).number;
      const u64 value = op.evaluate(bits);
      const Symbol expected = ir::is_float(op.result) ? meaning.real(op.result, ir::float_value(op.result, value))
                                                      : meaning.constant(op.result, value);
      solver.reset();
      solver.add(meaning.axioms && (!meaning.domain || result != expected.number));
      ASSERT_EQ(solver.check(), z3::unsat) << op.describe(bits);
    }
  }
}

TEST(RowEvaluator, IsEvaluateOnEachElement) {
  constexpr size_t kCount = 37;
  Dice dice(5);
  u32 served = 0;
  for (const TypedOp& op : typed_ops()) {
    const ir::RowEvaluator evaluate_row = ir::row_evaluator(op.op, op.operands[0], op.result);
    if (evaluate_row == nullptr) continue;
    ++served;
    std::array<std::array<u64, kCount>, 5> rows{};
    std::array<ir::Operands, kCount> bits;
    for (size_t i = 0; i < kCount; ++i) {
      bits[i] = op.random_operands(dice);
      for (size_t k = 0; k < 4; ++k) rows[k][i] = bits[i][k];
    }
    evaluate_row(rows[4].data(), {rows[0].data(), rows[1].data(), rows[2].data(), rows[3].data()}, kCount);
    for (size_t i = 0; i < kCount; ++i)
      ASSERT_TRUE(agrees(op, rows[4][i], op.evaluate(bits[i]))) << op.describe(bits[i]);
  }
  EXPECT_GT(served, 70U);
}

}  // namespace
}  // namespace weft::rules

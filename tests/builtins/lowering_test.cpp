// Each lowering and soft op against the CPU's own arithmetic.
#include <gmock/gmock.h>

#include "builtins/lowerings.h"
#include "measure/exactness.h"

namespace weft::measure {
namespace {

using ir::Op;
using ir::Type;

void expect_exact(const std::vector<Operation>& operations, const lower::Lowerings& lowerings, u64 samples) {
  ASSERT_FALSE(operations.empty());
  for (const Exactness& tally : check_exactness(operations, lowerings, samples)) {
    EXPECT_GE(tally.samples, samples);
    EXPECT_EQ(tally.mismatches, 0) << tally.first_mismatch;
  }
}

/// The operations that have a lowering, and the ops' names. Lowering ffma rounds twice, so it is left out.
std::pair<std::vector<Operation>, std::vector<std::string>> lowerable() {
  std::vector<Operation> operations;
  std::vector<std::string> names;
  for (u32 index = 0; index < ir::kOpCount; ++index) {
    const auto op = static_cast<Op>(index);
    if (!has(op, ir::kAlu) || op == Op::Ffma) continue;
    const size_t before = operations.size();
    for (const Operation& operation : operations_of(op))
      if (builtins::has_lowering(op, operation.operands[0], operation.result)) operations.push_back(operation);
    if (operations.size() != before) names.emplace_back(name_of(op));
  }
  return {operations, names};
}

TEST(Lowering, EachOpAloneIsExact) {
  for (const Operation& operation : lowerable().first)
    expect_exact({operation}, {.ops = {std::string(name_of(operation.op))}}, 1024);
}

TEST(Lowering, AllOpsTogetherAreExact) {
  const auto [operations, names] = lowerable();
  expect_exact(operations, {.ops = names}, 1024);
  expect_exact(operations_of(Op::Fdiv), {.soft_fp64 = true, .ops = names}, 1024);
}

TEST(Lowering, FfmaRoundsTwice) {
  const std::vector<Operation> fma = {{Op::Ffma, Type::F32, {Type::F32, Type::F32, Type::F32}}};
  EXPECT_EQ(instruction_count(fma[0], {.ops = {"ffma"}}), 2);
  EXPECT_GT(check_exactness(fma, {.ops = {"ffma"}}, 1024)[0].mismatches, 0);
}

TEST(Lowering, CanBeLimitedToOneType) {
  const lower::Lowerings doubles_only{.ops = {"ffloor:f64"}};
  EXPECT_GT(instruction_count({Op::Ffloor, Type::F64, {Type::F64}}, doubles_only), 1);
  EXPECT_EQ(instruction_count({Op::Ffloor, Type::F32, {Type::F32}}, doubles_only), 1);
}

TEST(Lowering, NamesWhatItCannotLower) {
  for (const char* name : {"fsaturate", "load", "iadd", "fsat:i32", "fsat:", ""}) {
    ir::Module module;
    EXPECT_THAT([&] { lower::lower_for_target(module, {.ops = {name}}); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr(std::string("'") + name + "'")));
  }
}

TEST(Lowering, ScalingIsExactAtEveryWidth) {
  for (const Op op : {Op::Ldexp, Op::FrexpSig, Op::FrexpExp}) expect_exact(operations_of(op), {}, 8192);
}

TEST(Soft, DoublesAreExact) { expect_exact(operations_on(Type::F64), {.soft_fp64 = true}, 16384); }
TEST(Soft, LongsAreExact) { expect_exact(operations_on(Type::I64), {.soft_int64 = true}, 8192); }

TEST(Soft, BothTogetherAreExact) {
  for (const Type type : {Type::F64, Type::I64})
    expect_exact(operations_on(type), {.soft_fp64 = true, .soft_int64 = true}, 512);
}

}  // namespace
}  // namespace weft::measure

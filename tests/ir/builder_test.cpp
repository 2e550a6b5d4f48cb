#include "ir/builder.h"

#include "errors.h"
#include "ir/text/text.h"

namespace weft::ir {
namespace {

class BuilderTest : public testing::Test {
 protected:
  static constexpr Type kParams[] = {Type::I32, Type::I32, Type::F32, Type::Bool, Type::Ref};
  Builder b{kParams};
  Value i{1}, j{2}, x{3}, condition{4}, ref{5};
};

TEST_F(BuilderTest, FoldsConstants) {
  EXPECT_EQ(b.alu(Op::Imul, {b.word(6), b.word(7)}), b.word(42));
  EXPECT_EQ(b.alu(Op::Flt, {b.real(Type::F32, 1), b.real(Type::F32, 2)}), b.boolean(true));
  EXPECT_EQ(b.constant(Type::I8, 0x1ff), b.constant(Type::I8, 0xff));
  EXPECT_EQ(b.alu(Op::Bcsel, {b.boolean(false), i, j}), j);
  EXPECT_EQ(b.alu(Op::Bcsel, {condition, b.undef(Type::I32), j}), j);
  EXPECT_EQ(b[b.alu(Op::Fsin, {b.real(Type::F32, 1)})].op, Op::Fsin);
}

TEST_F(BuilderTest, MakesExactlyWhatIsAskedWhenNotFolding) {
  b.folds = false;
  EXPECT_EQ(b[b.alu(Op::Iadd, {b.word(1), b.word(2)})].op, Op::Iadd);
  EXPECT_NE(b.alu(Op::Ineg, {i}), b.alu(Op::Ineg, {i}));
}

TEST_F(BuilderTest, MergesEqualValuesOnly) {
  EXPECT_EQ(b.alu(Op::Iadd, {i, j}), b.alu(Op::Iadd, {j, i}));
  EXPECT_NE(b.alu(Op::Isub, {i, j}), b.alu(Op::Isub, {j, i}));
  EXPECT_NE(b.emit(Op::Load, Type::I32, {ref}), b.emit(Op::Load, Type::I32, {ref}));
  EXPECT_EQ(b.emit(Op::Load, Type::I32, {ref}, 0, kInvariant), b.emit(Op::Load, Type::I32, {ref}, 0, kInvariant));
  const Value exact = b.alu(Op::Fadd, {x, x});
  b.float_flags = kNoNan;
  EXPECT_NE(b.alu(Op::Fadd, {x, x}), exact);
  EXPECT_EQ(b[b.alu(Op::Imul, {i, j})].flags, 0);
}

TEST_F(BuilderTest, MergesOnlyWithVisibleValues) {
  const Value outer = b.alu(Op::Ineg, {i});
  b.begin_if(condition);
  EXPECT_EQ(b.alu(Op::Ineg, {i}), outer);
  const Value inner = b.alu(Op::Ineg, {j});
  b.begin_else();
  EXPECT_FALSE(b.is_visible(inner));
  EXPECT_NE(b.alu(Op::Ineg, {j}), inner);
}

TEST_F(BuilderTest, StillMergesAfterItsTableGrows) {
  std::vector<Value> first;
  first.reserve(5000);
  for (u32 k = 0; k < 5000; ++k) first.push_back(b.alu(Op::Ixor, {i, b.word(k)}));
  for (u32 k = 0; k < 5000; ++k) ASSERT_EQ(b.alu(Op::Ixor, {b.word(k), i}), first[k]);
}

TEST_F(BuilderTest, AsksThePeephole) {
  struct FirstOperand : Peephole {
    Value simplify(Builder& /*builder*/, const Inst& inst) override {
      return inst.op == Op::Ior ? inst.args[0] : Value();
    }
  } peephole;
  b.peephole = &peephole;
  EXPECT_EQ(b.alu(Op::Ior, {b.word(0), i}), i);
  EXPECT_EQ(b[b.alu(Op::Iand, {i, j})].op, Op::Iand);
}

TEST_F(BuilderTest, AResultIsAVectorIfAnyExitGivesOne) {
  const Value vector = b.emit({.op = Op::Splat, .type = Type::I32, .is_vector = true, .args = {&i, 1}});
  const Value choice = b.begin_if(condition);
  b.exit(choice, {vector, i});
  b.begin_else();
  b.exit(choice, {i, j});
  const ValueRange results = b.end();
  EXPECT_TRUE(b[results[0]].is_vector);
  EXPECT_FALSE(b[results[1]].is_vector);
}

TEST_F(BuilderTest, DropsWhatNothingReaches) {
  b.repeat(b.begin_loop());
  b.end();
  EXPECT_FALSE(b.is_reachable());
  b.emit(Op::Store, Type::Void, {ref, i});
  EXPECT_CONTAINS(print(b.finish()), "{\n  loop {\n    repeat\n  }\n  unreachable\n}");
}

}  // namespace
}  // namespace weft::ir

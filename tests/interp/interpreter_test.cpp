// The oracle itself is held to values that are worked out by hand.
#include <gtest/gtest.h>

#include "support/run.h"
#include "support/shader.h"
#include "weft/error.h"

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Words = std::vector<u32>;

/// One workgroup, in which each invocation gives a word.
struct Example : Shader {
  explicit Example(u32 size) : Shader({size, 1, 1}), words(size, 99) {}

  Value is_below(Value x, u32 limit) { return b.alu(Op::Ult, {x, b.word(limit)}); }
  Value ballot() { return b.emit(Op::Ballot, Type::I32, {b.boolean(true)}); }
  void give(Value word) { store(out, lane, word); }
  Words results(u32 subgroup_size = 8) {
    return run(finish(), {.buffers = {words}, .options = {.subgroup_size = subgroup_size}})[0].as<u32>();
  }

  Words words;
  Array out = buffer(Type::I32);
  Value lane = id(Op::LocalIndex);
};

TEST(Interpreter, ParamsOfALoopMayTradePlaces) {
  Example e(4);
  const Value loop = e.b.begin_loop({e.b.word(0), e.b.word(10), e.b.word(20)});
  const ir::ValueRange params = e.b.function().params(loop);
  e.b.exit_if(e.b.alu(Op::Ieq, {params[0], e.lane}), loop, {params[1]});
  e.b.repeat(loop, {e.affine(params[0], 1, 1), params[2], params[1]});
  e.give(e.b.end()[0]);
  EXPECT_EQ(e.results(), (Words{10, 20, 10, 20}));
}

TEST(Interpreter, InvocationsMeetAtTheEndOfTheConstructThatTheyExit) {
  Example e(6);
  const Value block = e.b.begin_block();
  e.b.begin_if(e.is_below(e.lane, 3));
  e.b.exit_if(e.is_below(e.lane, 1), block, {e.b.word(0)});
  e.b.end();
  e.b.exit(block, {e.ballot()});
  const Value inside = e.b.end()[0];
  e.give(e.b.alu(Op::Iadd, {e.affine(e.ballot(), 0x100, 0), inside}));
  EXPECT_EQ(e.results(4), (Words{0xf00, 0xf0e, 0xf0e, 0xf0e, 0x303, 0x303}));
}

TEST(Interpreter, InvocationsMeetAtTheEndOfEachTrip) {
  Example e(4);
  const Value loop = e.b.begin_loop({e.b.word(0), e.b.word(0)});
  const ir::ValueRange params = e.b.function().params(loop);
  e.b.exit_if(e.b.alu(Op::Ult, {e.lane, params[0]}), loop, {params[1]});
  const Value history = e.b.alu(Op::Ior, {e.affine(params[1], 16, 0), e.ballot()}), next = e.affine(params[0], 1, 1);
  e.b.begin_if(e.is_below(e.lane, 2));
  e.b.repeat(loop, {next, history});
  e.b.end();
  e.b.repeat(loop, {next, history});
  e.give(e.b.end()[0]);
  EXPECT_EQ(e.results(), (Words{0xf, 0xfe, 0xfec, 0xfec8}));
}

TEST(Interpreter, ABarrierDoesNotWaitForThoseThatReturned) {
  Example e(4);
  const Array shared = e.array(ir::Storage::Shared, Type::I32, 4);
  e.store(shared, e.lane, e.affine(e.lane, 10, 0));
  e.b.exit_if(e.is_below(e.lane, 1), ir::Function::kBlock);
  e.barrier();
  e.give(e.load(shared, e.affine(e.lane, -1, 3)));
  EXPECT_EQ(e.results(), (Words{99, 20, 10, 0}));
}

TEST(Interpreter, RefsPassThroughSelectsParamsAndResults) {
  Example e(4);
  const Array own = e.array(ir::Storage::Private, Type::I32, 2);
  ir::Builder callee(std::vector{Type::Ref, Type::I32});
  callee.emit(Op::Store, Type::Void, {Value(1), Value(2)});
  callee.exit(ir::Function::kBlock, {Value(1)});
  const ir::FunctionId store_and_return = e.module.functions.add(callee.finish());

  e.store(own, e.b.word(1), e.b.word(1));
  const Value ref = e.b.alu(Op::Bcsel, {e.is_below(e.lane, 2), e.element(own, e.b.word(1)), e.element(e.out, e.lane)});
  const std::array args{ref, e.affine(e.lane, 10, 10)};
  const Value same =
      e.b.emit_with_results({.op = Op::Call, .imm = store_and_return.index, .args = args}, std::vector{Type::Ref})[0];
  e.give(e.b.alu(Op::Iadd, {e.b.emit(Op::Load, Type::I32, {same}), e.load(own, e.b.word(1))}));
  EXPECT_EQ(e.results(), (Words{20, 40, 31, 41}));
}

TEST(Interpreter, OutOfBoundsReadsZeroAndWritesNothing) {
  Example e(4);
  const Array first = e.array(ir::Storage::Shared, Type::I32, 2), second = e.array(ir::Storage::Shared, Type::I32, 4);
  e.store(second, e.lane, e.b.word(100));
  e.store(first, e.lane, e.b.word(7));
  e.store(e.out, e.affine(e.lane, 1, 4), e.lane);
  const Value wrapped = e.load(e.out, e.affine(e.lane, 1, 1 << 30));
  e.give(e.b.alu(Op::Iadd, {e.b.alu(Op::Iadd, {e.load(first, e.lane), e.load(second, e.lane)}), wrapped}));
  EXPECT_EQ(e.results(), (Words{107, 107, 100, 100}));
}

TEST(Interpreter, ScansCountInactiveLanesAsTheIdentity) {
  const auto scan = [](Op op, u8 cluster) {
    Example e(7);
    e.b.begin_if(e.b.alu(Op::Ine, {e.lane, e.b.word(2)}));
    e.give(e.b.emit(op, Type::I32, {e.affine(e.lane, 1, 2)}, ir::to_imm(ir::Reduction{Op::Imul, cluster})));
    e.b.end();
    return e.results(4);
  };
  EXPECT_EQ(scan(Op::Reduce, 0), (Words{30, 30, 99, 30, 336, 336, 336}));
  EXPECT_EQ(scan(Op::Reduce, 2), (Words{6, 6, 99, 5, 42, 42, 8}));
  EXPECT_EQ(scan(Op::InclusiveScan, 0), (Words{2, 6, 99, 30, 6, 42, 336}));
  EXPECT_EQ(scan(Op::ExclusiveScan, 0), (Words{1, 2, 99, 6, 1, 6, 42}));
}

TEST(Interpreter, AReductionAddsNeighboursFirst) {
  Shader s({4, 1, 1});
  const Array values = s.buffer(Type::F32);
  const Value lane = s.id(Op::LocalIndex);
  s.store(values, lane, s.b.emit(Op::Reduce, Type::F32, {s.load(values, lane)}, ir::to_imm(ir::Reduction{Op::Fadd})));
  // From left to right, each 1 would be lost.
  const Buffers out = run(s.finish(), {.buffers = {std::vector<float>{0x1p24F, 0, 1, 1}}});
  EXPECT_EQ(out[0].as<float>(), std::vector<float>(4, 0x1p24F + 2));
}

TEST(Interpreter, AtomicsHoldAcrossThreads) {
  Shader s({50, 1, 1});
  s.atomic(ir::AtomicKind::Add, s.buffer(Type::I32), s.b.word(0), s.b.word(3));
  const Buffers out = run(s.finish(), {.buffers = {Words{0}}, .groups = {500, 4, 1}, .threads = 4});
  EXPECT_EQ(out[0][0], 3U * 50 * 2000);
}

TEST(Interpreter, RefusesRecursion) {
  Example e(1);
  e.b.emit_with_results({.op = Op::Call, .imm = 0}, {});
  EXPECT_THROW(e.results(), Error);
}

}  // namespace
}  // namespace weft::test

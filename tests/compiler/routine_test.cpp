// Each shader runs as written, and again with the body of `callee` replaced by calls of routines that compute the same.
#include "compiler/routine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "compiler/pipeline.h"
#include "support/run.h"
#include "weft/error.h"

namespace weft::compiler {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr ir::RoutineCall kFirstIsUniform{.uniform_args = 1};
constexpr std::array kResultTypes{Type::I32, Type::F32};

// (k, x) -> (x op k, float(x)), where k is 64 bits wide.
ir::Function make_routine(Op op) {
  ir::Builder b(std::array{Type::Bool, Type::I64, Type::I32});
  const Value k = b.alu(Op::Unpack64Y, {b.function().params()[1]}), x = b.function().params()[2];
  b.exit(ir::Function::kBlock, {b.alu(op, {x, k}), b.alu(Op::I2f, Type::F32, {b.alu(Op::Iand, {x, b.word(255)})})});
  return b.finish();
}

class Calls : public testing::Test {
 protected:
  static ir::Module shader(const std::string& main, u32 local_size) {
    return test::from_glsl("layout(local_size_x = " + std::to_string(local_size) + R"() in;
      layout(binding = 0) buffer B { uint v[]; };
      shared uint s[128];
      uint callee(const uint which, const uint k, const uint x) { return (which == 0 ? x * k : x ^ k) + (x & 255); }
      void main() { uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;)" +
                           main + "}");
  }

  ir::Module with_routines(ir::Module module, Op op) const {
    ir::Builder b(std::array{Type::I32, Type::I32, Type::I32});
    const ir::ValueRange params = b.function().params();
    const Value routine =
        b.alu(Op::Bcsel, {b.alu(Op::Ieq, {params[0], b.word(0)}), address(b, times_), address(b, xor_)});
    const Value k = b.alu(Op::Pack64, Type::I64, {b.word(9), params[1]});
    const ir::ValueRange got =
        call_routine(b, op, kFirstIsUniform, routine, b.boolean(true), {k, params[2]}, kResultTypes);
    b.exit(ir::Function::kBlock, {b.alu(Op::Iadd, {got[0], b.alu(Op::F2i, Type::I32, {got[1]})})});
    module.functions[ir::FunctionId(module.entry.index == 0 ? 1 : 0)] = b.finish();
    return module;
  }

  static Value address(ir::Builder& b, const Routine& routine) {
    return b.constant(Type::I64, reinterpret_cast<u64>(routine.address()));
  }

  static test::Dispatch on_numbers(u32 groups) {
    std::vector<u32> numbers(256);
    std::iota(numbers.begin(), numbers.end(), 3);
    return {.buffers = {numbers}, .groups = {groups, 1, 1}};
  }

  void expect_agreement(const std::string& main) const {
    for (const u32 local_size : {3, 8, 20, 64}) {
      const ir::Module plain = shader(main, local_size);
      const std::vector<u32> expected = test::run(plain, on_numbers(3))[0].as<u32>();
      for (const Op op : {Op::CallPure, Op::CallRoutine})
        EXPECT_EQ(test::run_everywhere(with_routines(plain, op), on_numbers(3))[0].as<u32>(), expected) << local_size;
    }
  }

  const Routine times_{make_routine(Op::Imul), kFirstIsUniform}, xor_{make_routine(Op::Ixor), kFirstIsUniform};
};

TEST_F(Calls, TakeUniformAndVaryingArguments) { expect_agreement("v[i] = callee(0, v[255], v[i]) + callee(1, 7, 5);"); }

TEST_F(Calls, ServeEachDistinctAddressAndUniformArgument) {
  expect_agreement("v[i] = callee(v[i] % 3, 5, i) + callee(0, v[i] / 3, i) + callee(l / 8 % 2, l / 4, v[i]);");
}

TEST_F(Calls, RunUnderMasksAndInLoops) {
  expect_agreement(R"(
    uint sum = 0;
    for (uint n = 0; n < v[i] % 5; ++n) if (l >= 9 || n == 1) sum += callee(n & 1, n + v[255], sum + i);
    v[i] = sum;)");
}

TEST_F(Calls, KeepTheCallersValues) {
  expect_agreement(R"(
    uint own[20], common_to_all[12];
    for (int k = 0; k < 20; ++k) own[k] = v[i] * (k + 2);
    for (int k = 0; k < 12; ++k) common_to_all[k] = v[240 + k];
    for (uint n = 0; n < v[255] % 7; ++n) {
      for (int k = 0; k < 12; ++k) common_to_all[k] += common_to_all[(k + 1) % 12];
      for (int k = 0; k < 20; ++k) own[k] += k % 5 == 0 ? callee(1, common_to_all[k / 2], own[k + 1]) : own[k - 1];
    }
    for (int k = 0; k < 20; ++k) v[i] += own[k] * common_to_all[k % 12];)");
}

TEST_F(Calls, GiveResultsThatCrossBarriers) {
  expect_agreement("uint x = callee(0, 3, i); s[l] = x; barrier(); v[i] = x + callee(1, s[0], s[2]);");
}

TEST_F(Calls, MergeAndGoOnlyIfPure) {
  const ir::Module plain = shader("callee(1, 2, 3); v[i] = callee(0, 5, i) + callee(0, 5, i);", 8);
  for (const auto& [op, expected] : {std::pair(Op::CallPure, 1U), std::pair(Op::CallRoutine, 3U)}) {
    ir::Module module = with_routines(plain, op);
    prepare_for_cpu(module, {});
    u32 count = 0;
    for (const Value value : module.main().values()) count += module.main()[value].op == op;
    EXPECT_EQ(count, expected);
  }
}

TEST_F(Calls, ShowARoutineItsMaskAndTheRestOfEachQuad) {
  constexpr ir::RoutineCall kOnQuads{.uses_quads = 1};
  ir::Builder inner(std::array{Type::Bool, Type::I32});
  const Value mine = inner.alu(Op::Bcsel, {inner.function().params()[0], inner.word(0), inner.function().params()[1]});
  inner.exit(ir::Function::kBlock, {inner.emit(Op::QuadSwap, Type::I32, {mine}, 1)});
  const Routine from_inactive_neighbour(inner.finish(), kOnQuads);

  ir::Module module = shader("v[i] = callee(l & 1, 0, v[i]);", 16);
  ir::Builder b(std::array{Type::I32, Type::I32, Type::I32});
  const Value is_even = b.alu(Op::Ieq, {b.function().params()[0], b.word(0)});
  const Value got = call_routine(b, Op::CallPure, kOnQuads, address(b, from_inactive_neighbour), is_even,
                                 {b.function().params()[2]}, std::array{Type::I32})[0];
  b.exit(ir::Function::kBlock, {b.alu(Op::Bcsel, {is_even, got, b.word(0)})});
  module.functions[ir::FunctionId(module.entry.index == 0 ? 1 : 0)] = b.finish();

  const std::vector<u32> out = test::run_everywhere(module, on_numbers(1))[0].as<u32>();
  for (u32 i = 0; i < 16; ++i) EXPECT_EQ(out[i], i % 2 == 0 ? i + 4 : 0);
}

TEST_F(Calls, RefuseAFunctionThatIsNoRoutine) { EXPECT_THROW(Routine(make_routine(Op::Iadd), {}), Error); }

}  // namespace
}  // namespace weft::compiler

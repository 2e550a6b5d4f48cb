// What is refused, and that large input within the limits gives output of a like size.
#include <gmock/gmock.h>

#include "compiler/pipeline.h"
#include "ir/call_graph.h"
#include "ir/text/text.h"
#include "opt/passes.h"
#include "support/run.h"
#include "support/shader.h"
#include "weft/error.h"

namespace weft::opt {
namespace {

using namespace ir;

auto refuses(const std::string& cause) { return testing::ThrowsMessage<Error>(testing::HasSubstr(cause)); }

/// Each function calls the next `calls` times, and the last has `padding` fences.
Module chain_of_calls(u32 length, u32 calls, u32 padding = 0) {
  Module module{.entry = FunctionId(0)};
  for (u32 i = 0; i < length; ++i) {
    Builder b;
    b.function().name = "f" + std::to_string(i);
    for (u32 k = 0; i + 1 < length && k < calls; ++k) b.emit(Op::Call, Type::Void, {}, i + 1);
    for (u32 k = 0; i + 1 == length && k < padding; ++k) b.emit(Op::Fence, Type::Void, {}, to_imm(Fence()));
    module.functions.add(b.finish());
  }
  return module;
}

Module with_array(Storage storage, u32 words) {
  test::Shader shader({1, 1, 1});
  shader.store(shader.array(storage, Type::I32, words), shader.b.word(0), shader.b.word(1));
  return shader.finish();
}

auto preparing(Module module, const Options& options = {}) {
  return [module = std::move(module), options] {
    Module copy = module;
    compiler::prepare_for_cpu(copy, options);
  };
}

TEST(Specialise, SetsConstantsAndFoldsWhatFollowsFromThem) {
  Module module = parse(R"(
    $width:i32 = spec 1 id=3
    $flag:bool = spec false id=4
    $twice:i32 = iadd $width, $width
    function @f() -> i32, bool, i32, i32 {
      %a:i32 = spec[$twice]
      %b:bool = spec[$flag]
      %c:i32 = subgroup_count
      %d:i32 = local_id[1]
      return %a, %b, %c, %d
    })");
  module.workgroup_size[0] = SpecId(2);
  specialise(module, {.spec_overrides = {{3, 10}, {4, 256}, {99, 1}}, .subgroup_size = 16});
  EXPECT_THAT(print(module.main()), testing::HasSubstr("return 20, true, 2, 0"));
}

TEST(Limits, WorkgroupSize) {
  EXPECT_NO_THROW(preparing(test::Shader({32, 32, 1}).finish())());
  EXPECT_THAT(preparing(test::Shader({32, 33, 1}).finish()), refuses("32 x 33 x 1, is past the limit of 1024"));
  EXPECT_THAT(preparing(test::Shader({1 << 16, 1 << 16, 1}).finish()), refuses("past the limit"));
  EXPECT_THAT(preparing(test::Shader({4, 0, 1}).finish()), refuses("is empty"));
  EXPECT_THAT(preparing(test::Shader({4, 1, 1}).finish(), {.subgroup_size = 12}), refuses("subgroup size is 12"));
}

TEST(Limits, Memory) {
  EXPECT_NO_THROW(preparing(with_array(Storage::Shared, kMaxSharedBytes / 4))());
  EXPECT_THAT(preparing(with_array(Storage::Shared, kMaxSharedBytes / 4 + 1)), refuses("65540 bytes of shared"));
  EXPECT_THAT(preparing(with_array(Storage::Private, ~0U)), refuses("private memory"));
}

TEST(Limits, Calls) {
  EXPECT_NO_THROW(preparing(chain_of_calls(kMaxCallDepth, 1))());
  EXPECT_THAT(preparing(chain_of_calls(kMaxCallDepth + 2, 1)), refuses("nest deeper"));
  EXPECT_THAT(preparing(chain_of_calls(64, 2)), refuses("with its calls inlined"));

  Module recursive = chain_of_calls(2, 1);
  recursive.functions[FunctionId(1)] = recursive.main();
  EXPECT_THAT(preparing(recursive), refuses("may not recurse"));
}

TEST(Inline, KeepsOnlyLargeFunctionsWithSeveralCallersForAGpu) {
  const auto functions_left = [](Module module) {
    compiler::optimise(module, {.verify = true});
    return module.functions.size();
  };
  EXPECT_EQ(functions_left(chain_of_calls(2, 2, 100)), 2);
  EXPECT_EQ(functions_left(chain_of_calls(2, 1, 100)), 1);
  EXPECT_EQ(functions_left(chain_of_calls(2, 2, 10)), 1);
}

TEST(Growth, ShortLivedLocalsAreNotCarriedThroughDeepNests) {
  constexpr u32 kLocals = 2000, kDepth = 200;
  const Type param = Type::I32;
  Builder b({&param, 1});
  const Value x = b.function().params()[0];
  std::vector<Value> locals(kLocals), loops(kDepth);
  for (Value& local : locals) local = b.local(b.word(0));
  for (Value& loop : loops) loop = b.begin_loop();
  for (const Value local : locals) {
    b.set(local, x);
    b.emit(Op::ReadFirst, Type::I32, {b.get(local)});
  }
  for (u32 i = kDepth; i-- > 0; b.end()) {
    b.exit_if(b.emit(Op::Elect, Type::Bool), loops[i]);
    b.repeat(loops[i]);
  }
  const Function function = b.finish();
  EXPECT_LT(simplify(function).size(), function.size());
}

TEST(Growth, ANestOfShortLoopsIsUnrolledOnlyAtItsCore) {
  constexpr u32 kDepth = 40;
  test::Shader shader({1, 1, 1});
  Builder& b = shader.b;
  const test::Array array = shader.array(Storage::Private, Type::I32, 8);
  std::vector<Value> loops(kDepth);
  for (Value& loop : loops) {
    loop = b.begin_loop({b.word(0)});
    const Value counter = b.function().params(loop)[0];
    b.exit_if(b.alu(Op::Uge, {counter, b.word(4)}), loop);
    shader.store(shader.buffer(Type::I32), counter, shader.load(array, counter));
  }
  for (u32 i = kDepth; i-- > 0; b.end()) b.repeat(loops[i], {shader.affine(b.function().params(loops[i])[0], 1, 1)});
  Module module = shader.finish();
  compiler::prepare_for_cpu(module, {});
  EXPECT_LT(module.main().size(), 200'000);
}

TEST(Pipeline, KeepsAnIdleLoopOnlyUnderATimeLimit) {
  const auto regions_left = [](double timeout_seconds) {
    test::Shader shader({2, 1, 1});
    const Value loop = shader.b.begin_loop();
    shader.b.exit_if(shader.b.alu(Op::Ieq, {shader.id(Op::GlobalId), shader.b.word(0)}), loop);
    shader.b.repeat(loop);
    shader.b.end();
    Module module = shader.finish();
    compiler::prepare_for_cpu(module, {.debug = {.timeout_seconds = timeout_seconds}});
    return module.main().region_count();
  };
  EXPECT_EQ(regions_left(0), 1);
  EXPECT_GT(regions_left(1), 1);
}

TEST(Pipeline, SkipsOnlyOptionalPassesAndReportsTheRest) {
  struct Names : Observer {
    std::vector<std::string_view> seen;
    void after_pass(std::string_view name, const Module&, std::chrono::nanoseconds) override { seen.push_back(name); }
  } names;
  Module module = chain_of_calls(2, 1);
  compiler::prepare_for_cpu(module, {.skip = {"unroll", "inline"}, .observer = &names});
  EXPECT_THAT(names.seen, testing::Contains("inline"));
  EXPECT_THAT(names.seen, testing::Not(testing::Contains("unroll")));
}

}  // namespace
}  // namespace weft::opt

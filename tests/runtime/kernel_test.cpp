#include "runtime/kernel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfenv>

#include "compiler/compile.h"
#include "runtime/scratch.h"
#include "runtime/threads/pool.h"
#include "support/run.h"

namespace weft::runtime {
namespace {

constexpr Engine kEngines[] = {Engine::Interpreter, Engine::Jit};

/// For a shader with one buffer.
void dispatch_on(const Kernel& kernel, std::vector<u32>& words, abi::Launch launch, Pool& pool) {
  const abi::Descriptor buffer{reinterpret_cast<std::byte*>(words.data()), static_cast<u32>(words.size() * 4)};
  const std::vector<abi::Binding> bindings(kernel.interface().variables.size(), {&buffer, 1});
  launch.bindings = bindings.data();
  kernel.dispatch(launch, pool);
}

TEST(Kernel, RunsEachWorkgroupOfAGridOnceFromItsBase) {
  const ir::Module module = test::from_glsl(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { uint runs[8][8][64]; };
    void main() { runs[gl_WorkGroupID.z][gl_WorkGroupID.y][gl_WorkGroupID.x] += gl_NumWorkGroups.x; })");
  std::vector<u32> expected(8 * 8 * 64);
  for (u32 z = 1; z < 4; ++z)
    for (u32 y = 2; y < 7; ++y) std::fill_n(&expected[(z * 8 + y) * 64 + 3], 37, 37);
  for (const Engine engine : kEngines) {
    const Kernel kernel(module, {}, engine);
    for (const u32 threads : {1, 3}) {
      Pool pool(threads);
      std::vector<u32> runs(expected.size());
      dispatch_on(kernel, runs, {.group_count = {37, 5, 3}, .first_group = {3, 2, 1}}, pool);
      dispatch_on(kernel, runs, {.group_count = {37, 0, 3}}, pool);
      EXPECT_EQ(runs, expected);
    }
  }
}

TEST(Kernel, ALookBackScanEnds) {
  const ir::Module module = test::from_glsl(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) coherent buffer B { uint sums[]; };
    void main() {
      uint id = gl_WorkGroupID.x, before = 0;
      while (id > 0 && before == 0) before = atomicOr(sums[id - 1], 0);
      atomicExchange(sums[id], before + id + 1);
    })");
  Pool pool(2);
  for (const Engine engine : kEngines) {
    std::vector<u32> sums(100);
    dispatch_on(Kernel(module, {}, engine), sums, {.group_count = {100, 1, 1}}, pool);
    EXPECT_EQ(sums.back(), 5050U);
  }
}

TEST(Kernel, ItsInterfaceIsSpecialised) {
  const Kernel kernel(test::from_glsl("layout(local_size_x_id = 7, local_size_y = 2) in; void main() {}"),
                      {.spec_overrides = {{7, 24}}});
  EXPECT_EQ(kernel.local_size(), (std::array<u32, 3>{24, 2, 1}));
  EXPECT_EQ(kernel.estimate({1, 1, 1}), kUnknownTime);
  kernel.dispatch({.group_count = {1, 1, 1}});
  EXPECT_LT(kernel.estimate({1, 1, 1}), kUnknownTime);
}

TEST(Kernel, TheCallersRoundingReachesNeitherFoldingNorRunning) {
  const ir::Module module = test::from_glsl(R"(
    layout(local_size_x = 1) in;
    layout(constant_id = 0) const float tiny = 1e-20;
    layout(binding = 0) buffer B { float folded, computed; };
    void main() { folded = 1.0 + tiny; computed += tiny; })");
  const u32 one = std::bit_cast<u32>(1.0F);
  Pool pool(1);
  for (const Engine engine : kEngines) {
    std::vector<u32> words{0, one};
    std::fesetround(FE_UPWARD);
    dispatch_on(Kernel(module, {}, engine), words, {.group_count = {1, 1, 1}}, pool);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(words, (std::vector<u32>{one, one}));
  }
}

TEST(Scratch, IsKeptForTheNextKernelAndNeverLentTwice) {
  const std::byte* first = Scratch(100).data();
  const Scratch outer(50);
  EXPECT_EQ(outer.data(), first);
  outer.data()[0] = std::byte{7};
  for (const u32 bytes : {10, 1 << 20}) {
    const Scratch inner(bytes);
    std::fill_n(inner.data() - compiler::kScratchSlack, bytes + 2 * compiler::kScratchSlack, std::byte{1});
  }
  EXPECT_EQ(outer.data()[0], std::byte{7});
}

}  // namespace
}  // namespace weft::runtime

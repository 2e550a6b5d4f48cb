// What the whole pipeline makes of loops and arrays as people write them.
#include <gtest/gtest.h>

#include <numeric>

#include "compiler/pipeline.h"
#include "opt/structure.h"
#include "support/run.h"

namespace weft::opt {
namespace {

struct Shape {
  const char* name;
  const char* body;  // works on `x`, `n`, `data` and `weights`
  u32 loops;         // that are left
  bool keeps_private_memory = false;
};

constexpr Shape kShapes[] = {
    {"DotProduct", "for (int i = 0; i < 16; ++i) x += data[i] * data[i + 16];", 0},
    {"CountingDown", "for (uint s = 64; s > 0; s >>= 1) x ^= x >> s % 32;", 0},
    {"DoWhile", "int i = 3; do x = x * x + i; while (--i >= -3);", 0},
    {"ContinueAndBreak", "for (int i = 0; i < 8; ++i) { if (data[i] == x) continue; if (i > x) break; x += 3; }", 0},
    {"EitherBound", "for (int i = 0; i < 6 && data[i] != x; ++i) x += 2;", 0},
    {"Stencil",
     "for (int j = -2; j <= 2; ++j) for (int i = -2; i <= 2; ++i)"
     "  x += data[clamp(int(n) + 5 * j + i, 0, 31)] * weights[i + 2] * weights[j + 2];",
     0},
    {"BigProduct",
     "uint a[8], p[16]; for (int i = 0; i < 8; ++i) a[i] = data[i]; for (int i = 0; i < 16; ++i) p[i] = 0;"
     "for (int i = 0; i < 8; ++i) for (int j = 0; j < 8; ++j) p[i + j] += a[i] * a[j];"
     "for (int i = 0; i < 16; ++i) x = x * 31 + p[i];",
     0},
    {"RegisterTile",
     "uint sums[128]; for (int i = 0; i < 128; ++i) sums[i] = 0;"
     "for (uint k = 0; k < n; ++k) { int at = 0; for (int i = 0; i < 16; ++i) for (int j = 0; j < 8; ++j)"
     "  sums[at++] += data[k + i] * data[k + j]; }"
     "for (int i = 0; i < 128; ++i) x = x * 31 + sums[i];",
     1},
    {"TileStoredWithinEdges",
     "uint sums[64]; for (int i = 0; i < 64; ++i) sums[i] = 0;"
     "for (uint k = 0; k < n; ++k) for (int i = 0; i < 64; ++i) sums[i] += data[k] * i;"
     "for (int i = 0; i < 64; ++i) if (i < x) results[x] += sums[i]; x = results[x];",
     1},
    {"BranchingLoopOverAColdArray",
     "uint a[64]; for (int i = 0; i < 64; ++i) if (i < x) a[i] = data[i % 32];"
     "for (int i = 0; i < 64; ++i) if (i < gl_LocalInvocationIndex) x += a[i] * data[i % 32];",
     2, true},
    {"TripCountFromAnArray",
     "int sizes[5]; for (int i = 0; i < 5; ++i) sizes[i] = i; for (int i = 0; i < sizes[3]; ++i) x *= x + 1;", 0},
    {"SmallArray", "uvec2 a[3] = uvec2[](uvec2(x), uvec2(1, 2), uvec2(n)); a[x % 3].y += 5; x = a[n % 3].y;", 0},
    {"Stack", "uint a[64]; for (int i = 0; i < 64; ++i) a[i] = x + i; x = a[x % 64];", 1, true},
    {"LargeBody", "for (int i = 0; i < 32; ++i) x += uint(100 * sin(float(x)) * cos(float(x + i)) + 100);", 1},
    {"BarriersAroundMuchWork",
     "for (int i = 0; i < 8; ++i) { for (int k = 0; k < 16; ++k) x += data[k] * x; barrier(); }", 1},
};

class GlslShape : public testing::TestWithParam<Shape> {};

TEST_P(GlslShape, KeepsItsMeaningAndOnlyTheLoopsAndMemoryThatItNeeds) {
  ir::Module module = test::from_glsl(std::string(R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) readonly buffer In { uint data[]; };
    layout(binding = 1) buffer Out { uint results[]; };
    const uint weights[5] = uint[](1, 4, 6, 4, 1);
    void main() {
      uint x = gl_GlobalInvocationID.x, n = data[3];)") +
                                      GetParam().body + "results[gl_GlobalInvocationID.x] = x; }");
  std::vector<u32> data(32);
  std::iota(data.begin(), data.end(), 1);
  test::run_everywhere(module, {.buffers = {data, std::vector<u32>(8)}});

  compiler::prepare_for_cpu(module, {});
  u32 loops = 0;
  bool keeps_private_memory = false;
  for_each_instruction(module.main(), [&](ir::Value value) {
    const ir::Inst& inst = module.main()[value];
    loops += inst.op == ir::Op::Loop;
    keeps_private_memory |= info(inst.op).imm == ir::Imm::Variable &&
                            module.variables[ir::VariableId(inst.imm)].storage >= ir::Storage::Private;
  });
  EXPECT_EQ(loops, GetParam().loops);
  EXPECT_EQ(keeps_private_memory, GetParam().keeps_private_memory);
}

INSTANTIATE_TEST_SUITE_P(, GlslShape, testing::ValuesIn(kShapes), [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace weft::opt

#include "compiler/compile.h"

#include <gmock/gmock.h>

#include "support/run.h"

namespace weft::compiler {
namespace {

#if defined(__x86_64__)
constexpr const char *kFusedProduct = "vfmaddps", *kVectorStore = "vstore.32", *kCall = "  call ";
#else
constexpr const char *kFusedProduct = "fmla", *kVectorStore = "stur     q", *kCall = "  blr ";
#endif

TEST(Compile, ListsAndCountsVectorCode) {
  const Code code = compile(test::from_glsl(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { float a; float v[]; };
    void main() { uint i = gl_GlobalInvocationID.x; v[i] = a * v[i] + 1; })"),
                            {.verify = true}, true);
  EXPECT_THAT(code.listing, testing::HasSubstr(kFusedProduct));
  EXPECT_THAT(code.listing, testing::HasSubstr(kVectorStore));
  EXPECT_GT(code.statistics.instructions, 5U);
  EXPECT_EQ(code.statistics.spills, 0U);
}

bool yields(const std::string& main) {
  const std::string source = R"(
    #extension GL_EXT_shader_atomic_float : require
    layout(local_size_x = 64) in;
    layout(binding = 0) coherent buffer B { float sum; uint v[]; };
    void main() { uint i = gl_GlobalInvocationID.x;)" +
                             main + "}";
  return compile(test::from_glsl(source), {.verify = true}, true).listing.find(kCall) != std::string::npos;
}

TEST(Compile, OnlyLoopsThatMayWaitForAnotherThreadYield) {
  EXPECT_TRUE(yields("while (v[i] == 0) {}"));
  EXPECT_TRUE(yields("if (i % 64 == 0) while (atomicCompSwap(v[0], 0, 1) != 0) {}"));
  EXPECT_TRUE(yields("for (uint seen = 0; seen < 3;) if (atomicOr(v[seen], 0) != 0) v[9 + i] = ++seen;"));
  EXPECT_FALSE(yields("uint slot = atomicAdd(v[0], 1); if (slot < 100) v[1 + slot] = i;"));
  EXPECT_FALSE(yields("for (uint k = 0; k < i; ++k) if (v[k] != 0) atomicAdd(v[k + 1], 1);"));
  EXPECT_FALSE(yields("atomicAdd(sum, 1); atomicMax(v[i * i], i);"));
}

}  // namespace
}  // namespace weft::compiler

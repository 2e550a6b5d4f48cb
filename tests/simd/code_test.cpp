// What the vectoriser makes of common patterns. tests/jit checks that the results are right.
#include <gtest/gtest.h>

#include "compiler/pipeline.h"
#include "ir/text/text.h"
#include "simd/passes.h"
#include "support/run.h"

namespace weft::simd {
namespace {

using ir::Op;

struct VectorCode {
  ir::Module module;
  u32 groups_at_once;

  VectorCode(std::string_view size, std::string_view body, bool is_robust = false, u32 subgroup_size = 8)
      : module(test::from_glsl("layout(" + std::string(size) +
                               ") in;\n"
                               "layout(binding = 0) buffer A { float a[]; };\n"
                               "layout(binding = 1) buffer B { vec4 v[]; };\n"
                               "layout(binding = 2) coherent buffer C { uint flags[]; };\n"
                               "layout(binding = 3) uniform U { mat4 m; };\n"
                               "layout(push_constant) uniform P { uint n; };\n"
                               "shared float s[256]; shared uint counts[64];\n"
                               "void main() { uint l = gl_LocalInvocationIndex, i = gl_GlobalInvocationID.x;\n" +
                               std::string(body) + "}")) {
    const opt::Options options{.subgroup_size = subgroup_size, .robust = is_robust, .verify = true};
    compiler::prepare_for_cpu(module, options);
    groups_at_once = compiler::make_vector_code(module, {.lanes = 8, .registers = 16, .slack = 4096}, options);
  }

  template <class Predicate>
  u32 count(Predicate is_wanted) const {
    u32 found = 0;
    for (const ir::Value value : module.main().values()) found += is_wanted(module.main()[value]);
    return found;
  }
  u32 count_of(Op op) const {
    return count([&](const ir::Inst& inst) { return inst.op == op; });
  }
  u32 count_of_accesses(bool is_masked, bool is_irregular) const {
    const ir::Function& main = module.main();
    return count([&](const ir::Inst& inst) {
      if (inst.op != Op::Gather && inst.op != Op::Scatter) return false;
      const Op offsets = main[inst.lane_offsets()].op;
      return is_masked != main.is_constant(inst.mask(), 1) &&
             is_irregular == (offsets != Op::Build && offsets != Op::Const);
    });
  }
  u32 plain() const { return count_of_accesses(false, false); }
  u32 masked() const { return count_of_accesses(true, false) + count_of_accesses(true, true); }
  u32 irregular() const { return count_of_accesses(false, true) + count_of_accesses(true, true); }
};

TEST(VectorCode, IndexingByIdNeedsNoMaskOrGather) {
  const VectorCode code("local_size_x = 64", "a[i] = a[i + n] * 2;");
  EXPECT_GT(code.plain(), 0U);
  EXPECT_EQ(code.masked() + code.irregular(), 0U);
}

TEST(VectorCode, RowsOfATileStayContiguous) {
  const VectorCode code("local_size_x = 16, local_size_y = 16", "a[gl_GlobalInvocationID.y * n + i] = 1;");
  EXPECT_GT(code.plain(), 0U);
  EXPECT_EQ(code.masked() + code.irregular(), 0U);
}

TEST(VectorCode, AVec4IsOneRecord) {
  const VectorCode code("local_size_x = 8", "v[i] = v[i].wzyx;");
  EXPECT_EQ(code.count_of(Op::Gather), 1U);
  EXPECT_EQ(code.count_of(Op::Scatter), 1U);
}

TEST(VectorCode, AStencilsNeighboursStayPlainLoads) {
  for (const char* index : {"i", "i % n"}) {
    const VectorCode code("local_size_x = 8", std::string("uint x = ") + index +
                                                  "; s[l] = a[x] + a[x + 1] + a[x + 2];"
                                                  "barrier(); a[i] = s[7 - l];");
    EXPECT_EQ(code.count([](const ir::Inst& inst) { return inst.results.size() > 1 && inst.op == Op::Gather; }), 0U)
        << index;
  }
}

TEST(VectorCode, AWalkAlongRowsLoadsFourWordsAtOnce) {
  const auto quads = [](std::string_view index) {
    return VectorCode("local_size_x = 8",
                      "float sum = 0; for (uint k = 0; k < n; ++k) sum += a[" + std::string(index) + "]; a[i] = sum;")
        .count([](const ir::Inst& inst) { return inst.op == Op::Gather && inst.results.size() == 4; });
  };
  EXPECT_EQ(quads("i * n + k"), 1U);
  EXPECT_EQ(quads("k * n + i"), 0U);
  EXPECT_EQ(quads("i + k"), 0U);
}

TEST(VectorCode, AtomicsOnOneWordAreOneForTheGang) {
  for (const char* op : {"atomicAdd", "atomicMax", "atomicOr"})
    EXPECT_EQ(VectorCode("local_size_x = 64", std::string(op) + "(flags[0], uint(a[i]));").count_of(Op::AtomicAt), 1U);
}

TEST(VectorCode, ABoundsTestKeepsAnAllOnCopy) {
  for (const char* body :
       {"if (i >= n) return; a[i] = 1;", "if (i < n) a[i] = 1;", "for (; i < n; i += 512) a[i] = 1;"}) {
    const VectorCode code("local_size_x = 64", body);
    EXPECT_GT(code.plain(), 0U) << body;
    EXPECT_GT(code.masked(), 0U) << body;
    EXPECT_EQ(code.irregular(), 0U) << body;
  }
}

TEST(VectorCode, AUniformLoopBranchesWithoutMasks) {
  const VectorCode code("local_size_x = 64", "for (uint k = 0; k < n; ++k) if (a[k] > 0) v[i].x += 1;");
  EXPECT_EQ(code.count_of(Op::MaskBits) + code.masked(), 0U);
}

TEST(VectorCode, AClampedIndexIsTestedForBeingContiguous) {
  const VectorCode code("local_size_x = 8", "v[0].x = subgroupAdd(a[min(i, n)]);");
  EXPECT_GT(code.plain(), 0U);
  EXPECT_GT(code.irregular(), 0U);
}

TEST(VectorCode, AQuotientOfAnUnknownStartIsTestedForItsUsualPattern) {
  const auto plain_loads = [](std::string_view index) {
    return VectorCode("local_size_x = 8", "v[0].x = subgroupAdd(a[" + std::string(index) + "]);").plain();
  };
  EXPECT_GT(plain_loads("(n + i) / 4"), 0U);
  EXPECT_GT(plain_loads("clamp(int(i) / 2, 0, int(n))"), 0U);
  EXPECT_EQ(plain_loads("i * i / 4"), 0U);
}

TEST(VectorCode, RobustAccessIsOneScalarTestOnItsHotPath) {
  const VectorCode code("local_size_x = 8", "v[i] = vec4(1);", true);
  EXPECT_EQ(code.count_of(Op::MaskBits), 0U);
  EXPECT_EQ(code.plain(), 1U);
}

TEST(VectorCode, AUniformBufferIsReadOnceEvenWithRobustAccess) {
  const VectorCode code("local_size_x = 64", "if (a[i] > 0) v[i] = m * v[i];", true);
  const auto floats_loaded = [&](bool in_loop) {
    return code.count([&](const ir::Inst& inst) {
      return inst.op == Op::LoadAt && inst.type == ir::Type::F32 &&
             (code.module.main()[inst.region].depth > 1) == in_loop;
    });
  };
  EXPECT_EQ(floats_loaded(false), 16U);
  EXPECT_EQ(floats_loaded(true), 0U);
}

TEST(VectorCode, AnAdvancingIndexKeepsItsShapeAcrossBarriers) {
  const VectorCode code(
      "local_size_x = 256",
      "for (uint t = 0; t < n; ++t, i += n) { s[l] = a[i]; barrier(); a[l] += s[255 - l]; barrier(); }");
  // The loops over workgroups and over `t`, and one over gangs for each side of the first barrier.
  EXPECT_EQ(code.count_of(Op::Loop), 4U);
  EXPECT_EQ(code.module.scratch_bytes, 256 * sizeof(float)) << "nothing but `s` should cross a barrier in memory";
  EXPECT_EQ(code.masked() + code.irregular(), 0U);
}

TEST(VectorCode, ASpinWaitKeepsLoading) {
  for (const char* test : {"atomicOr(flags[0], 0)", "atomicMax(flags[i], 0)", "flags[0]", "flags[i]"}) {
    const VectorCode code("local_size_x = 8", std::string("while (") + test + " == 0) {}");
    const ir::Function& main = code.module.main();
    const auto is_load_in_loop = [&](const ir::Inst& inst) {
      return (inst.op == Op::LoadAt || inst.op == Op::Gather) && inst.as<ir::Access>().is_coherent != 0 &&
             main[inst.region].loop_depth > 1;
    };
    EXPECT_GT(code.count(is_load_in_loop), 0U) << test;
  }
}

TEST(VectorCode, TheSubgroupSizeChangesNothingWhereNoSubgroupOpIsUsed) {
  for (const char* body : {"a[i] = sqrt(a[i]);", "s[l] = a[i]; barrier(); a[i] = s[63 - l];",
                           "while (atomicCompSwap(flags[0], 0, 1) != 0) {}"}) {
    const auto text = [&](u32 size) { return print(VectorCode("local_size_x = 64", body, false, size).module.main()); };
    EXPECT_EQ(text(8), text(32)) << body;
  }
}

TEST(VectorCode, SharedAtomicsTakeNoLock) {
  const VectorCode code("local_size_x = 64", "atomicAdd(counts[uint(a[i])], 1); barrier(); a[i] = counts[l];");
  EXPECT_EQ(code.count_of(Op::AtomicAt), 0U);
}

TEST(VectorCode, SmallWorkgroupsArePackedUnlessTheyCouldTell) {
  EXPECT_GE(VectorCode("local_size_x = 1", "a[i] = 1;").groups_at_once, 8U);
  EXPECT_EQ(VectorCode("local_size_x = 10, local_size_y = 10", "a[gl_GlobalInvocationID.y * n + i] = 1;").irregular(),
            0U);
  EXPECT_EQ(VectorCode("local_size_x = 1", "atomicAdd(counts[0], 1); a[i] = counts[0];").groups_at_once, 1U);
  EXPECT_EQ(VectorCode("local_size_x = 2", "a[i] = subgroupAdd(a[i]);").groups_at_once, 1U);
}

}  // namespace
}  // namespace weft::simd

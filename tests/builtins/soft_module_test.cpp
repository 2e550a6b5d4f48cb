// Whole shaders with soft types: memory keeps its bytes, and no 64-bit value is left.
#include <gmock/gmock.h>

#include "compiler/pipeline.h"
#include "lower/soft.h"
#include "support/run.h"
#include "support/values.h"

namespace weft::test {
namespace {

using ir::Type;
using testing::HasSubstr;

constexpr std::string_view kExtensions = R"(#version 460
  #extension GL_EXT_scalar_block_layout : require
  #extension GL_EXT_shader_explicit_arithmetic_types : require
  #extension GL_EXT_shader_subgroup_extended_types_int64 : require
  #extension GL_EXT_shader_atomic_int64 : require
  #extension GL_KHR_shader_subgroup_shuffle : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_vote : require
  layout(local_size_x = 12) in;
)";

ir::Module shader(const std::string& body) { return from_glsl(std::string(kExtensions) + body); }

ir::Module softened(ir::Module module) {
  lower::lower_for_target(module, {.soft_fp64 = true, .soft_int64 = true});
  compiler::optimise(module, {.verify = true});
  return module;
}

void expect_same_when_soft(const std::string& body) {
  const ir::Module module = shader(body), soft = softened(module);
  for (const ir::DataType& type : soft.types) EXPECT_NE(bit_width(type.scalar), 64);
  for (const ir::Function& function : soft.functions)
    for (const ir::Value value : function.values()) ASSERT_NE(bit_width(function.type(value)), 64);

  const Dispatch dispatch{.buffers = {random_buffer(Type::F64, 256, 1), random_buffer(Type::F64, 256, 2)},
                          .push = random_buffer(Type::F64, 16, 3)};
  const Buffers expected = run(module, dispatch);
  EXPECT_NE(difference(dispatch.buffers, expected), "");
  EXPECT_EQ(difference(expected, run_everywhere(soft, dispatch)), "");
}

constexpr std::string_view kMembers = R"({
  double d; dvec2 two; dvec3 three; double after_three; dvec4 four; dvec3 threes[3]; double ds[3];
  dmat3 columns; layout(row_major) dmat3x2 rows; layout(row_major) dmat2x4 tall[2]; u64vec3 longs; Pair pairs[2];
})";

std::string with_block(std::string_view declaration, std::string_view main) {
  return "struct Pair { dvec3 v; float f; };\n" + std::string(declaration) + std::string(kMembers) + " b;\n" +
         "layout(binding = 0) buffer Out { double result[]; };\n" + std::string(main);
}

TEST(SoftModule, ReadsEveryLayout) {
  for (const char* declaration : {"layout(binding = 1, std140) uniform B", "layout(binding = 1, scalar) uniform B",
                                  "layout(binding = 1, std430) buffer B", "layout(binding = 1, scalar) buffer B"}) {
    SCOPED_TRACE(declaration);
    expect_same_when_soft(with_block(declaration, R"(void main() {
      uint i = gl_LocalInvocationIndex, k = i / 3;
      result[i] = b.d + b.two[i % 2] + b.three[i % 3] + b.three.z + b.after_three + b.four[i % 4] + b.ds[i % 3];
      result[12 + i] = b.threes[k % 3][i % 3] + b.columns[i % 3][k % 3] + b.rows[i % 3][k % 2] + b.tall[k % 2][i % 2][k];
      result[24 + i] = double(b.longs[i % 3]) * b.pairs[k % 2].v[i % 3];
    })"));
  }
}

TEST(SoftModule, WritesEveryLayout) {
  for (const char* declaration : {"layout(binding = 1, std140) buffer B", "layout(binding = 1, scalar) buffer B"}) {
    expect_same_when_soft(with_block(declaration, R"(void main() {
      uint i = gl_LocalInvocationIndex;
      if (i < 3) { b.three[i] = result[i]; b.rows[i] = dvec2(i, result[i]); b.threes[i].zx = dvec2(1, 2); b.longs[i] += i; }
      if (i == 4) { b.columns = inverse(b.columns); b.tall[1] = b.tall[0]; b.pairs[1].v = normalize(b.four.xyz); }
    })"));
  }
}

TEST(SoftModule, KeepsControlFlowCallsAndOtherMemory) {
  expect_same_when_soft(R"(
    layout(binding = 0) buffer B { double x[]; };
    layout(push_constant) uniform P { dvec3 scale; int64_t seed; };
    shared dvec2 tile[12];
    const double kTable[5] = {0.1lf, -2.5lf, 1e300lf, 5e-300lf, 7};
    double step_once(double z, inout int64_t state) {
      state = state * 6364136223846793005L + (state >> 33);
      return state < 0 ? sqrt(abs(z)) : z / 3 + double(state % 1000);
    }
    void main() {
      uint i = gl_LocalInvocationIndex;
      double history[40], z = x[i];
      int64_t state = seed + i;
      for (uint k = 0; k < 20 + i; ++k) {
        history[k] = z = step_once(z, state);
        if (z > 300 && k > 12) break;
      }
      tile[i] = dvec2(history[i], z) * scale[i % 3];
      barrier();
      x[i] = mod(tile[11 - i][i % 2], kTable[i % 5]) + subgroupShuffleXor(z, 1);
      x[12 + i] = double(subgroupXor(state)) + double(subgroupAllEqual(z)) + double(subgroupAllEqual(seed)) * 2;
    })");
}

TEST(SoftModule, EmitsALargeRoutineOnce) {
  const auto size_with = [](int divisions) {
    std::string text = "layout(binding = 0) buffer B { double x[]; }; void main() {";
    for (int i = 0; i < divisions; ++i) text += "x[0] /= x[" + std::to_string(i + 1) + "];";
    u32 size = 0;
    for (const ir::Function& function : softened(shader(text + "}")).functions) size += function.size();
    return size;
  };
  EXPECT_LT(size_with(20), 3 * size_with(1));
}

TEST(SoftModule, RefusesByName) {
  const auto refuses = [](const std::string& body, const char* message) {
    EXPECT_THAT([&] { softened(shader("layout(binding = 0) buffer B { double d; uint64_t u; };" + body)); },
                testing::ThrowsMessage<std::exception>(HasSubstr(message)));
  };
  refuses("layout(constant_id = 3) const double gain = 2; void main() { d = gain; }", "specialisation constant 'gain'");
  refuses("void main() { atomicAdd(u, 1ul); }", "--soft-int64 cannot keep `atomic`");
  refuses("void main() { d = subgroupAdd(d); }", "--soft-fp64 cannot keep `reduce`");
}

}  // namespace
}  // namespace weft::test

// Output stays in step with input, for a CPU and for a GPU.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "compiler/pipeline.h"
#include "glsl/compile.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

std::string numbered(u32 count, std::string_view format) {
  std::string text;
  for (u32 i = 0; i < count; ++i) text += fmt::format(fmt::runtime(format), i);
  return text;
}

size_t operand_count_for_cpu(const std::vector<u32>& words) {
  ir::Module module = spirv::read(words);
  compiler::prepare_for_cpu(module, {});
  size_t count = 0;
  for (const ir::Value value : module.main().values()) count += module.main()[value].args.size();
  return count;
}

TEST(Growth, ManyJumpsPastManyVariablesAreLinear) {
  for (const char* jump : {"break", "continue"}) {
    const auto shader = [&](u32 count) {
      return from_function("uint f(uint x) {" + numbered(count, "uint r{0} = 0;") + "for (uint k = 0; k < x; ++k) {" +
                           numbered(count, std::string("r{0} += k; if (x == {0}) ") + jump + ";") + "} return 0" +
                           numbered(count, "+ r{0}") + "; }");
    };
    const std::vector<u32> large = shader(300);
    EXPECT_LT(operand_count_for_cpu(large), 5 * operand_count_for_cpu(shader(150)) / 2);
    EXPECT_LT(spirv::optimise(large).size(), 2 * large.size());
    EXPECT_EQ(run_sample(spirv::read(large))[5], jump[0] == 'b' ? 0 : 6 * 10);
  }
}

TEST(Growth, AStructsUnreadArrayIsNotCopied) {
  for (const char* place : {"Scene s; uint f(uint x) {", "uint f(uint x) { Scene s;"}) {
    const std::vector<u32> words = from_function(fmt::format(R"(
      struct Scene {{ uint count; uint items[2000000]; }};
      layout(binding = 1) readonly buffer S {{ Scene scene; }};
      {} s = scene; return s.count; }})",
                                                             place));
    EXPECT_LT(operand_count_for_cpu(words), 20);
    EXPECT_THAT(glsl::disassemble(spirv::optimise(words)), testing::Not(testing::HasSubstr("OpLoopMerge")));
  }
}

TEST(Growth, AnOptimisedModuleIsNotMuchLarger) {
  const std::string sources[] = {
      // Copies between arrays.
      R"(layout(binding = 1) buffer T { uint a[500], b[500]; }; shared uint tile[500];
         uint f(uint x) { tile = a; barrier(); b = tile; return x; })",
      "uint f(uint x) { uint t[300] = {" + numbered(300, "{0},") + "}; t[x] = 1; return t[x / 2]; }",
      // Many calls of a long function, and of a short one.
      "uint g(uint x) {" + numbered(40, "x = x * x + {0};") + "return x; } uint f(uint x) {" +
          numbered(20, "x = g(x);") + "return x; }",
      "void g(inout uvec4 v) { v = v.yzwx * v + 7; v ^= v >> 3; v += v * v; } uint f(uint x) { uvec4 v = uvec4(x);" +
          numbered(40, "g(v);") + "return v.x + v.y + v.z + v.w; }",
      // Loops that a CPU would unroll.
      "uint f(uint x) { for (uint i = 0; i < 16; ++i) {" + numbered(10, "x = x * x + i + {0};") + "} return x; }",
      // Cases that fall through.
      "uint f(uint x) { switch (x) {" + numbered(40, "case {0}: x = x * x + {0};") + "} return x; }",
      // Matrices.
      R"(layout(binding = 1) buffer M { mat4 a, b, c; vec4 v; };
         uint f(uint x) { v = a * b * c * v; return x; })"};
  for (const std::string& source : sources) {
    const std::vector<u32> words = from_function(source),
                           optimised = spirv::optimise(words, {.passes = {.verify = true}});
    glsl::validate(optimised);
    EXPECT_LT(optimised.size(), 5 * words.size() / 2) << source;
  }
}

}  // namespace
}  // namespace weft::test

// The writer makes vectors again from scalars. Random vector code must give the same bits before and after.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "glsl/compile.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

std::string random_statement(std::mt19937& random) {
  constexpr const char* kSwizzles[] = {"xyzw", "wzyx", "yzxw", "xxyy", "zwzw"};
  constexpr const char* kStatements[] = {"{0} = {1} + {2};",
                                         "{0} = {1} * {2}.z - {0};",
                                         "{0}.zx = min({1}.xy, {2}.wz);",
                                         "{0}.xyz = floor({1}.xyz * vec3(0.5, 1, 0.25));",
                                         "{0} = vec4({1}.xy, {2}.zw) - 1;",
                                         "{0} = fract(m * {1});",
                                         "{0}.y = {1}.x + {2}.x; {0}.z = {0}.y + {2}.y;",
                                         "if ({1}.x < {2}.y) {0} = -{1}; else {0}.w = {2}.x;",
                                         "for (int i = 0; i < n.x; ++i) {0} = abs({0} - {1});",
                                         "n.yzw = n.wyz * 3 - (n.yzw >> n.x); {0} += n;",
                                         "v[2] = {1}; {0} += v[n.x];"};
  const auto name = [&] { return std::string(1, "abc"[random() % 3]); };
  const auto swizzled = [&] {
    const std::string vector = name();
    return vector + "." + kSwizzles[random() % std::size(kSwizzles)];
  };
  const std::string to = name(), first = swizzled(), second = swizzled();
  return fmt::format(fmt::runtime(kStatements[random() % std::size(kStatements)]), to, first, second);
}

TEST(Vectors, GiveTheBitsThatTheirScalarsDid) {
  u32 with_vectors = 0;
  for (u32 seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::string statements;
    for (int i = 0; i < 12; ++i) statements += random_statement(random) + "\n";
    const std::vector<u32> words = compile_glsl(R"(
      layout(binding = 0) buffer F { vec4 v[3]; mat4 m; };
      layout(binding = 1) buffer I { ivec4 ints; };
      void main() { vec4 a = v[0], b = v[1], c = v[2]; ivec4 n = ints;)" +
                                                statements + "v[0] = a; v[1] = b; v[2] = c; ints = n; }");
    const std::vector<u32> optimised = spirv::optimise(words);
    glsl::validate(optimised);
    with_vectors += testing::Value(glsl::disassemble(optimised), testing::ContainsRegex("OpF(Add|Sub) %v[234]float"));

    std::vector<float> floats(28);
    for (float& value : floats) value = static_cast<float>(random() % 2001) / 301 - 3;
    const Dispatch dispatch{.buffers = {floats, std::vector<i32>{2, -7, 11, 100}}};
    const Buffers before = run(spirv::read(words, {.fuses = false}), dispatch);
    const Buffers after = run(spirv::read(optimised, {.fuses = false}), dispatch);
    for (size_t i = 0; i < before.size(); ++i) ASSERT_EQ(after[i].as<u32>(), before[i].as<u32>()) << statements;
  }
  EXPECT_GE(with_vectors, 15);
}

}  // namespace
}  // namespace weft::test

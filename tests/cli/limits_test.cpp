// Each limit in docs/limits.md that a shader can reach: below it the right value, and past it a refusal that names it.
#include <fmt/core.h>

#include <atomic>

#include "cli/load_guard.h"
#include "shell.h"

namespace weft::cli {
namespace {

/// `text` again and again, with {0} as the turn's number and {1} as the next.
std::string repeated(u32 count, std::string_view text) {
  std::string all;
  for (u32 i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
  return all;
}

class Limits : public ShellTest {
 protected:
  void shader(const std::string& declarations, const std::string& body) const {
    write("a.comp",
          "#version 450\nlayout(binding = 0) buffer B { uint x; };\n" + declarations + "\nvoid main() {" + body + "}");
  }
  void nested_ifs(u32 depth) const {
    shader("", repeated(depth, "if (x > {0}) {{ x += 2;\n") + std::string(depth, '}'));
  }
  /// Each function's body is `body`, where f{0} is the one before.
  void call_chain(u32 depth, const std::string& body) const {
    shader("void f0() { x = x * 3 % 7; }" + repeated(depth, "void f{1}() {{" + body + "}}\n"),
           fmt::format("f{}();", depth));
  }
  std::string run(const std::string& flags = "") const { return output("weft run a.comp -b x=1 " + flags); }
  std::string refusal(const std::string& flags = "") const { return failure("weft run a.comp -b x=1 " + flags); }
};

// A sanitizer makes each frame of the stack several times as large.
using LimitsUnsanitized = Limits;

TEST_F(Limits, FileSize) {
  output("truncate -s $((64 * 1024 * 1024 + 4)) a.spv a.ir a.frag; truncate -s 5G big.bin");
  for (const char* line : {"run a.spv", "opt a.spv -o b.spv", "compile a.ir", "render a.frag"})
    EXPECT_CONTAINS(failure(std::string("weft ") + line), "past the limit of 64 MiB");
  shader("", "");
  EXPECT_CONTAINS(refusal("-b x=big.bin"), "big.bin is past the limit");
}

TEST_F(LimitsUnsanitized, Nesting) {
  nested_ifs(990);
  EXPECT_EQ(run(), "x = 1981\n");
  EXPECT_EQ(run("--interpret"), "x = 1981\n");
  nested_ifs(1001);
  EXPECT_CONTAINS(refusal(), "control flow nests deeper than the limit of 1000");
  EXPECT_CONTAINS(failure("weft opt a.comp -o a.spv"), "control flow nests deeper than the limit of 1000");
  nested_ifs(20'000);
  EXPECT_CONTAINS(refusal(), "nest deeper than the limit of the GLSL parser");
}

TEST_F(Limits, Calls) {
  call_chain(250, "f{0}();");
  EXPECT_EQ(run(), "x = 3\n");
  call_chain(257, "f{0}();");
  EXPECT_CONTAINS(refusal(), "calls nest deeper than the limit of 256");
  call_chain(40, "f{0}(); f{0}();");
  EXPECT_CONTAINS(refusal(), "past the limit of 2097152 instructions");
  shader("void again() { if (--x != 0) again(); }", "again();");
  EXPECT_CONTAINS(refusal(), "Recursion detected:\n    again( calling again(");
}

TEST_F(Limits, UnrollingStopsAndTheLoopsStay) {
  shader("", "if (x == 0)" + repeated(24, " for (int i{0} = 0; i{0} < 4; ++i{0})") + " x = x * x + 1;");
  EXPECT_EQ(run(), "x = 1\n");
}

TEST_F(Limits, MemoryAndInvocations) {
  shader(
      "layout(constant_id = 0) const uint OWN = 262144; layout(constant_id = 1) const uint SHARED = 16384;\n"
      "layout(local_size_x_id = 2) in; shared uint tile[SHARED];",
      "uint own[OWN]; own[OWN - x] = 5; tile[SHARED - x] = 7; x = own[OWN - 1] * tile[SHARED - 1];");
  EXPECT_EQ(run(), "x = 35\n");
  for (const std::string length : {"262145", "4000000000"}) {
    EXPECT_CONTAINS(refusal("-s OWN=" + length), "of private memory, past the limit of 1048576");
    EXPECT_CONTAINS(refusal("-s SHARED=" + length), "of shared memory, past the limit of 65536");
  }
  EXPECT_CONTAINS(refusal("-s 2=1025"), "past the limit of 1024 invocations");
}

TEST_F(Limits, DispatchesAndPushConstants) {
  shader("layout(push_constant) uniform C { uint c[N]; };", "x = c[N - 1];");
  EXPECT_EQ(run("-DN=64 -c range"), "x = 63\n");
  EXPECT_CONTAINS(refusal("-DN=65 -c range"), "past the limit of 256 bytes");
  EXPECT_CONTAINS(refusal("-DN=1 -c 0 -g 4294967295,4294967295,4294967295"), "past the limit of 2^63");
}

TEST_F(Limits, Images) {
  shader("layout(binding = 1, r8) uniform image3D t;", "x = imageSize(t).y;");
  EXPECT_EQ(run("-i t=2x16384x2"), "x = 16384\n");
  EXPECT_CONTAINS(refusal("-i t=2x16385x2"), "past the limit of 16384");
  EXPECT_CONTAINS(refusal("-i t=16384x16384x9"), "past the limit of 2147483648");
}

TEST_F(LimitsUnsanitized, AnExpressionThatOverflowsGlslangsStack) {
  shader("", "x = x" + repeated(20'000, " + x") + ";");
  EXPECT_CONTAINS(failure("ulimit -s 1024; weft compile a.comp"),
                  "a.comp: an expression is past the limit of the stack");
}

TEST(LoadGuardDeathTest, EndsWorkThatPassesALimit) {
  const auto spin = [] {
    for (std::atomic<u32> turns;;) ++turns;
  };
  const auto take_long = [&] {
    const LoadGuard guard("a.comp", {.cpu_seconds = 0.05});
    spin();
  };
  const auto take_memory = [&] {
    const LoadGuard guard("a.comp", {.mebibytes = 1});
    static std::vector<std::string> taken;
    while (taken.size() < 256) taken.emplace_back(1 << 20, 'x');
    spin();
  };
  EXPECT_EXIT(take_long(), testing::ExitedWithCode(1), "a.comp: loading it is past the limit of 0.05 s");
  EXPECT_EXIT(take_memory(), testing::ExitedWithCode(1), "a.comp: loading it is past the limit of 1 MiB");
}

}  // namespace
}  // namespace weft::cli

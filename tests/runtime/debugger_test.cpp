#include "runtime/debugger.h"

#include <gtest/gtest.h>

#include "base/fail.h"
#include "runtime/kernel.h"
#include "runtime/print_format.h"
#include "runtime/threads/pool.h"
#include "support/run.h"

namespace weft::runtime {
namespace {

using ir::Type;

TEST(PrintFormat, FollowsC) {
  const PrintArgument minus_two{Type::I32, 0xfffffffe}, third{Type::F32, ir::float_bits(Type::F32, 1.0 / 3)};
  const PrintArgument wide{Type::I64, ~u64{0}}, half{Type::F16, 0xc100}, byte{Type::I8, 0x80};
  const auto formatted = [](const char* format, const std::vector<PrintArgument>& arguments) {
    return format_print(format, arguments);
  };
  EXPECT_EQ(formatted("%d %u %#X 100%%", {minus_two, minus_two, minus_two}), "-2 4294967294 0XFFFFFFFE 100%");
  EXPECT_EQ(formatted("[%8.3f] [%-5i] %e", {third, byte, half}), "[   0.333] [-128 ] -2.500000e+00");
  EXPECT_EQ(formatted("%lu %ul %ld", {wide, wide, wide}), "18446744073709551615 18446744073709551615 -1");
  EXPECT_EQ(formatted("(%1.1v3f)", {third, half, third}), "(0.3, -2.5, 0.3)");
}

TEST(PrintFormat, TakesTheFormatAsData) {
  const std::vector<PrintArgument> two{{Type::I32, 7}, {Type::F64, ir::float_bits(Type::F64, 2.5)}};
  EXPECT_EQ(format_print("%n %s %p %*d %1$d %v9f %", two), "%n %s %p %*d %1$d %v9f %");
  EXPECT_EQ(format_print("%.1f %d %d %v2f", two), "7.0 2.5 %d %v2f");
  EXPECT_EQ(format_print("%99999999999d", two), "%99999999999d");
  EXPECT_EQ(format_print("%v4d", two), "%v4d");
  const PrintArgument huge{Type::F64, ir::float_bits(Type::F64, 1e308)};
  EXPECT_EQ(format_print("%999.999f", {&huge, 1}).size(), 309U + 1 + 999);
}

TEST(PrintFilter, IsOneToThreeNumbers) {
  EXPECT_EQ(PrintFilter::parse("", "5,6").id, (std::array<u32, 3>{5, 6, 0}));
  EXPECT_EQ(PrintFilter::parse("", "pixel:5, 6").kind, PrintFilter::Kind::Pixel);
  for (const char* text : {"", "1,", "1,2,3,4", "-1", "x", "pixel:1", "vertex:1,2", "primitive:"})
    EXPECT_THROW(PrintFilter::parse("", text), Error) << text;
}

class Debugging : public testing::TestWithParam<Engine> {
 protected:
  /// The source's first line is line 2.
  test::Buffers dispatch(const std::string& source, std::array<u32, 3> groups, const opt::DebugOptions& debug) {
    const ir::Module module =
        test::from_glsl("#extension GL_EXT_debug_printf : require\n" + source, /*debug_info=*/true);
    const Kernel kernel(module, {.verify = true, .debug = debug}, GetParam());
    return test::with_launch(module, {.buffers = {std::vector<u32>(64)}, .groups = groups},
                             [&](const abi::Launch& launch) { kernel.dispatch(launch, pool_); });
  }

  std::string printed(const std::string& source, std::array<u32, 3> groups,
                      const opt::DebugOptions& debug = {.prints = true}) {
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(dispatch(source, groups, debug));
    return testing::internal::GetCapturedStdout();
  }

  std::string timeout_message(const std::string& source, std::array<u32, 3> groups = {4, 1, 1}) {
    try {
      dispatch("layout(binding = 0) buffer B { uint data[]; }; " + source, groups, {.timeout_seconds = 0.2});
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), Error::Kind::Limit) << error.what();
      return error.what();
    }
    return "(it ended)";
  }

 private:
  Pool pool_{3};
};

constexpr const char* kCountsToItsIndex = R"(layout(local_size_x = 5, local_size_y = 2) in;
  void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    for (uint i = 0; i < id.x % 3; ++i) debugPrintfEXT("%v2u: %u", id, i);
  })";

TEST_P(Debugging, PrintsInTheOrderOfWorkgroupsAndInvocations) {
  std::string expected;
  for (u32 group = 0; group < 40 * 3; ++group) {
    for (u32 local = 0; local < 10; ++local) {
      const u32 x = group % 40 * 5 + local % 5, y = group / 40 * 2 + local / 5;
      for (u32 i = 0; i < x % 3; ++i) expected += fmt::format("{}, {}: {}\n", x, y, i);
    }
  }
  EXPECT_EQ(printed(kCountsToItsIndex, {40, 3, 1}), expected);
}

TEST_P(Debugging, PrintsForOneInvocationOrNone) {
  EXPECT_EQ(printed(kCountsToItsIndex, {4, 4, 1}, {.prints = true, .print_only = {{8, 3, 0}}}), "8, 3: 0\n8, 3: 1\n");
  EXPECT_EQ(printed(kCountsToItsIndex, {4, 4, 1}, {}), "");
}

TEST_P(Debugging, PrintsEachType) {
  EXPECT_EQ(printed(R"(void main() {
      int n = int(gl_WorkGroupID.x) - 3;
      debugPrintfEXT("%d %d %ld %d %n\n", int8_t(n), int16_t(n), int64_t(n) << 40, n < 0);
      debugPrintfEXT("%g %g %.10f", float16_t(n), float(n) / 2, double(n) / 7);
    })",
                    {1, 1, 1}),
            "-3 -3 -3298534883328 1 %n\n-3 -1.5 -0.4285714286\n");
}

TEST_P(Debugging, SaysWhenItPrintsTooMuch) {
  std::string arguments;
  for (int i = 0; i < 1023; ++i) arguments += ", i";
  testing::internal::CaptureStderr();
  const std::string text = printed(
      "layout(local_size_x = 64) in; void main() { for (uint i = 0; i < gl_NumWorkGroups.x * 70; ++i) "
      "debugPrintfEXT(\"\"" +
          arguments + "); }",
      {1, 1, 1});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "past the limit of 64 MiB", testing::internal::GetCapturedStderr());
  EXPECT_EQ(text.size(), (64U << 20) / (24 + 1023 * 16));
}

TEST_P(Debugging, AShaderThatEndsInTimeIsUnchanged) {
  const test::Buffers out = dispatch(R"(layout(local_size_x = 3) in; layout(binding = 0) buffer B { uint data[]; };
    uint sum_to(uint n) { uint sum = 0; for (uint i = 1; i <= n; ++i) sum += i; return sum; }
    void main() { data[gl_LocalInvocationIndex] = sum_to(gl_LocalInvocationIndex * 10); })",
                                     {1, 1, 1}, {.timeout_seconds = 1e30});
  EXPECT_EQ(out[0][1], 55U);
  EXPECT_EQ(out[0][2], 210U);
}

TEST_P(Debugging, NamesAnEndlessLoopInACallee) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ":4: while (n != 1) n *= 2;",
                      timeout_message(R"(layout(local_size_x = 20) in;
    uint spin(uint n) {
      while (n != 1) n *= 2;
      return n;
    }
    void main() { data[spin(gl_LocalInvocationIndex)] = 1; })"));
}

TEST_P(Debugging, NamesAnEndlessLoopBeforeTheShortOneInIt) {
  const std::string message = timeout_message(R"(void main() {
      while (data[0] == 0)
        for (uint i = 0; i < data[1] + 2; ++i) atomicOr(data[2], i);
    })");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ":3: while", message.substr(0, message.find("for (")));
}

TEST_P(Debugging, StopsLoopsAmongBarriers) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ":4: while (again != 0)", timeout_message(R"(layout(local_size_x = 100) in;
    shared uint again; void main() { if (gl_LocalInvocationIndex == 0) again = 1; barrier();
      while (again != 0) {
        barrier();
        if (gl_LocalInvocationIndex == 37) again |= data[0];
        barrier();
      }
    })"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ":4: while (gl_Local", timeout_message(R"(layout(local_size_x = 100) in;
    void main() { for (uint turn = 0; turn <= data[1]; ++turn) {
      while (gl_LocalInvocationIndex == 37 && atomicOr(data[0], 0) == 0) {}
      barrier();
    } })"));
}

TEST_P(Debugging, StopsAHugeDispatchWithNoLoop) {
  EXPECT_EQ(timeout_message("void main() { atomicAdd(data[0], 1); }", {65535, 65535, 65535}),
            "timeout: the shader was stopped after 0.2 s, outside any loop");
}

// The row alone would take hours.
TEST(TimeLimit, StopsOneLongRowWithNoLoop) {
  const ir::Module module = test::from_glsl(R"(
    layout(local_size_x = 1024) in;
    layout(binding = 0) buffer B { float v[]; };
    void main() { uint i = gl_LocalInvocationIndex; v[i] = sin(sin(v[i] + 1)); })");
  Pool pool(1);
  for (const Engine engine : {Engine::Jit, Engine::Interpreter, Engine::Checker}) {
    const Kernel kernel(module, {.debug = {.timeout_seconds = 0.05}}, engine);
    test::with_launch(module, {.buffers = {std::vector<float>(1024)}, .groups = {~0U, 1, 1}},
                      [&](const abi::Launch& launch) { EXPECT_THROW(kernel.dispatch(launch, pool), Error); });
  }
}

INSTANTIATE_TEST_SUITE_P(Engines, Debugging, testing::Values(Engine::Interpreter, Engine::Jit),
                         [](const auto& test) { return test.param == Engine::Jit ? "jit" : "interpreter"; });

}  // namespace
}  // namespace weft::runtime

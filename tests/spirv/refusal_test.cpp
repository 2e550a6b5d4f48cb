// The driver runs no validator, so the reader must itself refuse whatever it cannot read.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "compiler/compile.h"
#include "graphics/lone_shader.h"
#include "ir/verify.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

using testing::HasSubstr;

std::string refusal(Error::Kind kind, const std::vector<u32>& words) {
  return error_of(kind, [&] { spirv::read(words); });
}
std::string invalid(const Assembly& assembly) { return refusal(Error::Kind::Invalid, assembly()); }
std::string past_limit(const Assembly& assembly) { return refusal(Error::Kind::Limit, assembly()); }

/// `format` for each number below `count`, where {0} is the number and {1} the next.
std::string repeated(u32 count, std::string_view format) {
  std::string text;
  for (u32 i = 0; i < count; ++i) text += fmt::format(fmt::runtime(format), i, i + 1) + "\n";
  return text;
}

TEST(Refusal, NamesWhatIsWrongWithTheHeader) {
  const std::vector<u32> good = Assembly{.body = "OpReturn"}();
  const auto with = [&](size_t at, u32 word) {
    std::vector<u32> words = good;
    words[at] = word;
    return words;
  };
  EXPECT_THAT(refusal(Error::Kind::Invalid, {}), HasSubstr("too few"));
  EXPECT_THAT(refusal(Error::Kind::Invalid, with(0, 7)), HasSubstr("magic number"));
  EXPECT_THAT(refusal(Error::Kind::Unsupported, with(1, 0x10700)), HasSubstr("SPIR-V 1.7"));
  EXPECT_THAT(refusal(Error::Kind::Invalid, with(3, 2)), HasSubstr("outside the id bound"));
  EXPECT_THAT(refusal(Error::Kind::Limit, with(3, ~0U)), HasSubstr("id bound"));
  EXPECT_THAT(refusal(Error::Kind::Invalid, with(5, 17)), HasSubstr("word 5 has no length"));
  EXPECT_THAT(refusal(Error::Kind::Unsupported, with(6, 6022)), HasSubstr("CooperativeMatrixKHR"));
  EXPECT_THAT(refusal(Error::Kind::Unsupported, with(6, 9999)), HasSubstr("numbered 9999"));
}

TEST(Refusal, NamesTheFaultAndItsPlace) {
  EXPECT_THAT(invalid({.body = "%r = OpFAdd %uint %x %x OpReturn"}),
              testing::ContainsRegex("fadd .at word [0-9]+, opcode 129"));
  EXPECT_THAT(invalid({.body = "OpStore %out %missing OpReturn"}), HasSubstr("is not defined"));
  EXPECT_THAT(invalid({.body = "%r = OpIAdd %uint %r %x OpReturn"}), HasSubstr("dominates"));
  EXPECT_THAT(invalid({.body = "%r = OpLoad %float %out OpReturn"}), HasSubstr("should match"));
  EXPECT_THAT(invalid({.body = "%r = OpAccessChain %WordPtr %data %u1 %x OpReturn"}), HasSubstr("has no part 1"));
  EXPECT_THAT(invalid({.body = "OpStore %index %x OpReturn"}), HasSubstr("built-in"));
  EXPECT_THAT(invalid({.body = "OpKill"}), HasSubstr("fragment"));
  EXPECT_THAT(invalid({}), HasSubstr("no terminator"));
}

TEST(Refusal, CoversLoopsWithNoHeaderOrTwoWaysIn) {
  EXPECT_THAT(invalid({.body = "OpBranch %a %a = OpLabel OpBranch %a"}), HasSubstr("not structured"));
  EXPECT_THAT(invalid({.body = R"(
      %c = OpIEqual %bool %x %u0
      OpBranchConditional %c %head %inside
    %head = OpLabel
      OpLoopMerge %after %inside None
      OpBranchConditional %c %inside %after
    %inside = OpLabel
      OpBranch %head
    %after = OpLabel
      OpReturn)"}),
              HasSubstr("not structured"));
}

TEST(Refusal, CoversRecursion) {
  EXPECT_THAT(invalid({.body = "%r = OpFunctionCall %void %main OpReturn"}), HasSubstr("is recursive"));
  EXPECT_THAT(invalid({.body = "%r = OpFunctionCall %void %f OpReturn",
                       .functions = "%f = OpFunction %void None %action %l = OpLabel %s = OpFunctionCall %void %f "
                                    "OpReturn OpFunctionEnd"}),
              HasSubstr("is recursive"));
}

TEST(Refusal, CoversStoresToConstantMemory) {
  EXPECT_THAT(
      invalid({.decorations = "OpDecorate %Push Block OpMemberDecorate %Push 0 Offset 0",
               .globals = "%Push = OpTypeStruct %uint %PushPtr = OpTypePointer PushConstant %Push "
                          "%FieldPtr = OpTypePointer PushConstant %uint %push = OpVariable %PushPtr PushConstant",
               .body = "%field = OpAccessChain %FieldPtr %push %u0 OpStore %field %x OpReturn"}),
      HasSubstr("a push constant or an input is stored to"));
}

TEST(Refusal, NamesEachLimit) {
  EXPECT_THAT(past_limit({.body = "%c = OpIEqual %bool %x %x " +
                                  repeated(1100,
                                           "OpSelectionMerge %m{0} None OpBranchConditional %c %t{0} %m{0} "
                                           "%m{0} = OpLabel OpReturn %t{0} = OpLabel") +
                                  "OpReturn"}),
              HasSubstr("control flow nests deeper"));
  EXPECT_THAT(past_limit({.globals = "%t0 = OpTypeStruct %uint " + repeated(300, "%t{1} = OpTypeStruct %t{0}"),
                          .body = "OpReturn"}),
              HasSubstr("types nest deeper"));
  EXPECT_THAT(past_limit({.body = "%r = OpFunctionCall %void %f0 OpReturn",
                          .functions = repeated(300,
                                                "%f{0} = OpFunction %void None %action %l{0} = OpLabel "
                                                "%r{0} = OpFunctionCall %void %f{1} OpReturn OpFunctionEnd") +
                                       "%f300 = OpFunction %void None %action %l = OpLabel OpReturn OpFunctionEnd"}),
              HasSubstr("calls nest deeper"));
  EXPECT_THAT(past_limit({.globals = "%t0 = OpTypeStruct " + repeated(60, "%t{1} = OpTypeStruct %t{0} %t{0}") +
                                     "%null = OpConstantNull %t60",
                          .body = "OpReturn"}),
              HasSubstr("expands past"));
}

TEST(Refusal, DoesNotCoverLongShaders) {
  const Assembly exits{.body = "OpSelectionMerge %done None OpSwitch %u0 %b0 " +
                               repeated(5000,
                                        "%b{0} = OpLabel %c{0} = OpIEqual %bool %x %x "
                                        "OpBranchConditional %c{0} %done %b{1}") +
                               "%b5000 = OpLabel OpBranch %done %done = OpLabel OpReturn"};
  EXPECT_NO_THROW(ir::verify(spirv::read(exits())));
}

/// One change of a kind that keeps most of the module readable, so that it reaches the deeper checks.
void damage(std::vector<u32>& words, std::mt19937& random) {
  std::vector<size_t> starts;
  for (size_t at = 5; at < words.size(); at += std::max(words[at] >> 16, 1U)) starts.push_back(at);
  const size_t start = starts[random() % starts.size()];
  const size_t other = starts[random() % starts.size()];
  const size_t size = std::clamp<size_t>(words[start] >> 16, 1, words.size() - start);
  u32& operand = words[start + (size == 1 ? 0 : 1 + random() % (size - 1))];
  switch (random() % 8) {
    case 0: operand ^= 1U << random() % 32; break;
    case 1: operand += random() % 5 - 2; break;
    case 2: words[start] = (words[start] & 0xffff0000) | (words[other] & 0xffff); break;
    case 3: words[start] += random() % 7 - 3; break;
    case 4: words.erase(words.begin() + start, words.begin() + start + size); break;
    case 5:
      if (other < start) std::rotate(words.begin() + other, words.begin() + start, words.begin() + start + size);
      break;
    default: operand = random() % words[3];
  }
}

TEST(Refusal, OrValidIrIsAllThatDamageGives) {
  const char* const asked = std::getenv("WEFT_DAMAGE_TRIALS");
  const u32 trials = asked != nullptr ? std::stoul(asked) : 150;
  u32 accepted = 0, refused = 0;
  for (const Sample& sample : all_samples()) {
    const std::vector<u32> whole = sample.words();
    const std::string entry = spirv::entry_points(whole)[0].name;
    for (u32 seed = 0; seed < trials; ++seed) {
      std::mt19937 random(seed + whole.size() * trials);
      std::vector<u32> words = whole;
      for (u32 changes = 1 + seed % 3; changes != 0; --changes) damage(words, random);
      try {
        ir::verify(spirv::read(
            words, {.entry_point = entry, .keeps_unused = seed % 2 == 0, .keeps_variables = seed % 5 == 0}));
        ++accepted;
        spirv::optimise(words, {.passes = {.verify = true}});
      } catch (const Error& error) {
        ASSERT_NE(error.kind(), Error::Kind::Internal) << sample.name << ", seed " << seed << ": " << error.what();
        ++refused;
      }
    }
  }
  EXPECT_GT(accepted, refused / 50);
  EXPECT_GT(refused, accepted);
}

TEST(Refusal, OrMachineCodeIsAllThatDamageToAStageGives) {
  const char* const asked = std::getenv("WEFT_DAMAGE_TRIALS");
  const u32 trials = asked != nullptr ? std::stoul(asked) : 60;
  u32 compiled = 0;
  for (const Sample& sample : interface_samples()) {
    const std::vector<u32> whole = sample.words();
    for (u32 seed = 0; seed < trials; ++seed) {
      std::mt19937 random(seed + whole.size());
      std::vector<u32> words = whole;
      damage(words, random);
      try {
        graphics::Shader kernel = graphics::kernel_of_lone_shader({spirv::read(words), {.verify = true}});
        compiler::compile(std::move(kernel.module), kernel.options);
        ++compiled;
      } catch (const Error& error) {
        EXPECT_NE(error.kind(), Error::Kind::Internal) << sample.name << ", seed " << seed << ": " << error.what();
      }
    }
  }
  EXPECT_GT(compiled, trials / 2);
}

TEST(Refusal, CoversEveryTruncation) {
  const std::vector<u32> whole = sample_named("calls");
  for (auto end = whole.begin(); end != whole.end(); ++end) EXPECT_THROW(spirv::read({whole.begin(), end}), Error);
}

}  // namespace
}  // namespace weft::test

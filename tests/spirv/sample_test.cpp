// Each sample gives its answers as it stands, after spirv-opt, and after the writer.
#include <gtest/gtest.h>

#include <spirv-tools/optimizer.hpp>

#include "glsl/compile.h"
#include "ir/verify.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

class Samples : public testing::TestWithParam<Sample> {
 protected:
  static void check(const std::vector<u32>& words) {
    glsl::validate(words);
    const auto& answer = GetParam().answer;
    std::vector<u32> expected;
    for (u32 x = 0; answer && x < kSampleInvocations; ++x) expected.push_back(answer(x));
    for (const spirv::EntryPoint& entry : spirv::entry_points(words)) {
      const ir::Module module = spirv::read(words, {.entry_point = entry.name});
      ir::verify(module);
      if (answer) {
        EXPECT_EQ(run_sample(module), expected);
      }
    }
  }

  static std::vector<u32> capabilities(const std::vector<u32>& words) {
    return spirv::read(words, {.entry_point = spirv::entry_points(words)[0].name}).preamble.capabilities;
  }
};

TEST_P(Samples, AreRead) { check(GetParam().words()); }

TEST_P(Samples, AreReadAfterSpirvOpt) {
  std::vector<u32> words = GetParam().words();
  spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_3);
  optimiser.RegisterPass(spvtools::CreateMergeReturnPass())
      .RegisterPass(spvtools::CreateInlineExhaustivePass())
      .RegisterPass(spvtools::CreateSSARewritePass())
      .RegisterPass(spvtools::CreateRedundancyEliminationPass())
      .RegisterPass(spvtools::CreateBlockMergePass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  ASSERT_TRUE(optimiser.Run(words.data(), words.size(), &words, options));
  check(words);
}

TEST_P(Samples, AreWrittenWithTheSameCapabilities) {
  const std::vector<u32> words = GetParam().words();
  const std::vector<u32> written = spirv::optimise(words, {.passes = {.verify = true}});
  check(written);
  EXPECT_EQ(capabilities(written), capabilities(words));
}

// Branches and private memory then reach the writer as the source had them.
TEST_P(Samples, AreWrittenWithoutOptionalPasses) {
  check(spirv::optimise(GetParam().words(), {.passes = {.skip = {"split", "flatten", "unroll", "forward"}}}));
}

INSTANTIATE_TEST_SUITE_P(, Samples, testing::ValuesIn(all_samples()), [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace weft::test

// Pipelines, and the ways to dispatch them.
#include <cfenv>
#include <fstream>
#include <iterator>

#include "gpu.h"
#include "support/environment.h"
#include "support/run.h"
#include "support/temporary_folder.h"

namespace weft::test {
namespace {

constexpr const char* kCountGroups = R"(
  layout(local_size_x = 1) in;
  layout(binding = 0) buffer B { uint runs[]; };
  void main() { atomicAdd(runs[gl_WorkGroupID.x], gl_NumWorkGroups.y); })";

constexpr const char* kShowSubgroupSize = R"(
  layout(local_size_x = 64) in;
  layout(binding = 0) buffer B { uint size, lanes; };
  void main() {
    uint count = subgroupAdd(1u);
    if (gl_LocalInvocationIndex == 0) { size = gl_SubgroupSize; lanes = count; }
  })";

constexpr const char* kShiftPastTheEnd = R"(
  layout(local_size_x = 8) in;
  layout(binding = 0) buffer In { uint source[]; };
  layout(binding = 1) buffer Out { uint target[]; };
  void main() { target[gl_LocalInvocationIndex] = source[gl_LocalInvocationIndex + 2]; })";

TEST_F(Driver, TakesSpecialisationAndPushConstants) {
  const GpuBuffer out = zeros(4);
  const u32 data[] = {0, 40, 3, 1};
  const VkSpecializationMapEntry entries[] = {{5, 4, 4}, {0, 8, 4}, {6, 12, 4}, {99, 0, 4}};
  const VkSpecializationInfo specialisation{4, entries, sizeof data, data};
  const Program add = program(R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 5) const uint base = 0;
    layout(constant_id = 6) const bool adds = false;
    layout(push_constant) uniform P { uint first; layout(offset = 252) uint last; };
    layout(binding = 0) buffer B { uint words[]; };
    void main() { if (adds) words[gl_LocalInvocationIndex] += base + first * last; })",
                              {out.whole()}, [&](auto& info) { info.stage.pSpecializationInfo = &specialisation; });
  run([&](VkCommandBuffer commands) {
    std::vector<u32> push(64, 2);
    vkCmdPushConstants(commands, add.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 256, push.data());
    add.dispatch(commands);
    vkCmdPushConstants(commands, add.layout, VK_SHADER_STAGE_COMPUTE_BIT, 252, 4, &data[2]);
    add.dispatch(commands);
  });
  EXPECT_EQ(out.read(), (std::vector<u32>{90, 90, 90, 0}));
}

TEST_F(Driver, DispatchesFromABaseAndFromCountsThatAnEarlierCommandWrote) {
  const GpuBuffer runs = zeros(6), counts = zeros(4);
  const Program count =
      program(kCountGroups, {runs.whole()}, [](auto& info) { info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT; });
  run([&](VkCommandBuffer commands) {
    count.bind(commands);
    vkCmdDispatchBase(commands, 3, 7, 0, 2, 1, 1);
    vkCmdFillBuffer(commands, counts.handle, 4, 12, 2);
    barrier(commands);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
    vkCmdDispatchIndirect(commands, counts.handle, 0);
  });
  EXPECT_EQ(runs.read(), (std::vector<u32>{8, 8, 0, 1, 1, 0}));
}

TEST_F(Driver, SecondaryBuffersRunEachTimeAndAResetForgetsThem) {
  const GpuBuffer runs = zeros(1);
  const Program count = program(kCountGroups, {runs.whole()});
  const std::vector<VkCommandBuffer> thrice(
      3, record([&](VkCommandBuffer commands) { count.dispatch(commands); }, VK_COMMAND_BUFFER_LEVEL_SECONDARY));
  VkCommandBuffer primary = record([&](VkCommandBuffer commands) { vkCmdExecuteCommands(commands, 3, thrice.data()); });
  submit(primary);
  submit(primary);
  EXPECT_VK(vkQueueWaitIdle(queue));
  const VkCommandBufferBeginInfo begin{STYPE(COMMAND_BUFFER_BEGIN_INFO)};
  EXPECT_VK(vkBeginCommandBuffer(primary, &begin));
  count.dispatch(primary);
  EXPECT_VK(vkEndCommandBuffer(primary));
  submit(primary);
  EXPECT_VK(vkQueueWaitIdle(queue));
  EXPECT_EQ(runs.words[0], 7U);
}

TEST(Pipelines, HaveTheDefaultSubgroupSizeUnlessTheyRequireAnother) {
  const ScopedSetting setting("WEFT_SUBGROUP_SIZE", "32");
  const Gpu gpu;
  Client client(gpu);
  const GpuBuffer out = client.zeros(2);
  for (const u32 size : {0, 4, 8, 16, 32, 64}) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
        STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), nullptr, size};
    const Client::Program show = client.program(kShowSubgroupSize, {out.whole()}, [&](auto& info) {
      if (size != 0) info.stage.pNext = &required;
    });
    client.run([&](VkCommandBuffer commands) { show.dispatch(commands); });
    EXPECT_EQ(out.read(), std::vector<u32>(2, size != 0 ? size : 32));
  }
}

void expect_robust(Client& client, const Client::AdjustPipeline& adjust) {
  const GpuBuffer in = client.buffer({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}), out = client.buffer(std::vector<u32>(8, 99));
  const Client::Program shift = client.program(kShiftPastTheEnd, {{in.handle, 0, 20}, {out.handle, 0, 24}}, adjust);
  client.run([&](VkCommandBuffer commands) { shift.dispatch(commands); });
  EXPECT_EQ(out.read(), (std::vector<u32>{3, 4, 5, 0, 0, 0, 99, 99}));
}

TEST_F(RobustDriver, KeepsAccessesWithinTheirRanges) { expect_robust(*this, {}); }

TEST_F(Driver, OnePipelineCanAskToBeRobust) {
  const VkPipelineRobustnessCreateInfoEXT robust{STYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT), nullptr,
                                                 VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT};
  expect_robust(*this, [&](auto& info) { info.pNext = &robust; });
}

TEST_F(Driver, ForgivesAShaderThatRunsALittlePastALargeAllocation) {
  constexpr u32 kWords = (2 << 20) / 4 - 64;  // With the client's offset, these end where a huge page does.
  const GpuBuffer words = zeros(kWords);
  const Program number = program(R"(
    layout(local_size_x = 1024) in;
    layout(binding = 0) buffer B { uint words[]; };
    void main() { words[gl_GlobalInvocationID.x + 1024] = gl_GlobalInvocationID.x; })",
                                 {words.whole()});
  run([&](VkCommandBuffer commands) { number.dispatch(commands, 512); });
  EXPECT_EQ(words.words.back(), kWords - 1025);
}

TEST_F(Driver, TheProgramsFloatModeIsNeitherUsedNorChanged) {
  const GpuBuffer sum = buffer({0x3f800000});
  std::fesetround(FE_UPWARD);
  const Program add = program(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { float sum; };
    void main() { sum += 1e-20; })",
                              {sum.whole()});
  for (int i = 0; i < 3; ++i) run([&](VkCommandBuffer commands) { add.dispatch(commands); });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum.words[0], 0x3f800000U);
}

TEST_F(Driver, ACacheGivesItsHeaderAndEveryPipelineNeedsCompiling) {
  VkPipelineCache cache = make(vkCreatePipelineCache, vkDestroyPipelineCache, {STYPE(PIPELINE_CACHE_CREATE_INFO)});
  VkPipelineCacheHeaderVersionOne header{};
  size_t size = sizeof header - 1;
  EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, &header), VK_INCOMPLETE);
  EXPECT_VK(vkGetPipelineCacheData(device, cache, &size, nullptr));
  ASSERT_EQ(size, sizeof header);
  EXPECT_VK(vkGetPipelineCacheData(device, cache, &size, &header));
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  EXPECT_TRUE(std::equal(header.pipelineCacheUUID, std::end(header.pipelineCacheUUID), properties.pipelineCacheUUID));

  VkPipelineCreationFeedback feedback{};
  const VkPipelineCreationFeedbackCreateInfo wanted{STYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO), nullptr, &feedback};
  std::vector infos(2, pipeline_info(compile_glsl("layout(local_size_x = 1) in; void main() {}"), pipeline_layout({})));
  infos[0].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  infos[1].pNext = &wanted;
  VkPipeline pipelines[2];
  EXPECT_EQ(vkCreateComputePipelines(device, cache, 2, infos.data(), nullptr, pipelines), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_FALSE(pipelines[0]);
  EXPECT_TRUE(pipelines[1]);
  EXPECT_EQ(feedback.flags, VkFlags{VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT});
  vkDestroyPipeline(device, pipelines[1], nullptr);
}

TEST_F(UnvalidatedDriver, ARefusedShaderGivesAnErrorAndSaysWhy) {
  const auto refusal = [&](const std::vector<u32>& spirv, const char* entry_point = "main") {
    VkComputePipelineCreateInfo info = pipeline_info(spirv, pipeline_layout({}));
    info.stage.pName = entry_point;
    VkPipeline pipeline{};
    testing::internal::CaptureStderr();
    EXPECT_EQ(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), VK_ERROR_UNKNOWN);
    EXPECT_FALSE(pipeline);
    return testing::internal::GetCapturedStderr();
  };
  std::vector<u32> spirv = compile_glsl(kCountGroups);
  EXPECT_NE(refusal(spirv).find("at set 0, binding 0, which the pipeline's layout lacks"), std::string::npos);
  EXPECT_NE(refusal(spirv, "absent").find("absent"), std::string::npos);
  spirv.resize(spirv.size() / 2);
  EXPECT_TRUE(refusal(spirv).starts_with("weft: vkCreateComputePipelines: "));
}

TEST(Pipelines, AreDumpedWithTheirSpecialisation) {
  const TemporaryFolder folder;
  const ScopedSetting dump("WEFT_DUMP", folder.path() + "/new"), size("WEFT_SUBGROUP_SIZE", "16");
  const Gpu gpu({.validates = false});
  Client client(gpu);
  const u32 width = 48;
  const VkSpecializationMapEntry entry{3, 0, 4};
  const VkSpecializationInfo specialisation{1, &entry, 4, &width};
  const char* source = "layout(local_size_x_id = 3) in; void main() {}";
  client.pipeline(source, client.pipeline_layout({}),
                  [&](auto& info) { info.stage.pSpecializationInfo = &specialisation; });

  std::filesystem::path path = *std::filesystem::directory_iterator(folder.path() + "/new");
  EXPECT_EQ(file_size(path.replace_extension(".spv")), compile_glsl(source).size() * 4);
  EXPECT_GT(file_size(path.replace_extension(".ir")), 0U);
  std::ifstream json(path.replace_extension(".json"));
  EXPECT_EQ(std::string(std::istream_iterator<char>(json), {}),
            R"({"stage":"compute","entry_point":"main","subgroup_size":16,"robust":false,"spec":{"3":48}})");
}

}  // namespace
}  // namespace weft::test

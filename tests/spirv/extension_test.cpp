// What is newer than SPIRV-Tools may be, which is therefore given by number, and what a module declares but the entry
// point does not use.
#include <gmock/gmock.h>

#include "glsl/compile.h"
#include "samples.h"
#include "spirv/newer_names.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The assembler cannot give an id to an instruction that it does not know, so a known one stands in for it.
std::vector<u32> with_opcode(std::vector<u32> words, u32 stand_in, u32 opcode) {
  for (size_t at = 5; at < words.size(); at += words[at] >> 16)
    if ((words[at] & 0xffff) == stand_in) words[at] += opcode - stand_in;
  return words;
}

void expect_answers(const std::vector<u32>& words, const std::function<u32(u32)>& answer) {
  for (const std::vector<u32>& version : {words, spirv::optimise(words)}) {
    const std::vector<u32> results = run_sample(spirv::read(version));
    for (u32 x = 0; x < kSampleInvocations; ++x) EXPECT_EQ(results[x], answer(x)) << x;
  }
}

TEST(Extensions, QuadVotesCountOnlyActiveInvocations) {
  std::vector<u32> words = Assembly{.capabilities = "OpCapability !5087", .body = R"(
      %runs = OpINotEqual %bool %x %u7
      OpSelectionMerge %done None
      OpBranchConditional %runs %vote %done
    %vote = OpLabel
      %is_low = OpULessThan %bool %x %u7
      %is_nine = OpIEqual %bool %x %u9
      %all = OpAll %bool %is_low
      %any = OpAny %bool %is_nine
      %tens = OpSelect %uint %all %u10 %u0
      %r = OpSelect %uint %any %u1 %tens
      OpStore %out %r
      OpBranch %done
    %done = OpLabel
      OpReturn)"}();
  words = with_opcode(words, spv::OpAll, spirv::kOpGroupNonUniformQuadAllKHR);
  words = with_opcode(words, spv::OpAny, spirv::kOpGroupNonUniformQuadAnyKHR);
  expect_answers(words, [](u32 x) { return x == 7 ? 7 : x < 8 ? 10 : x < 12 ? 1 : 0; });
  EXPECT_THAT(spirv::optimise(words), testing::Contains(4 << 16 | spirv::kOpGroupNonUniformQuadAnyKHR));
}

TEST(Extensions, CompositesMayRepeatOnePart) {
  std::vector<u32> words = Assembly{.capabilities = "OpCapability !6024",
                                    .globals = "%List = OpTypeArray %uint %u3 %fives = OpConstantComposite %List %u5",
                                    .body = R"(
    %list = OpCompositeConstruct %List %x
    %a = OpCompositeExtract %uint %list 2
    %b = OpCompositeExtract %uint %fives 2
    %r = OpIMul %uint %a %b
    OpStore %out %r
    OpReturn)"}();
  words = with_opcode(words, spv::OpConstantComposite, spirv::kOpConstantCompositeReplicateEXT);
  expect_answers(with_opcode(words, spv::OpCompositeConstruct, spirv::kOpCompositeConstructReplicateEXT),
                 [](u32 x) { return 5 * x; });
}

// Invocations that leave a loop on one trip are together until they have left it, and all are together after it.
TEST(Extensions, InvocationsReconvergeMaximally) {
  expect_answers(from_function(R"(uint f(uint x) {
      uint together = 0;
      for (uint i = 0;; ++i) if (i == x % 4 / 3) { together = subgroupClusteredAdd(1u, 4); break; }
      return 10 * together + subgroupClusteredAdd(1u, 4); })"),
                 [](u32 x) { return x % 4 == 3 ? 14 : 34; });
}

TEST(Extensions, ModesAndHintsAreTakenAndModesKept) {
  const std::vector<u32> words = Assembly{.capabilities = "OpCapability ExpectAssumeKHR OpCapability !6029",
                                          .decorations =
                                              "OpExecutionMode %main !6023 "
                                              "OpExecutionModeId %main !6028 %float %mode OpSource !11 1",
                                          .globals = "%mode = OpConstant %uint 0x10001",
                                          .body = R"(
    %is_small = OpULessThan %bool %x %u16
    OpAssumeTrueKHR %is_small
    %r = OpExpectKHR %uint %x %u3
    OpStore %out %r
    OpReturn)"}();
  expect_answers(words, [](u32 x) { return x; });
  EXPECT_THAT(spirv::read(spirv::optimise(words)).preamble.execution_modes,
              ElementsAre(ElementsAre(6023), ElementsAre(6028, 32, 0x10001)));
}

TEST(Extensions, QuadsMayBeSquaresOfTheWorkgroup) {
  const auto source = [](const char* size) {
    return from_glsl(std::string("#extension GL_NV_compute_shader_derivatives : require\n") + size + R"(
      layout(derivative_group_quadsNV) in;
      layout(binding = 0) buffer B { uint r[]; };
      void main() {
        const uint i = gl_WorkGroupID.x * 48 + gl_LocalInvocationIndex;
        const vec3 id = gl_GlobalInvocationID;
        r[i] = uint(dFdxFine(id.x * id.x) + 100 * dFdyFine(id.y * id.y) + 1000 * id.z) + 10000 * subgroupQuadSwapDiagonal(i);
      })");
  };
  const std::vector<u32> results =
      run_sample(source("layout(local_size_x = 6, local_size_y = 4, local_size_z = 2) in;"),
                 {.buffers = {std::vector<u32>(96)}, .groups = {2, 1, 1}});
  for (u32 i = 0; i < results.size(); ++i) {
    const u32 x = i % 6, y = i / 6 % 4, diagonal = i - x - 6 * y + (x ^ 1) + 6 * (y ^ 1);
    ASSERT_EQ(results[i],
              2 * ((x + i / 48 * 6) & ~1) + 1 + 100 * (2 * (y & ~1) + 1) + 1000 * (i / 24 % 2) + 10000 * diagonal);
  }
}

TEST(Capabilities, AreRefusedOnlyByTheEntryPointThatNeedsThem) {
  const std::vector<u32> words = glsl::assemble(R"(
    OpCapability Shader
    OpCapability RayTracingKHR
    OpCapability DenormFlushToZero
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %plain "plain" %data
    OpEntryPoint GLCompute %traces "traces" %scene
    OpEntryPoint GLCompute %flushes "flushes"
    OpEntryPoint AnyHitKHR %hit "hit"
    OpExecutionMode %plain LocalSize 1 1 1
    OpExecutionMode %traces LocalSize 1 1 1
    OpExecutionMode %flushes LocalSize 1 1 1
    OpExecutionMode %flushes DenormFlushToZero 32
    OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0
    %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0
    %Scene = OpTypeAccelerationStructureKHR
    %Scenes = OpTypeRuntimeArray %Scene
    %ScenePtr = OpTypePointer UniformConstant %Scene
    %Data = OpTypeStruct %uint %DataPtr = OpTypePointer StorageBuffer %Data
    %seven = OpConstant %uint 7 %answer = OpConstantComposite %Data %seven
    %scene = OpVariable %ScenePtr UniformConstant
    %data = OpVariable %DataPtr StorageBuffer
    %hit = OpFunction %void None %action %a = OpLabel OpIgnoreIntersectionKHR OpFunctionEnd
    %traces = OpFunction %void None %action %b = OpLabel %s = OpLoad %Scene %scene OpReturn OpFunctionEnd
    %flushes = OpFunction %void None %action %c = OpLabel OpReturn OpFunctionEnd
    %plain = OpFunction %void None %action %d = OpLabel OpStore %data %answer OpReturn OpFunctionEnd)");
  EXPECT_EQ(run_sample(spirv::read(words, {.entry_point = "plain"}))[0], 7);
  EXPECT_EQ(run_sample(spirv::read(spirv::optimise(words, {.entry_point = "plain"})))[0], 7);
  for (const char* entry : {"traces", "flushes"})
    EXPECT_THAT(error_of(Error::Kind::Unsupported, [&] { spirv::read(words, {.entry_point = entry}); }),
                HasSubstr("capabilities RayTracingKHR, DenormFlushToZero are not supported"));
}

}  // namespace
}  // namespace weft::test

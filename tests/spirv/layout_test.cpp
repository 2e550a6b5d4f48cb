// Where pointers lead. The engines share the reader and the layouts, so each answer here is worked out by the test.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <numeric>

#include "glsl/compile.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

std::vector<std::vector<u32>> with_optimised(const std::vector<u32>& words) {
  const std::vector<u32> optimised = spirv::optimise(words, {.passes = {.verify = true}});
  glsl::validate(optimised);
  return {words, optimised};
}

// Whatever the layout, a step of n from element i is element i + n.
TEST(Layout, StepsAndIndicesAgreeInSharedMemory) {
  // Each item, and the path to a word in it.
  const std::pair<const char*, const char*> items[] = {
      {"OpTypeVector %uint 3", "%u2"},           {"OpTypeStruct %uint %byte", "%u0"},
      {"OpTypeStruct %byte %long %uint", "%u2"}, {"OpTypeStruct %Padded %byte", "%u0 %u1"},
      {"OpTypeArray %Padded %u3", "%u2 %u1"},    {"OpTypeArray %Padded %length", "%u1 %u1"}};
  for (const auto& [item, path] : items) {
    const Assembly assembly{.capabilities = "OpCapability VariablePointers OpCapability Int64 OpCapability Int8",
                            .decorations = "OpDecorate %length SpecId 0",
                            .globals = fmt::format(R"(
      %byte = OpTypeInt 8 0
      %long = OpTypeInt 64 0
      %length = OpSpecConstant %uint 2
      %Padded = OpTypeStruct %long %uint
      %Item = {}
      %Items = OpTypeArray %Item %u16
      %ItemsPtr = OpTypePointer Workgroup %Items
      %ItemPtr = OpTypePointer Workgroup %Item
      %FieldPtr = OpTypePointer Workgroup %uint
      %items = OpVariable %ItemsPtr Workgroup)",
                                                   item),
                            .body = fmt::format(R"(
      %field = OpAccessChain %FieldPtr %items %x {0}
      OpStore %field %x
      OpControlBarrier %u2 %u2 %u264
      %last = OpAccessChain %ItemPtr %items %u15
      %back = OpSNegate %uint %x
      %other = OpPtrAccessChain %ItemPtr %last %back
      %its = OpAccessChain %FieldPtr %other {0}
      %found = OpLoad %uint %its
      %apart = OpPtrDiff %uint %last %other
      %hundreds = OpIMul %uint %apart %u100
      %r = OpIAdd %uint %hundreds %found
      OpStore %out %r
      OpReturn)",
                                                path)};
    Dispatch dispatch = sample_dispatch();
    dispatch.options.spec_overrides = {{0, 5}};
    for (const std::vector<u32>& words : with_optimised(assembly())) {
      const std::vector<u32> results = run_sample(spirv::read(words), dispatch);
      for (u32 x = 0; x < kSampleInvocations; ++x) ASSERT_EQ(results[x], 100 * x + 15 - x) << item;
    }
  }
}

TEST(Layout, ExplicitSharedLayoutIsChosenForEachEntryPoint) {
  std::string text = glsl::disassemble(Assembly{.capabilities = R"(
    OpCapability WorkgroupMemoryExplicitLayoutKHR OpExtension "SPV_KHR_workgroup_memory_explicit_layout")",
                                                .decorations = "OpName %laid_out \"laid_out\" OpDecorate %Box Block "
                                                               "OpMemberDecorate %Box 0 Offset 0",
                                                .globals = R"(
    %Box = OpTypeStruct %uint %BoxPtr = OpTypePointer Workgroup %Box
    %List = OpTypeArray %uint %u16 %ListPtr = OpTypePointer Workgroup %List %CellPtr = OpTypePointer Workgroup %uint
    %list = OpVariable %ListPtr Workgroup
    %laid_out = OpVariable %BoxPtr Workgroup)",
                                                .body = R"(
    %cell = OpAccessChain %CellPtr %list %x
    OpStore %cell %u4
    OpCopyMemory %out %cell
    OpReturn)"}());
  text.erase(text.find(" %laid_out"), std::strlen(" %laid_out"));  // from the interface
  EXPECT_THAT(run_sample(spirv::read(glsl::assemble(text))), testing::Each(4));
}

// Word i of the matrices' buffer holds i. Element (column, row) of the three is at word 4 * row + column, at
// 8 + 2 * row + column, and at 12 + 4 * column + row. Each invocation reads column 0, row 1 of one: word 4, 10 or 13.
Assembly reading_matrices(const std::string& choice) {
  return {.capabilities = "OpCapability PhysicalStorageBufferAddresses",
          .decorations = R"(
      OpDecorate %Matrices Block
      OpMemberDecorate %Matrices 0 Offset 0  OpMemberDecorate %Matrices 0 RowMajor OpMemberDecorate %Matrices 0 MatrixStride 16
      OpMemberDecorate %Matrices 1 Offset 32 OpMemberDecorate %Matrices 1 RowMajor OpMemberDecorate %Matrices 1 MatrixStride 8
      OpMemberDecorate %Matrices 2 Offset 48 OpMemberDecorate %Matrices 2 ColMajor OpMemberDecorate %Matrices 2 MatrixStride 16
      OpDecorate %Push Block OpMemberDecorate %Push 0 Offset 0
      OpDecorate %given Aliased OpDecorate %held AliasedPointer)",
          .globals = R"(
      %vec2 = OpTypeVector %float 2
      %mat2 = OpTypeMatrix %vec2 2
      %FloatPtr = OpTypePointer PhysicalStorageBuffer %float
      %ColumnPtr = OpTypePointer PhysicalStorageBuffer %vec2
      %MatrixPtr = OpTypePointer PhysicalStorageBuffer %mat2
      %HeldPtr = OpTypePointer Private %MatrixPtr
      %Matrices = OpTypeStruct %mat2 %mat2 %mat2
      %MatricesPtr = OpTypePointer PhysicalStorageBuffer %Matrices
      %Push = OpTypeStruct %MatricesPtr
      %PushPtr = OpTypePointer PushConstant %Push
      %FieldPtr = OpTypePointer PushConstant %MatricesPtr
      %reader = OpTypeFunction %float %MatrixPtr
      %push = OpVariable %PushPtr PushConstant
      %held = OpVariable %HeldPtr Private)",
          .body = R"(
      %field = OpAccessChain %FieldPtr %push %u0
      %all = OpLoad %MatricesPtr %field
      %a = OpAccessChain %MatrixPtr %all %u0
      %b = OpAccessChain %MatrixPtr %all %u1
      %c = OpAccessChain %MatrixPtr %all %u2
      %is_a = OpIEqual %bool %x %u0
      %is_b = OpIEqual %bool %x %u1
      %b_or_c = OpSelect %MatrixPtr %is_b %b %c)" +
                  choice + "%r = OpConvertFToU %uint %element OpStore %out %r OpReturn",
          .functions = R"(
      %read = OpFunction %float None %reader
      %given = OpFunctionParameter %MatrixPtr
      %read_entry = OpLabel
      %whole = OpLoad %mat2 %given Aligned 4
      %part = OpCompositeExtract %float %whole 0 1
      OpReturnValue %part
      OpFunctionEnd)",
          .addressing = "PhysicalStorageBuffer64"};
}

TEST(Layout, AMatrixKeepsItsLayoutWhereverItsPointerGoes) {
  const char* const choices[] = {
      R"( %chosen = OpSelect %MatrixPtr %is_a %a %b_or_c
          %element = OpFunctionCall %float %read %chosen )",
      R"( OpSelectionMerge %joined None OpBranchConditional %is_a %first %joined
          %first = OpLabel OpBranch %joined
          %joined = OpLabel
          %chosen = OpPhi %MatrixPtr %a %first %b_or_c %entry
          %at = OpAccessChain %FloatPtr %chosen %u0 %u1
          %element = OpLoad %float %at Aligned 4 )",
      R"( %of_a = OpAccessChain %ColumnPtr %a %u0
          %of_other = OpAccessChain %ColumnPtr %b_or_c %u0
          %chosen = OpSelect %ColumnPtr %is_a %of_a %of_other
          %column = OpLoad %vec2 %chosen Aligned 4
          %element = OpCompositeExtract %float %column 1 )",
      R"( %chosen = OpSelect %MatrixPtr %is_a %a %b_or_c
          OpStore %held %chosen
          %again = OpLoad %MatrixPtr %held
          %element = OpFunctionCall %float %read %again )"};
  std::vector<float> matrices(20);
  std::iota(matrices.begin(), matrices.end(), 0.0F);
  Dispatch dispatch = sample_dispatch();
  dispatch.push = std::vector{std::bit_cast<u64>(matrices.data())};
  for (const char* choice : choices) {
    for (const std::vector<u32>& words : with_optimised(reading_matrices(choice)())) {
      const std::vector<u32> results = run_sample(spirv::read(words), dispatch);
      EXPECT_THAT(std::vector(results.begin(), results.begin() + 3), testing::ElementsAre(4, 10, 13)) << choice;
    }
  }
}

}  // namespace
}  // namespace weft::test

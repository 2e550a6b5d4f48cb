// What the writer keeps, drops and refuses. sample_test.cpp holds its answers to the interpreter's.
#include <gmock/gmock.h>

#include "glsl/compile.h"
#include "samples.h"
#include "spirv/writer/write.h"

namespace weft::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string written(const std::vector<u32>& words, const spirv::OptimiseOptions& options = {}) {
  const std::vector<u32> result = spirv::optimise(words, options);
  glsl::validate(result);
  return glsl::disassemble(result);
}

void expect_all(const std::string& text, std::initializer_list<const char*> patterns) {
  for (const char* pattern : patterns) EXPECT_THAT(text, ContainsRegex(pattern));
}

TEST(Writer, KeepsAVertexShadersInterface) {
  expect_all(
      written(sample_named("vertex")),
      {"OpEntryPoint Vertex %main \"main\"", "%position Location 0", "%never_read Location 5", "%Varyings 1 Flat",
       "%gl_PerVertex 0 BuiltIn Position", "%gl_PerVertex 0 Invariant", "BuiltIn VertexIndex", "%Camera 0 RowMajor",
       "%Camera 1 MatrixStride 16", "%Camera 1 Offset 64", "OpMemberName %Camera 1 \"joints\"", "DescriptorSet 3",
       "%Unused 0 NonWritable", "%kScale SpecId 9", "%kScale = OpSpecConstant %float 2.5", "NoContraction",
       "%bones = OpVariable %_ptr_Input_v2int", "OpLoad %v3float %position", "OpStore %[0-9]+ %[0-9]+"});
}

TEST(Writer, KeepsTessellationModesAndReadsSharedOutputsAgainAfterABarrier) {
  expect_all(written(sample_named("control")),
             {"OpEntryPoint TessellationControl", "OutputVertices 4", "%gl_TessLevelOuter Patch", "%Patch 0 Patch",
              "OpControlBarrier.*OpControlBarrier.*OpAccessChain %_ptr_Output_float %whole[^\n]*\n[^\n]*OpLoad"});
  expect_all(written(sample_named("evaluation")),
             {"OpEntryPoint TessellationEvaluation", "Quads", "SpacingFractionalOdd", "VertexOrderCw", "PointMode"});
  expect_all(written(sample_named("initialised_patch")), {"OpStore %[0-9a-z]+ %float_0_5\n *OpControlBarrier"});
}

TEST(Writer, KeepsWhatEachVertexOfAGeometryShaderEmits) {
  expect_all(written(sample_named("geometry")),
             {"InputTrianglesAdjacency", "Invocations 3", "Xfb", "%captured Stream 2", "%Spare 0 Offset 16",
              "OpEndStreamPrimitive %uint_0",
              "%captured %float_1\n *OpEmitStreamVertex %uint_2\n *OpStore %captured %float_2\n *OpEmitStreamVertex"});
  expect_all(written(sample_named("one_stream")), {"OpEmitVertex\n *OpEndPrimitive"});
}

TEST(Writer, KeepsInterpolationAndInputAttachments) {
  expect_all(written(sample_named("samples")),
             {"InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset", "SubpassData 0 0 1 2",
              "%stencil InputAttachmentIndex 2", "DepthGreater", "FragStencilRefEXT", "%colour Index 1"});
}

TEST(Writer, KeepsAFragmentShadersModesAndImageOps) {
  expect_all(
      written(sample_named("fragment")),
      {"OriginUpperLeft", "EarlyFragmentTests", "%at Centroid", "OpTerminateInvocation", "OpDemoteToHelper",
       "OpDPdxFine", "NonUniform", "OpImageSampleImplicitLod [^\n]* Bias.ConstOffset", "Grad %", "OpSampledImage",
       "OpImageSampleDrefImplicitLod", "OpImageDrefGather", "%uint_2 ConstOffsets", "OpImageFetch [^\n]* Sample",
       "OpImageSampleImplicitLod %v4int", "OpImageQuerySizeLod %v3uint", "OpImageQueryLod", "Lod.ConstOffset"});
}

TEST(Writer, KeepsOldBufferBlocksAndASpecialisedSize) {
  expect_all(written(sample_named("storage_images")),
             {"%Old BufferBlock", "BuiltIn WorkgroupSize", "SpecId 0", "%counts Coherent", "OpAtomicSMax %int",
              "OpTypeImage %float Cube 0 0 0 2 Rgba8", "%to NonReadable"});
}

TEST(Writer, KeepsEveryEntryPointUnlessOneIsNamed) {
  const std::vector<u32> words = sample_named("two_entry_points");
  const std::vector<u32> both = spirv::optimise(words);
  Dispatch dispatch = sample_dispatch();
  dispatch.options.spec_overrides = {{2, 7}};
  EXPECT_EQ(run_sample(spirv::read(both, {.entry_point = "one"}), dispatch)[0], 3);
  EXPECT_EQ(run_sample(spirv::read(both, {.entry_point = "two"}), dispatch)[0], 14);
  EXPECT_THAT(written(words, {.entry_point = "two"}), Not(HasSubstr("\"one\"")));
  EXPECT_THAT(error_of(Error::Kind::Invalid, [&] { spirv::optimise(words, {.entry_point = "x"}); }), HasSubstr("'x'"));
}

TEST(Writer, KeepsSpecialisationConstantsOpen) {
  Dispatch dispatch = sample_dispatch();
  dispatch.options.spec_overrides = {{3, 5}, {4, 0}};
  const std::vector<u32> words = spirv::optimise(sample_named("arrays_sized_by_spec_constants"));
  EXPECT_EQ(run_sample(spirv::read(words), dispatch)[2], 6 * 2 + 10);
}

TEST(Writer, KeepsTheMemoryModelsOrdering) {
  expect_all(written(sample_named("memory_model")), {"OpStore [^\n]* MakePointerAvailable.NonPrivatePointer %uint_2",
                                                     "MakePointerVisible.NonPrivatePointer %uint_1"});
}

TEST(Writer, LetsBarriersOrderImagesUnderTheMemoryModel) {
  expect_all(written(compile_glsl(R"(#version 460
    #pragma use_vulkan_memory_model
    #extension GL_KHR_memory_scope_semantics : require
    layout(binding = 0, r32f) nonprivate uniform image2D tile;
    void main() { imageStore(tile, ivec2(0), imageLoad(tile, ivec2(1))); })")),
             {"OpImageRead [^\n]* NonPrivateTexel", "OpImageWrite [^\n]* NonPrivateTexel"});
}

TEST(Writer, SaysThatLocalAddressesMayAlias) {
  EXPECT_THAT(written(compile_glsl(R"(#version 460
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Cell { int value; };
    layout(push_constant) uniform P { Cell a, b; };
    void main() { Cell cells[2] = {a, b}; cells[a.value].value = 1; })")),
              HasSubstr("%cells AliasedPointer"));
}

// SPIRV-Tools may be too old to know this capability.
TEST(Writer, KeepsEachOpsFastMathMode) {
  for (const auto& [mode, flags] : {std::pair<u32, u32>{0, ir::kPrecise}, {0x10001, ir::kNoNan}, {0x10000, 0}}) {
    const std::vector<u32> words = Assembly{.capabilities = "OpCapability !6029",
                                            .decorations = "OpDecorate %square !40 !" + std::to_string(mode),
                                            .body = R"(
      %f = OpBitcast %float %x
      %square = OpFMul %float %f %f
      %r = OpBitcast %uint %square
      OpStore %out %r
      OpReturn)"}();
    const ir::Module module = spirv::read(spirv::optimise(words), {.fast_math = true});
    std::vector<u32> found;
    for (const ir::Value value : module.main().values())
      if (module.main()[value].op == ir::Op::Fmul) found.push_back(module.main()[value].flags);
    EXPECT_EQ(found, std::vector{flags});
  }
}

TEST(Writer, ComparesSoftValuesAcrossLanesByVotesAlone) {
  const std::vector<u32> words = from_function(R"(
    #extension GL_EXT_shader_subgroup_extended_types_int64 : require
    uint f(uint x) {
    const double zero = packDouble2x32(uvec2(0, x << 31)), nan = packDouble2x32(uvec2(1, 0x7ff80000u + (x >> 9)));
    return uint(subgroupAllEqual(zero)) + 2 * uint(subgroupAllEqual(nan)) + 4 * uint(subgroupAllEqual(double(x / 64))) +
           8 * uint(subgroupAllEqual(uint64_t(x) << 32)) + 16 * uint(subgroupAllEqual(uint64_t(x))); })");
  const std::vector<u32> soft = spirv::optimise(words, {.lowerings = {.soft_fp64 = true, .soft_int64 = true}});
  glsl::validate(soft);
  EXPECT_THAT(run_sample(spirv::read(soft)), testing::Each(5));
}

TEST(Writer, KeepsDotProductsOfBytesInTheFormThatTheModuleMayUse) {
  expect_all(written(sample_named("integer_dot_products")), {"OpSDot[^\n]* Packed", "OpUDot[^\n]* Packed"});
  expect_all(written(sample_named("dot_products_of_vectors")), {"OpBitcast %v4uchar", "OpSUDot"});
}

TEST(Writer, PrintsVectorsAsVectors) {
  EXPECT_THAT(written(sample_named("printing")), ContainsRegex("OpExtInst %void %[0-9]+ 1 %[0-9]+ %[0-9]+ %float_0_5"));
}

TEST(Writer, DropsTheCapabilitiesOfSoftTypes) {
  const std::vector<u32> words = sample_named("doubles_and_longs");
  const spirv::OptimiseOptions soft{.lowerings = {.soft_fp64 = true, .soft_int64 = true}, .passes = {.verify = true}};
  EXPECT_THAT(written(words, soft), Not(ContainsRegex("Float64|Int64|OpType(Float|Int) 64")));
  EXPECT_EQ(run_sample(spirv::read(spirv::optimise(words, soft))), run_sample(spirv::read(words)));
}

TEST(Writer, DropsLoweredOps) {
  const std::vector<u32> words = sample_named("second_results");
  const spirv::OptimiseOptions options{.lowerings = {.ops = {"uadd_carry", "umul_high"}}};
  EXPECT_THAT(written(words), HasSubstr("OpIAddCarry"));
  EXPECT_THAT(written(words, options), Not(ContainsRegex("OpIAddCarry|OpUMulExtended")));
  EXPECT_EQ(run_sample(spirv::read(spirv::optimise(words, options))), run_sample(spirv::read(words)));
}

TEST(Writer, KeepsRoundingModesOnStoresOfHalves) {
  for (const std::string mode : {"RTE", "RTZ"}) {
    const std::string text = written(Assembly{.capabilities = "OpCapability StorageBuffer16BitAccess",
                                              .decorations = "OpDecorate %narrow FPRoundingMode " + mode + R"(
      OpDecorate %Halves Block OpMemberDecorate %Halves 0 Offset 0
      OpDecorate %halves DescriptorSet 0 OpDecorate %halves Binding 1)",
                                              .globals = R"(
      %half = OpTypeFloat 16 %half2 = OpTypeVector %half 2 %float2 = OpTypeVector %float 2
      %Halves = OpTypeStruct %half2 %HalvesPtr = OpTypePointer StorageBuffer %Halves
      %PairPtr = OpTypePointer StorageBuffer %half2
      %halves = OpVariable %HalvesPtr StorageBuffer)",
                                              .body = R"(
      %f = OpBitcast %float %x
      %wide = OpCompositeConstruct %float2 %f %f
      %narrow = OpFConvert %half2 %wide
      %pair = OpAccessChain %PairPtr %halves %u0
      OpStore %pair %narrow
      %back = OpLoad %half2 %pair
      %widened = OpFConvert %float2 %back
      %first = OpCompositeExtract %float %widened 0
      %r = OpBitcast %uint %first
      OpStore %out %r
      OpReturn)"}());
    EXPECT_THAT(text, HasSubstr("FPRoundingMode " + mode));
  }
}

TEST(Writer, RelaxesWhatTheSourceRelaxesAndNothingElse) {
  const std::string text = written(glsl::compile(R"(#version 310 es
    precision mediump float;
    uniform mediump sampler2D picture;
    layout(location = 0) in vec2 at;
    layout(location = 1) in highp float far;
    layout(location = 2) flat in mediump int count;
    layout(location = 0) out vec4 colour;
    layout(location = 1) out highp float exact;
    layout(location = 2) out mediump int less;
    void main() { colour = sin(texture(picture, at)) + at.xyxy; exact = far / (far - 1.0); less = count * count; })",
                                                 {.stage = ir::Stage::Fragment, .is_relaxed = true}));
  const auto is_relaxed = [&](const std::string& instruction) {
    const size_t end = text.rfind(" = ", text.find(instruction));
    const size_t start = text.rfind('%', end);
    EXPECT_THAT(text, HasSubstr(instruction));
    return text.find("OpDecorate " + text.substr(start, end - start) + " RelaxedPrecision") != std::string::npos;
  };
  for (const char* relaxed : {"OpImageSample", " Sin ", "OpFAdd %v4float", "OpIMul %int", "OpLoad %v2float"})
    EXPECT_TRUE(is_relaxed(relaxed)) << relaxed;
  EXPECT_FALSE(is_relaxed("OpFDiv"));
}

TEST(Writer, KeepsTheDevicesIndex) {
  EXPECT_THAT(written(from_function("#extension GL_EXT_device_group : require\n"
                                    "uint f(uint x) { return gl_DeviceIndex; }")),
              HasSubstr("BuiltIn DeviceIndex"));
}

TEST(Writer, KeepsEmbeddedReflection) {
  const std::vector<u32> words =
      Assembly{.capabilities = R"(
    OpExtension "SPV_KHR_non_semantic_info" OpExtension "SPV_GOOGLE_user_type"
    %set = OpExtInstImport "NonSemantic.ClspvReflection.1")",
               .decorations = R"(
    %name = OpString "main"
    OpDecorateString %data UserTypeGOOGLE "rwstructuredbuffer"
    OpDecorateId %data CounterBuffer %counter
    OpDecorate %counter DescriptorSet 0 OpDecorate %counter Binding 5)",
               .globals = "%five = OpConstant %uint 5 %counter = OpVariable %DataPtr StorageBuffer",
               .body = "OpReturn",
               .functions = R"(
    %kernel = OpExtInst %void %set Kernel %main %name
    %argument = OpExtInst %void %set ArgumentStorageBuffer %kernel %u0 %u0 %five)"}();
  expect_all(written(words), {"Kernel %main %[0-9]+", "ArgumentStorageBuffer %[0-9]+ %uint_0 %uint_0 %uint_5",
                              "UserTypeGOOGLE \"rwstructuredbuffer\"", "OpDecorateId %[0-9]+ CounterBuffer"});
}

TEST(Writer, RefusesASoftThreeVectorThatWouldGrowOverItsNeighbour) {
  const auto error_with = [](const std::string& outputs) {
    const std::vector<u32> words =
        glsl::compile("#version 460\n" + outputs + "void main() { v = dvec3(1); }", {.stage = ir::Stage::Vertex});
    return error_of(Error::Kind::Unsupported, [&] { written(words, {.lowerings = {.soft_fp64 = true}}); });
  };
  EXPECT_EQ(error_with("layout(location = 0) out dvec3 v; layout(location = 2) out double w;"), "no error");
  EXPECT_THAT(error_with("layout(location = 0) out dvec3 v; layout(location = 1, component = 2) out double w;"),
              HasSubstr("share a location"));
  EXPECT_THAT(error_with("layout(location = 0, xfb_offset = 0) out dvec3 v;"), HasSubstr("transform feedback"));
}

TEST(Writer, RefusesWhatItCannotKeep) {
  const std::vector<u32> words =
      from_function("layout(constant_id = 1) const double kGain = 2; uint f(uint x) { return uint(kGain * x); }");
  EXPECT_THAT(error_of(Error::Kind::Unsupported, [&] { spirv::optimise(words, {.lowerings = {.soft_fp64 = true}}); }),
              HasSubstr("kGain"));
}

}  // namespace
}  // namespace weft::test

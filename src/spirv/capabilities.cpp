// The capabilities that Weft has, and the names of those that it lacks.
#include <algorithm>

#include "spirv/binary.h"
#include "spirv/reader.h"

namespace weft::spirv {
namespace {

// clang-format off
constexpr u32 kSupportedCapabilities[] = {
    spv::CapabilityMatrix, spv::CapabilityShader, spv::CapabilityFloat16, spv::CapabilityFloat64, spv::CapabilityInt64,
    spv::CapabilityInt64Atomics, spv::CapabilityInt16, spv::CapabilityImageGatherExtended,
    spv::CapabilityUniformBufferArrayDynamicIndexing, spv::CapabilitySampledImageArrayDynamicIndexing,
    spv::CapabilityStorageBufferArrayDynamicIndexing, spv::CapabilityStorageImageArrayDynamicIndexing,
    spv::CapabilityClipDistance, spv::CapabilityCullDistance, spv::CapabilityImageCubeArray,
    spv::CapabilitySampleRateShading, spv::CapabilityInt8, spv::CapabilityMinLod, spv::CapabilitySampled1D,
    spv::CapabilityImage1D, spv::CapabilitySampledCubeArray, spv::CapabilitySampledBuffer, spv::CapabilityImageBuffer,
    spv::CapabilityStorageImageExtendedFormats, spv::CapabilityImageQuery, spv::CapabilityDerivativeControl,
    spv::CapabilityTransformFeedback, spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat, spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupNonUniformArithmetic, spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformShuffle, spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformClustered, spv::CapabilityGroupNonUniformQuad, spv::CapabilityShaderLayer,
    spv::CapabilityShaderViewportIndex, spv::CapabilitySubgroupBallotKHR, spv::CapabilityDrawParameters,
    spv::CapabilityWorkgroupMemoryExplicitLayoutKHR, spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, spv::CapabilitySubgroupVoteKHR,
    spv::CapabilityStorageBuffer16BitAccess, spv::CapabilityUniformAndStorageBuffer16BitAccess,
    spv::CapabilityStoragePushConstant16, spv::CapabilityStorageInputOutput16, spv::CapabilityDeviceGroup,
    spv::CapabilityMultiView, spv::CapabilityVariablePointersStorageBuffer, spv::CapabilityVariablePointers,
    spv::CapabilitySampleMaskPostDepthCoverage, spv::CapabilityStorageBuffer8BitAccess,
    spv::CapabilityUniformAndStorageBuffer8BitAccess, spv::CapabilityStoragePushConstant8,
    spv::CapabilityDenormPreserve, spv::CapabilitySignedZeroInfNanPreserve, spv::CapabilityRoundingModeRTE,
    spv::CapabilityStencilExportEXT, spv::CapabilityShaderViewportIndexLayerEXT, spv::CapabilityShaderNonUniform,
    spv::CapabilityRuntimeDescriptorArray, spv::CapabilityInputAttachmentArrayDynamicIndexing,
    spv::CapabilityUniformTexelBufferArrayDynamicIndexing, spv::CapabilityStorageTexelBufferArrayDynamicIndexing,
    spv::CapabilityUniformBufferArrayNonUniformIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing,
    spv::CapabilityStorageBufferArrayNonUniformIndexing, spv::CapabilityStorageImageArrayNonUniformIndexing,
    spv::CapabilityInputAttachmentArrayNonUniformIndexing, spv::CapabilityUniformTexelBufferArrayNonUniformIndexing,
    spv::CapabilityStorageTexelBufferArrayNonUniformIndexing, spv::CapabilityVulkanMemoryModel,
    spv::CapabilityVulkanMemoryModelDeviceScope, spv::CapabilityPhysicalStorageBufferAddresses,
    spv::CapabilityDemoteToHelperInvocation, spv::CapabilityAtomicFloat32MinMaxEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT, spv::CapabilityExpectAssumeKHR, spv::CapabilityDotProductInputAll,
    spv::CapabilityDotProductInput4x8Bit, spv::CapabilityDotProductInput4x8BitPacked, spv::CapabilityDotProduct,
    spv::CapabilityGroupNonUniformRotateKHR, spv::CapabilityAtomicFloat32AddEXT, spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityStorageImageMultisample, spv::CapabilityImageMSArray, spv::CapabilityComputeDerivativeGroupLinearNV,
    kCapabilityFloatControls2,
};

struct NamedCapability {
  u32 number;
  const char* name;
};

#define NAMED(name) {spv::Capability##name, #name}
constexpr NamedCapability kMissingCapabilities[] = {
    NAMED(Geometry), NAMED(Tessellation), NAMED(Addresses), NAMED(Linkage), NAMED(Kernel), NAMED(Groups),
    NAMED(AtomicStorage), NAMED(TessellationPointSize), NAMED(GeometryPointSize), NAMED(ImageRect), NAMED(SampledRect),
    NAMED(InputAttachment), NAMED(SparseResidency), NAMED(InterpolationFunction), NAMED(GeometryStreams),
    NAMED(MultiViewport), NAMED(UniformDecoration), NAMED(FragmentShadingRateKHR), NAMED(AtomicStorageOps),
    NAMED(DenormFlushToZero), NAMED(RoundingModeRTZ), NAMED(RayQueryKHR), NAMED(RayTraversalPrimitiveCullingKHR),
    NAMED(RayTracingKHR), NAMED(Int64ImageEXT), NAMED(ShaderClockKHR), NAMED(FragmentFullyCoveredEXT),
    NAMED(MeshShadingNV), NAMED(MeshShadingEXT), NAMED(FragmentBarycentricKHR), NAMED(ComputeDerivativeGroupQuadsNV),
    NAMED(FragmentDensityEXT), NAMED(GroupNonUniformPartitionedNV), NAMED(RayTracingNV), NAMED(CooperativeMatrixNV),
    NAMED(FragmentShaderSampleInterlockEXT), NAMED(FragmentShaderShadingRateInterlockEXT),
    NAMED(FragmentShaderPixelInterlockEXT), NAMED(RayTracingOpacityMicromapEXT), NAMED(AtomicFloat16MinMaxEXT),
    NAMED(RayCullMaskKHR), NAMED(BitInstructions), NAMED(AtomicFloat16AddEXT), NAMED(GroupUniformArithmeticKHR),
    // Newer than the headers.
    {4166, "TileImageColorReadAccessEXT"}, {4174, "TensorsARM"}, {4212, "Float8EXT"},
    {4213, "Float8CooperativeMatrixEXT"}, {4473, "UntypedPointersKHR"}, {5087, "QuadControlKHR"},
    {5116, "BFloat16TypeKHR"}, {5117, "BFloat16DotProductKHR"}, {5118, "BFloat16CooperativeMatrixKHR"},
    {5394, "CooperativeVectorNV"}, {5430, "CooperativeMatrixReductionsNV"}, {5431, "CooperativeMatrixConversionsNV"},
    {5432, "CooperativeMatrixPerElementOperationsNV"}, {5433, "CooperativeMatrixTensorAddressingNV"},
    {5434, "CooperativeMatrixBlockLoadsNV"}, {5439, "TensorAddressingNV"}, {6022, "CooperativeMatrixKHR"},
    {6024, "ReplicatedCompositesEXT"},
};
#undef NAMED
// clang-format on

}  // namespace

void check_capability(u32 capability) {
  if (std::ranges::find(kSupportedCapabilities, capability) != std::end(kSupportedCapabilities)) return;
  for (const NamedCapability& missing : kMissingCapabilities)
    if (missing.number == capability) fail_unsupported("the SPIR-V capability {} is not supported", missing.name);
  fail_unsupported("the SPIR-V capability numbered {} is not supported", capability);
}

void check_capabilities(std::span<const u32> words) {
  const Binary binary(words);
  for (u32 offset = kHeaderWords; offset < binary.size(); offset += binary.at(offset).size()) {
    if (binary.at(offset).opcode() != spv::OpCapability) return;
    check_capability(binary.at(offset)[1]);
  }
}

}  // namespace weft::spirv

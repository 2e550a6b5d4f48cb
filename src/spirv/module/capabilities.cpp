#include "spirv/module/capabilities.h"

#include <algorithm>

#include "spirv/instruction.h"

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
    spv::CapabilityGeometry, spv::CapabilityGeometryPointSize, spv::CapabilityGeometryStreams,
    spv::CapabilityTessellation, spv::CapabilityTessellationPointSize, spv::CapabilityMultiViewport,
    spv::CapabilityInputAttachment, spv::CapabilityInterpolationFunction, kCapabilityFloatControls2,
    spv::CapabilityComputeDerivativeGroupQuadsNV, kCapabilityQuadControlKHR, kCapabilityReplicatedCompositesEXT,
    spv::CapabilityUniformDecoration,
};

struct NamedCapability {
  u32 number;
  const char* name;
};

#define NAMED(name) {spv::Capability##name, #name}
constexpr NamedCapability kMissingCapabilities[] = {
    NAMED(Addresses), NAMED(Linkage), NAMED(Kernel), NAMED(Groups), NAMED(AtomicStorage), NAMED(ImageRect),
    NAMED(SampledRect), NAMED(SparseResidency), NAMED(FragmentShadingRateKHR),
    NAMED(AtomicStorageOps),
    NAMED(DenormFlushToZero), NAMED(RoundingModeRTZ), NAMED(RayQueryKHR), NAMED(RayTraversalPrimitiveCullingKHR),
    NAMED(RayTracingKHR), NAMED(Int64ImageEXT), NAMED(ShaderClockKHR), NAMED(FragmentFullyCoveredEXT),
    NAMED(MeshShadingNV), NAMED(MeshShadingEXT), NAMED(FragmentBarycentricKHR),
    NAMED(FragmentDensityEXT), NAMED(GroupNonUniformPartitionedNV), NAMED(RayTracingNV), NAMED(CooperativeMatrixNV),
    NAMED(FragmentShaderSampleInterlockEXT), NAMED(FragmentShaderShadingRateInterlockEXT),
    NAMED(FragmentShaderPixelInterlockEXT), NAMED(RayTracingOpacityMicromapEXT), NAMED(AtomicFloat16MinMaxEXT),
    NAMED(RayCullMaskKHR), NAMED(BitInstructions), NAMED(AtomicFloat16AddEXT), NAMED(GroupUniformArithmeticKHR),
    // Newer than the headers.
    {4166, "TileImageColorReadAccessEXT"}, {4174, "TensorsARM"}, {4212, "Float8EXT"},
    {4213, "Float8CooperativeMatrixEXT"}, {4473, "UntypedPointersKHR"},
    {5116, "BFloat16TypeKHR"}, {5117, "BFloat16DotProductKHR"}, {5118, "BFloat16CooperativeMatrixKHR"},
    {5394, "CooperativeVectorNV"}, {5430, "CooperativeMatrixReductionsNV"}, {5431, "CooperativeMatrixConversionsNV"},
    {5432, "CooperativeMatrixPerElementOperationsNV"}, {5433, "CooperativeMatrixTensorAddressingNV"},
    {5434, "CooperativeMatrixBlockLoadsNV"}, {5439, "TensorAddressingNV"}, {6022, "CooperativeMatrixKHR"},
    {6030, "FMAKHR"},
};
#undef NAMED

/// Those of extensions. Each core mode for shaders is supported.
constexpr u32 kSupportedModes[] = {
    spv::ExecutionModeSubgroupUniformControlFlowKHR, spv::ExecutionModePostDepthCoverage,
    spv::ExecutionModeDenormPreserve, spv::ExecutionModeSignedZeroInfNanPreserve, spv::ExecutionModeRoundingModeRTE,
    spv::ExecutionModeStencilRefReplacingEXT, spv::ExecutionModeDerivativeGroupQuadsNV,
    spv::ExecutionModeDerivativeGroupLinearNV, kExecutionModeQuadDerivativesKHR, kExecutionModeRequireFullQuadsKHR,
    kExecutionModeMaximallyReconvergesKHR, kExecutionModeFPFastMathDefault,
};
// clang-format on

}  // namespace

bool is_supported_capability(u32 capability) { return std::ranges::count(kSupportedCapabilities, capability) != 0; }

bool is_supported_execution_mode(u32 mode) {
  return mode <= spv::ExecutionModeLocalSizeHintId || std::ranges::count(kSupportedModes, mode) != 0;
}

bool is_supported_on_interface(std::span<const u32> decoration) {
  if (decoration[0] != spv::DecorationBuiltIn)
    return decoration[0] <= spv::DecorationMaxByteOffsetId || decoration[0] == spv::DecorationUserSemantic;
  const u32 built_in = decoration.back();
  return built_in <= spv::BuiltInDrawIndex || built_in == spv::BuiltInDeviceIndex ||
         built_in == spv::BuiltInViewIndex || built_in == spv::BuiltInFragStencilRefEXT;
}

std::string describe_missing(std::span<const u32> capabilities) {
  constexpr size_t kMaxNamed = 8;
  std::string names;
  for (const u32 number : capabilities.first(std::min(capabilities.size(), kMaxNamed))) {
    const NamedCapability* const named = std::ranges::find(kMissingCapabilities, number, &NamedCapability::number);
    names += names.empty() ? "" : ", ";
    names += named != std::end(kMissingCapabilities) ? named->name : fmt::format("numbered {}", number);
  }
  return capabilities.size() == 1 ? "the SPIR-V capability " + names + " is not supported"
                                  : "the SPIR-V capabilities " + names + " are not supported";
}

}  // namespace weft::spirv

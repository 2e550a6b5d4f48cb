#include "vulkan/device/features.h"

#include "vulkan/device/runs.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

// clang-format off
constexpr Features kSupported{
  .v10 = {.features = {
    .robustBufferAccess = true,
    .fullDrawIndexUint32 = true,
    .imageCubeArray = true,
    .independentBlend = true,
    .geometryShader = true,
    .tessellationShader = true,
    .sampleRateShading = true,
    .dualSrcBlend = true,
    .logicOp = true,
    .multiDrawIndirect = true,
    .drawIndirectFirstInstance = true,
    .depthClamp = true,
    .depthBiasClamp = true,
    .fillModeNonSolid = true,
    .depthBounds = true,
    .wideLines = true,
    .largePoints = true,
    .alphaToOne = true,
    .multiViewport = true,
    .samplerAnisotropy = true,
    .textureCompressionETC2 = true,
    .textureCompressionASTC_LDR = true,
    .textureCompressionBC = true,
    .occlusionQueryPrecise = true,
    .pipelineStatisticsQuery = true,
    .vertexPipelineStoresAndAtomics = true,
    .fragmentStoresAndAtomics = true,
    .shaderTessellationAndGeometryPointSize = true,
    .shaderImageGatherExtended = true,
    .shaderStorageImageExtendedFormats = true,
    .shaderStorageImageMultisample = true,
    .shaderStorageImageReadWithoutFormat = true,
    .shaderStorageImageWriteWithoutFormat = true,
    .shaderUniformBufferArrayDynamicIndexing = true,
    .shaderSampledImageArrayDynamicIndexing = true,
    .shaderStorageBufferArrayDynamicIndexing = true,
    .shaderStorageImageArrayDynamicIndexing = true,
    .shaderClipDistance = true,
    .shaderCullDistance = true,
    .shaderFloat64 = true,
    .shaderInt64 = true,
    .shaderInt16 = true,
    .shaderResourceMinLod = true,
    .inheritedQueries = true,
  }},
  .v11 = {
    .storageBuffer16BitAccess = true,
    .uniformAndStorageBuffer16BitAccess = true,
    .storagePushConstant16 = true,
    .storageInputOutput16 = true,
    .multiview = true,
    .multiviewGeometryShader = true,
    .multiviewTessellationShader = true,
    .variablePointersStorageBuffer = true,
    .variablePointers = true,
    .shaderDrawParameters = true,
  },
  .v12 = {
    .samplerMirrorClampToEdge = true,
    .drawIndirectCount = true,
    .storageBuffer8BitAccess = true,
    .uniformAndStorageBuffer8BitAccess = true,
    .storagePushConstant8 = true,
    .shaderBufferInt64Atomics = true,
    .shaderSharedInt64Atomics = true,
    .shaderFloat16 = true,
    .shaderInt8 = true,
    .descriptorIndexing = true,
    .shaderInputAttachmentArrayDynamicIndexing = true,
    .shaderUniformTexelBufferArrayDynamicIndexing = true,
    .shaderStorageTexelBufferArrayDynamicIndexing = true,
    .shaderUniformBufferArrayNonUniformIndexing = true,
    .shaderSampledImageArrayNonUniformIndexing = true,
    .shaderStorageBufferArrayNonUniformIndexing = true,
    .shaderStorageImageArrayNonUniformIndexing = true,
    .shaderInputAttachmentArrayNonUniformIndexing = true,
    .shaderUniformTexelBufferArrayNonUniformIndexing = true,
    .shaderStorageTexelBufferArrayNonUniformIndexing = true,
    .descriptorBindingUniformBufferUpdateAfterBind = true,
    .descriptorBindingSampledImageUpdateAfterBind = true,
    .descriptorBindingStorageImageUpdateAfterBind = true,
    .descriptorBindingStorageBufferUpdateAfterBind = true,
    .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
    .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
    .descriptorBindingUpdateUnusedWhilePending = true,
    .descriptorBindingPartiallyBound = true,
    .descriptorBindingVariableDescriptorCount = true,
    .runtimeDescriptorArray = true,
    .samplerFilterMinmax = true,
    .scalarBlockLayout = true,
    .imagelessFramebuffer = true,
    .uniformBufferStandardLayout = true,
    .shaderSubgroupExtendedTypes = true,
    .separateDepthStencilLayouts = true,
    .hostQueryReset = true,
    .timelineSemaphore = true,
    .bufferDeviceAddress = true,
    .vulkanMemoryModel = true,
    .vulkanMemoryModelDeviceScope = true,
    .vulkanMemoryModelAvailabilityVisibilityChains = true,
    .shaderOutputViewportIndex = true,
    .shaderOutputLayer = true,
    .subgroupBroadcastDynamicId = true,
  },
  .v13 = {
    .robustImageAccess = true,
    .inlineUniformBlock = true,
    .descriptorBindingInlineUniformBlockUpdateAfterBind = true,
    .pipelineCreationCacheControl = true,
    .privateData = true,
    .shaderDemoteToHelperInvocation = true,
    .shaderTerminateInvocation = true,
    .subgroupSizeControl = true,
    .computeFullSubgroups = true,
    .synchronization2 = true,
    .shaderZeroInitializeWorkgroupMemory = true,
    .dynamicRendering = true,
    .shaderIntegerDotProduct = true,
    .maintenance4 = true,
  },
  .pipeline_robustness = {.pipelineRobustness = true},
  .robustness2 = {.robustBufferAccess2 = true, .robustImageAccess2 = true, .nullDescriptor = true},
  .atomic_float = {
    .shaderBufferFloat32Atomics = true,
    .shaderBufferFloat32AtomicAdd = true,
    .shaderBufferFloat64Atomics = true,
    .shaderBufferFloat64AtomicAdd = true,
    .shaderSharedFloat32Atomics = true,
    .shaderSharedFloat32AtomicAdd = true,
    .shaderSharedFloat64Atomics = true,
    .shaderSharedFloat64AtomicAdd = true,
    .shaderImageFloat32Atomics = true,
    .shaderImageFloat32AtomicAdd = true,
  },
  .atomic_float2 = {
    .shaderBufferFloat32AtomicMinMax = true,
    .shaderBufferFloat64AtomicMinMax = true,
    .shaderSharedFloat32AtomicMinMax = true,
    .shaderSharedFloat64AtomicMinMax = true,
    .shaderImageFloat32AtomicMinMax = true,
  },
  .uniform_control_flow = {.shaderSubgroupUniformControlFlow = true},
  .texel_alignment = {.texelBufferAlignment = true},
  .shared_layout = {
    .workgroupMemoryExplicitLayout = true,
    .workgroupMemoryExplicitLayoutScalarBlockLayout = true,
    .workgroupMemoryExplicitLayout8BitAccess = true,
    .workgroupMemoryExplicitLayout16BitAccess = true,
  },
  .feedback_loop = {.attachmentFeedbackLoopLayout = true},
  .write_enable = {.colorWriteEnable = true},
  .conditional = {.conditionalRendering = true, .inheritedConditionalRendering = true},
  .clip_control = {.depthClipControl = true},
  .clip_enable = {.depthClipEnable = true},
  .dynamic_state = {.extendedDynamicState = true},
  .dynamic_state2 = {
    .extendedDynamicState2 = true,
    .extendedDynamicState2LogicOp = true,
    .extendedDynamicState2PatchControlPoints = true,
  },
  .dynamic_state3 = {
    .extendedDynamicState3TessellationDomainOrigin = true,
    .extendedDynamicState3DepthClampEnable = true,
    .extendedDynamicState3PolygonMode = true,
    .extendedDynamicState3RasterizationSamples = true,
    .extendedDynamicState3SampleMask = true,
    .extendedDynamicState3AlphaToCoverageEnable = true,
    .extendedDynamicState3AlphaToOneEnable = true,
    .extendedDynamicState3LogicOpEnable = true,
    .extendedDynamicState3ColorBlendEnable = true,
    .extendedDynamicState3ColorBlendEquation = true,
    .extendedDynamicState3ColorWriteMask = true,
    .extendedDynamicState3RasterizationStream = true,
    .extendedDynamicState3DepthClipEnable = true,
    .extendedDynamicState3ProvokingVertexMode = true,
    .extendedDynamicState3LineRasterizationMode = true,
    .extendedDynamicState3LineStippleEnable = true,
    .extendedDynamicState3DepthClipNegativeOneToOne = true,
  },
  .byte_indices = {.indexTypeUint8 = true},
  .lines = {
    .rectangularLines = true,
    .bresenhamLines = true,
    .stippledRectangularLines = true,
    .stippledBresenhamLines = true,
  },
  .maintenance5 = {.maintenance5 = true},
  .multi_draw = {.multiDraw = true},
  .list_restart = {.primitiveTopologyListRestart = true, .primitiveTopologyPatchListRestart = true},
  .generated_query = {
    .primitivesGeneratedQuery = true,
    .primitivesGeneratedQueryWithRasterizerDiscard = true,
    .primitivesGeneratedQueryWithNonZeroStreams = true,
  },
  .provoking = {.provokingVertexLast = true, .transformFeedbackPreservesProvokingVertex = true},
  .transform_feedback = {.transformFeedback = true, .geometryStreams = true},
  .divisors = {.vertexAttributeInstanceRateDivisor = true, .vertexAttributeInstanceRateZeroDivisor = true},
  .dynamic_vertex_input = {.vertexInputDynamicState = true},
  .slice_views = {.image2DViewOf3D = true, .sampler2DViewOf3D = true},
  .nibble_formats = {.formatA4R4G4B4 = true, .formatA4B4G4R4 = true},
  .border_swizzle = {.borderColorSwizzle = true, .borderColorSwizzleFromImage = true},
  .custom_border = {.customBorderColors = true, .customBorderColorWithoutFormat = true},
  .cube_seams = {.nonSeamlessCubeMap = true},
  .derivatives = {.computeDerivativeGroupQuads = true, .computeDerivativeGroupLinear = true},
  .expect_assume = {.shaderExpectAssume = true},
  .float_controls2 = {.shaderFloatControls2 = true},
  .reconvergence = {.shaderMaximalReconvergence = true},
  .quad_control = {.shaderQuadControl = true},
  .relaxed_instructions = {.shaderRelaxedExtendedInstruction = true},
  .replicated = {.shaderReplicatedComposites = true},
};
// clang-format on

constexpr Run kFeatureRuns[] = {
#define RUN(...) WEFT_RUN(Features, __VA_ARGS__),
#include "vulkan/device/feature_runs.def"
#undef RUN
};

VkBool32 flag_at(const void* structure, size_t offset) {
  VkBool32 flag = VK_FALSE;
  std::memcpy(&flag, static_cast<const std::byte*>(structure) + offset, sizeof flag);
  return flag;
}

void enable_chain(const void* chain, Features& enabled) {
  for (const Run& run : kFeatureRuns) {
    const auto* asked = find_in_chain<std::byte>(chain, run.type);
    for (size_t at = 0; asked && at < run.bytes; at += sizeof(VkBool32)) {
      if (!flag_at(asked, run.offset + at)) continue;
      const VkBool32 is_supported = flag_at(&kSupported, run.own_offset + at);
      if (!is_supported)
        fail(VK_ERROR_FEATURE_NOT_PRESENT, "Weft lacks feature {} of {}, counting from 1", at / sizeof(VkBool32) + 1,
             run.name);
      std::memcpy(reinterpret_cast<std::byte*>(&enabled) + run.own_offset + at, &is_supported, sizeof is_supported);
    }
  }
}

}  // namespace

Features enabled_features(const VkDeviceCreateInfo& info) {
  Features enabled{};
  enable_chain(info.pNext, enabled);
  if (info.pEnabledFeatures) {
    const VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, *info.pEnabledFeatures};
    enable_chain(&core, enabled);
  }
  return enabled;
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice, VkPhysicalDeviceFeatures* out) { *out = kSupported.v10.features; }

void GetPhysicalDeviceFeatures2(VkPhysicalDevice, VkPhysicalDeviceFeatures2* out) {
  out->features = kSupported.v10.features;  // Even where a careless program has left its type unset.
  fill_chain(out->pNext, kFeatureRuns, &kSupported);
}

}  // namespace weft::vulkan

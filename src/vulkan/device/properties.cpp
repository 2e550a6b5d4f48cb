// What the device says of itself.
#include "vulkan/device/properties.h"

#include "base/pages.h"
#include "graphics/draw.h"
#include "graphics/tessellation/tessellator.h"
#include "image/image.h"
#include "opt/passes.h"
#include "stages/primitive_work.h"
#include "vulkan/device/device_limits.h"
#include "vulkan/device/instance.h"
#include "vulkan/device/runs.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

struct Properties {
  VkPhysicalDeviceSubgroupProperties subgroup;
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceVulkan13Properties v13;
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host_memory;
  VkPhysicalDevicePipelineRobustnessPropertiesEXT pipeline_robustness;
  VkPhysicalDevicePushDescriptorPropertiesKHR push;
  VkPhysicalDeviceRobustness2PropertiesEXT robustness2;
  VkPhysicalDeviceExtendedDynamicState3PropertiesEXT dynamic_state3;
  VkPhysicalDeviceLineRasterizationPropertiesEXT lines;
  VkPhysicalDeviceMaintenance5PropertiesKHR maintenance5;
  VkPhysicalDeviceMultiDrawPropertiesEXT multi_draw;
  VkPhysicalDeviceProvokingVertexPropertiesEXT provoking;
  VkPhysicalDeviceTransformFeedbackPropertiesEXT transform_feedback;
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisors;
  VkPhysicalDeviceCustomBorderColorPropertiesEXT custom_border;
  VkPhysicalDeviceComputeShaderDerivativesPropertiesKHR derivatives;
};

constexpr Run kPropertyRuns[] = {
#define RUN(...) WEFT_RUN(Properties, __VA_ARGS__),
#include "vulkan/device/property_runs.def"
#undef RUN
};

constexpr u32 kMany = kMaxSetDescriptors;
constexpr u32 kManyDynamic = 256;
constexpr u32 kTexelBufferAlignment = 16;  // The largest texel.
constexpr VkSampleCountFlags kSampleCounts =
    VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_2_BIT | VK_SAMPLE_COUNT_4_BIT | VK_SAMPLE_COUNT_8_BIT;
constexpr u32 kExtent = graphics::kMaxFramebufferExtent;
constexpr u32 kMaxLayers = 2048;
constexpr u32 kStageComponents = 128;
constexpr float kSizeStep = 2.0F / (1 << graphics::kSubpixelBits);  // Moves each edge by one step of the grid.
constexpr VkResolveModeFlags kResolveModes =
    VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;
constexpr VkShaderStageFlags kEveryStage = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;

constexpr VkPhysicalDeviceLimits kLimits{
    .maxImageDimension1D = abi::kMaxImageExtent,
    .maxImageDimension2D = abi::kMaxImageExtent,
    .maxImageDimension3D = 2048,
    .maxImageDimensionCube = abi::kMaxImageExtent,
    .maxImageArrayLayers = kMaxLayers,
    .maxTexelBufferElements = abi::kMaxImageBytes / kTexelBufferAlignment,
    .maxUniformBufferRange = abi::kMaxBufferBytes,
    .maxStorageBufferRange = abi::kMaxBufferBytes,
    .maxPushConstantsSize = abi::kMaxPushBytes,
    .maxMemoryAllocationCount = kMany,
    .maxSamplerAllocationCount = kMany,
    .bufferImageGranularity = 1,
    .maxBoundDescriptorSets = kMaxBoundSets,
    .maxPerStageDescriptorSamplers = kMany,
    .maxPerStageDescriptorUniformBuffers = kMany,
    .maxPerStageDescriptorStorageBuffers = kMany,
    .maxPerStageDescriptorSampledImages = kMany,
    .maxPerStageDescriptorStorageImages = kMany,
    .maxPerStageDescriptorInputAttachments = kMany,
    .maxPerStageResources = kMany,
    .maxDescriptorSetSamplers = kMany,
    .maxDescriptorSetUniformBuffers = kMany,
    .maxDescriptorSetUniformBuffersDynamic = kManyDynamic,
    .maxDescriptorSetStorageBuffers = kMany,
    .maxDescriptorSetStorageBuffersDynamic = kManyDynamic,
    .maxDescriptorSetSampledImages = kMany,
    .maxDescriptorSetStorageImages = kMany,
    .maxDescriptorSetInputAttachments = kMany,
    .maxVertexInputAttributes = stages::kMaxVertexAttributes,
    .maxVertexInputBindings = stages::kMaxVertexBuffers,
    .maxVertexInputAttributeOffset = UINT16_MAX,
    .maxVertexInputBindingStride = UINT16_MAX,
    .maxVertexOutputComponents = kStageComponents,
    .maxTessellationGenerationLevel = graphics::kMaxTessellationLevel,
    .maxTessellationPatchSize = stages::kMaxPatchSize,
    .maxTessellationControlPerVertexInputComponents = kStageComponents,
    .maxTessellationControlPerVertexOutputComponents = kStageComponents,
    .maxTessellationControlPerPatchOutputComponents = 120,
    .maxTessellationControlTotalOutputComponents = 4096,
    .maxTessellationEvaluationInputComponents = kStageComponents,
    .maxTessellationEvaluationOutputComponents = kStageComponents,
    .maxGeometryShaderInvocations = stages::kMaxGeometryInvocations,
    .maxGeometryInputComponents = kStageComponents,
    .maxGeometryOutputComponents = kStageComponents,
    .maxGeometryOutputVertices = 256,
    .maxGeometryTotalOutputComponents = 4096,
    .maxFragmentInputComponents = kStageComponents,
    .maxFragmentOutputAttachments = graphics::kMaxColorTargets,
    .maxFragmentDualSrcAttachments = 1,
    .maxFragmentCombinedOutputResources = kMany,
    .maxComputeSharedMemorySize = opt::kMaxSharedBytes,
    .maxComputeWorkGroupCount = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    .maxComputeWorkGroupInvocations = opt::kMaxInvocations,
    .maxComputeWorkGroupSize = {opt::kMaxInvocations, opt::kMaxInvocations, opt::kMaxInvocations},
    .subPixelPrecisionBits = graphics::kSubpixelBits,
    .subTexelPrecisionBits = 8,
    .mipmapPrecisionBits = 8,
    .maxDrawIndexedIndexValue = UINT32_MAX,
    .maxDrawIndirectCount = UINT32_MAX,
    .maxSamplerLodBias = abi::kMaxLodBias,
    .maxSamplerAnisotropy = abi::kMaxAnisotropy,
    .maxViewports = graphics::kMaxViewports,
    .maxViewportDimensions = {kExtent, kExtent},
    .viewportBoundsRange = {-2.0F * kExtent, 2.0F * kExtent - 1},
    .viewportSubPixelBits = graphics::kSubpixelBits,
    .minMemoryMapAlignment = kMemoryAlignment,
    .minTexelBufferOffsetAlignment = kTexelBufferAlignment,
    .minUniformBufferOffsetAlignment = 16,
    .minStorageBufferOffsetAlignment = 16,
    .minTexelOffset = -8,
    .maxTexelOffset = 7,
    .minTexelGatherOffset = -32,
    .maxTexelGatherOffset = 31,
    .minInterpolationOffset = -0.5F,
    .maxInterpolationOffset = 0.5F,
    .subPixelInterpolationOffsetBits = graphics::kSubpixelBits,
    .maxFramebufferWidth = kExtent,
    .maxFramebufferHeight = kExtent,
    .maxFramebufferLayers = kMaxLayers,
    .framebufferColorSampleCounts = kSampleCounts,
    .framebufferDepthSampleCounts = kSampleCounts,
    .framebufferStencilSampleCounts = kSampleCounts,
    .framebufferNoAttachmentsSampleCounts = kSampleCounts,
    .maxColorAttachments = graphics::kMaxColorTargets,
    .sampledImageColorSampleCounts = kSampleCounts,
    .sampledImageIntegerSampleCounts = kSampleCounts,
    .sampledImageDepthSampleCounts = kSampleCounts,
    .sampledImageStencilSampleCounts = kSampleCounts,
    .storageImageSampleCounts = kSampleCounts,
    .maxSampleMaskWords = 1,
    .timestampComputeAndGraphics = true,
    .timestampPeriod = 1,
    .maxClipDistances = 8,
    .maxCullDistances = 8,
    .maxCombinedClipAndCullDistances = 8,
    .discreteQueuePriorities = 2,
    .pointSizeRange = {1, graphics::kMaxPointSize},
    .lineWidthRange = {1, graphics::kMaxLineWidth},
    .pointSizeGranularity = kSizeStep,
    .lineWidthGranularity = kSizeStep,
    .strictLines = true,
    .standardSampleLocations = true,
    .optimalBufferCopyOffsetAlignment = kMemoryAlignment,
    .optimalBufferCopyRowPitchAlignment = kMemoryAlignment,
    .nonCoherentAtomSize = kMemoryAlignment,
};

constexpr VkSubgroupFeatureFlags kSubgroupOperations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
    VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;

// Khronos gives out driver ids, and Weft has none.
constexpr VkPhysicalDeviceVulkan12Properties kVulkan12{
    .driverName = "Weft",
    .driverInfo = WEFT_VERSION,
    .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
    .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
    .shaderSignedZeroInfNanPreserveFloat16 = true,
    .shaderSignedZeroInfNanPreserveFloat32 = true,
    .shaderSignedZeroInfNanPreserveFloat64 = true,
    .shaderDenormPreserveFloat16 = true,
    .shaderDenormPreserveFloat32 = true,
    .shaderDenormPreserveFloat64 = true,
    .shaderRoundingModeRTEFloat16 = true,
    .shaderRoundingModeRTEFloat32 = true,
    .shaderRoundingModeRTEFloat64 = true,
    .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
    .robustBufferAccessUpdateAfterBind = true,
    .maxPerStageDescriptorUpdateAfterBindSamplers = kMany,
    .maxPerStageDescriptorUpdateAfterBindUniformBuffers = kMany,
    .maxPerStageDescriptorUpdateAfterBindStorageBuffers = kMany,
    .maxPerStageDescriptorUpdateAfterBindSampledImages = kMany,
    .maxPerStageDescriptorUpdateAfterBindStorageImages = kMany,
    .maxPerStageDescriptorUpdateAfterBindInputAttachments = kMany,
    .maxPerStageUpdateAfterBindResources = kMany,
    .maxDescriptorSetUpdateAfterBindSamplers = kMany,
    .maxDescriptorSetUpdateAfterBindUniformBuffers = kMany,
    .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = kManyDynamic,
    .maxDescriptorSetUpdateAfterBindStorageBuffers = kMany,
    .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = kManyDynamic,
    .maxDescriptorSetUpdateAfterBindSampledImages = kMany,
    .maxDescriptorSetUpdateAfterBindStorageImages = kMany,
    .maxDescriptorSetUpdateAfterBindInputAttachments = kMany,
    .supportedDepthResolveModes = kResolveModes,
    .supportedStencilResolveModes = kResolveModes,
    .independentResolveNone = true,
    .independentResolve = true,
    .filterMinmaxSingleComponentFormats = true,
    .filterMinmaxImageComponentMapping = true,
    .maxTimelineSemaphoreValueDifference = UINT64_MAX,
    .framebufferIntegerColorSampleCounts = kSampleCounts,
};

constexpr u32 kMaxInlineBlocks = 256;

constexpr VkPhysicalDeviceVulkan13Properties kVulkan13{
    .minSubgroupSize = runtime::kMinSubgroupSize,
    .maxSubgroupSize = runtime::kMaxSubgroupSize,
    .maxComputeWorkgroupSubgroups = opt::kMaxInvocations / runtime::kMinSubgroupSize,
    .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
    .maxInlineUniformBlockSize = kMaxInlineBlockBytes,
    .maxPerStageDescriptorInlineUniformBlocks = kMaxInlineBlocks,
    .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = kMaxInlineBlocks,
    .maxDescriptorSetInlineUniformBlocks = kMaxInlineBlocks,
    .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = kMaxInlineBlocks,
    .maxInlineUniformTotalSize = kMaxInlineBlocks * kMaxInlineBlockBytes,
    .integerDotProduct4x8BitPackedUnsignedAccelerated = true,
    .integerDotProduct4x8BitPackedSignedAccelerated = true,
    .integerDotProduct4x8BitPackedMixedSignednessAccelerated = true,
    .storageTexelBufferOffsetAlignmentBytes = kTexelBufferAlignment,
    .storageTexelBufferOffsetSingleTexelAlignment = true,
    .uniformTexelBufferOffsetAlignmentBytes = kTexelBufferAlignment,
    .uniformTexelBufferOffsetSingleTexelAlignment = true,
    .maxBufferSize = abi::kMaxBufferBytes,
};

constexpr VkPhysicalDevicePipelineRobustnessPropertiesEXT kDefaultRobustness{
    .defaultRobustnessStorageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .defaultRobustnessUniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .defaultRobustnessVertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
    .defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT,
};

constexpr VkPhysicalDeviceTransformFeedbackPropertiesEXT kTransformFeedback{
    .maxTransformFeedbackStreams = graphics::kMaxStreams,
    .maxTransformFeedbackBuffers = graphics::kMaxFeedbackBuffers,
    .maxTransformFeedbackBufferSize = abi::kMaxBufferBytes,
    .maxTransformFeedbackStreamDataSize = graphics::kMaxFeedbackStride,
    .maxTransformFeedbackBufferDataSize = graphics::kMaxFeedbackStride,
    .maxTransformFeedbackBufferDataStride = graphics::kMaxFeedbackStride,
    .transformFeedbackQueries = true,
    .transformFeedbackStreamsLinesTriangles = true,
    .transformFeedbackRasterizationStreamSelect = true,
    .transformFeedbackDraw = true,
};

Properties properties_of(const Settings& settings) {
  Properties all{
      .subgroup = {.subgroupSize = settings.subgroup_size,
                   .supportedStages = kEveryStage,
                   .supportedOperations = kSubgroupOperations},
      .v11 = {.subgroupSize = settings.subgroup_size,
              .subgroupSupportedStages = kEveryStage,
              .subgroupSupportedOperations = kSubgroupOperations,
              .pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES,
              .maxMultiviewViewCount = 16,
              .maxMultiviewInstanceIndex = INT32_MAX,
              .maxPerSetDescriptors = kMaxSetDescriptors,
              .maxMemoryAllocationSize = kMaxAllocationBytes},
      .v12 = kVulkan12,
      .v13 = kVulkan13,
      .host_memory = {.minImportedHostPointerAlignment = page_size()},
      .pipeline_robustness = kDefaultRobustness,
      .push = {.maxPushDescriptors = kMaxPushDescriptors},
      .robustness2 = {.robustStorageBufferAccessSizeAlignment = 1, .robustUniformBufferAccessSizeAlignment = 1},
      .lines = {.lineSubPixelPrecisionBits = graphics::kSubpixelBits},
      .maintenance5 = {.earlyFragmentMultisampleCoverageAfterSampleCounting = true,
                       .earlyFragmentSampleMaskTestBeforeSampleCounting = true,
                       .depthStencilSwizzleOneSupport = true,
                       .polygonModePointSize = true},
      .multi_draw = {.maxMultiDrawCount = 1 << 16},
      .provoking = {.provokingVertexModePerPipeline = true,
                    .transformFeedbackPreservesTriangleFanProvokingVertex = true},
      .transform_feedback = kTransformFeedback,
      .divisors = {.maxVertexAttribDivisor = UINT32_MAX},
      .custom_border = {.maxCustomBorderColorSamplers = kMany},
  };
  all.v12.conformanceVersion = settings.conformance_version;
  fill_uuid(all.v11.deviceUUID);
  fill_uuid(all.v11.driverUUID);
  return all;
}

constexpr u32 version_number(u32 major, u32 minor, u32 patch) { return VK_MAKE_API_VERSION(0, major, minor, patch); }

}  // namespace

void fill_uuid(u8 (&uuid)[VK_UUID_SIZE]) {
  constexpr char kName[VK_UUID_SIZE] = "Weft " WEFT_VERSION;
  std::memcpy(uuid, kName, VK_UUID_SIZE);
}

void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* out) {
  const Settings& settings = from(physical)->settings;
  *out = {.apiVersion = kApiVersion,
          .driverVersion = version_number(WEFT_VERSION_NUMBERS),
          .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
          .limits = kLimits};
  constexpr std::string_view kEngineNames[] = {"JIT", "interpreter", "checker"};
  const std::string_view engine = kEngineNames[static_cast<u32>(settings.engine)];
  set_text(out->deviceName,
           fmt::format("Weft ({}, {} thread{})", engine, settings.threads, settings.threads == 1 ? "" : "s"));
  fill_uuid(out->pipelineCacheUUID);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* out) {
  GetPhysicalDeviceProperties(physical, &out->properties);
  const Properties all = properties_of(from(physical)->settings);
  fill_chain(out->pNext, kPropertyRuns, &all);
}

}  // namespace weft::vulkan

// What the device says of itself. Every limit that concerns only graphics is zero.
#include "vulkan/properties.h"

#include "ir/image.h"
#include "opt/passes.h"
#include "runtime/pages.h"
#include "vulkan/device_limits.h"
#include "vulkan/entry_points.h"
#include "vulkan/instance.h"
#include "vulkan/runs.h"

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
};

constexpr Run kPropertyRuns[] = {
#define RUN(...) WEFT_RUN(Properties, __VA_ARGS__),
#include "vulkan/property_runs.def"
#undef RUN
};

constexpr u32 kMany = kMaxSetDescriptors;
constexpr u32 kManyDynamic = 256;
constexpr u32 kTexelBufferAlignment = 16;  // The largest texel.
constexpr VkSampleCountFlags kSampleCounts = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;

constexpr VkPhysicalDeviceLimits kLimits{
    .maxImageDimension1D = abi::kMaxImageExtent,
    .maxImageDimension2D = abi::kMaxImageExtent,
    .maxImageDimension3D = 2048,
    .maxImageDimensionCube = abi::kMaxImageExtent,
    .maxImageArrayLayers = 2048,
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
    .maxPerStageResources = kMany,
    .maxDescriptorSetSamplers = kMany,
    .maxDescriptorSetUniformBuffers = kMany,
    .maxDescriptorSetUniformBuffersDynamic = kManyDynamic,
    .maxDescriptorSetStorageBuffers = kMany,
    .maxDescriptorSetStorageBuffersDynamic = kManyDynamic,
    .maxDescriptorSetSampledImages = kMany,
    .maxDescriptorSetStorageImages = kMany,
    .maxComputeSharedMemorySize = opt::kMaxSharedBytes,
    .maxComputeWorkGroupCount = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    .maxComputeWorkGroupInvocations = opt::kMaxInvocations,
    .maxComputeWorkGroupSize = {opt::kMaxInvocations, opt::kMaxInvocations, opt::kMaxInvocations},
    .subTexelPrecisionBits = 8,
    .mipmapPrecisionBits = 8,
    .maxSamplerLodBias = abi::kMaxLodBias,
    .maxSamplerAnisotropy = 1,
    .minMemoryMapAlignment = kMemoryAlignment,
    .minTexelBufferOffsetAlignment = kTexelBufferAlignment,
    .minUniformBufferOffsetAlignment = 16,
    .minStorageBufferOffsetAlignment = 16,
    .minTexelOffset = -8,
    .maxTexelOffset = 7,
    .minTexelGatherOffset = -32,
    .maxTexelGatherOffset = 31,
    .sampledImageColorSampleCounts = kSampleCounts,
    .sampledImageIntegerSampleCounts = kSampleCounts,
    .sampledImageDepthSampleCounts = kSampleCounts,
    .sampledImageStencilSampleCounts = kSampleCounts,
    .storageImageSampleCounts = kSampleCounts,
    .timestampComputeAndGraphics = true,
    .timestampPeriod = 1,
    .discreteQueuePriorities = 2,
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
    .maxPerStageUpdateAfterBindResources = kMany,
    .maxDescriptorSetUpdateAfterBindSamplers = kMany,
    .maxDescriptorSetUpdateAfterBindUniformBuffers = kMany,
    .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = kManyDynamic,
    .maxDescriptorSetUpdateAfterBindStorageBuffers = kMany,
    .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = kManyDynamic,
    .maxDescriptorSetUpdateAfterBindSampledImages = kMany,
    .maxDescriptorSetUpdateAfterBindStorageImages = kMany,
    .maxTimelineSemaphoreValueDifference = UINT64_MAX,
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
    .defaultRobustnessVertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT,
};

Properties properties_of(const Settings& settings) {
  Properties all{
      .subgroup = {.subgroupSize = settings.subgroup_size,
                   .supportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
                   .supportedOperations = kSubgroupOperations},
      .v11 = {.subgroupSize = settings.subgroup_size,
              .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
              .subgroupSupportedOperations = kSubgroupOperations,
              .maxPerSetDescriptors = kMaxSetDescriptors,
              .maxMemoryAllocationSize = kMaxAllocationBytes},
      .v12 = kVulkan12,
      .v13 = kVulkan13,
      .host_memory = {.minImportedHostPointerAlignment = runtime::page_size()},
      .pipeline_robustness = kDefaultRobustness,
      .push = {.maxPushDescriptors = kMaxPushDescriptors},
      .robustness2 = {.robustStorageBufferAccessSizeAlignment = 1, .robustUniformBufferAccessSizeAlignment = 1},
  };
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

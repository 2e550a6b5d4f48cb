// What Weft uses of Vulkan's headers after version 239, for building against those of Debian 12.
#pragma once

#include <vulkan/vulkan_core.h>

#define WEFT_STRUCTURE_TYPE(name, number) \
  inline constexpr auto VK_STRUCTURE_TYPE_##name = static_cast<VkStructureType>(number);
/// A structure of features, with its type.
#define WEFT_FEATURES(TYPE, number, Name, ...)        \
  WEFT_STRUCTURE_TYPE(PHYSICAL_DEVICE_##TYPE, number) \
  struct VkPhysicalDevice##Name {                     \
    VkStructureType sType;                            \
    void* pNext;                                      \
    VkBool32 __VA_ARGS__;                             \
  };

#ifndef VK_KHR_calibrated_timestamps
#define VK_KHR_CALIBRATED_TIMESTAMPS_EXTENSION_NAME "VK_KHR_calibrated_timestamps"
#define VK_KHR_CALIBRATED_TIMESTAMPS_SPEC_VERSION 1
using PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR = PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT;
using PFN_vkGetCalibratedTimestampsKHR = PFN_vkGetCalibratedTimestampsEXT;
#endif

#ifndef VK_KHR_maintenance5
#define VK_KHR_MAINTENANCE_5_EXTENSION_NAME "VK_KHR_maintenance5"
#define VK_KHR_MAINTENANCE_5_SPEC_VERSION 1
WEFT_FEATURES(MAINTENANCE_5_FEATURES_KHR, 1000470000, Maintenance5FeaturesKHR, maintenance5)
WEFT_STRUCTURE_TYPE(PHYSICAL_DEVICE_MAINTENANCE_5_PROPERTIES_KHR, 1000470001)
WEFT_STRUCTURE_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, 1000470005)
WEFT_STRUCTURE_TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR, 1000470006)

struct VkPhysicalDeviceMaintenance5PropertiesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 earlyFragmentMultisampleCoverageAfterSampleCounting;
  VkBool32 earlyFragmentSampleMaskTestBeforeSampleCounting;
  VkBool32 depthStencilSwizzleOneSupport;
  VkBool32 polygonModePointSize;
  VkBool32 nonStrictSinglePixelWideLinesUseParallelogram;
  VkBool32 nonStrictWideLinesUseParallelogram;
};

struct VkPipelineCreateFlags2CreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  VkFlags64 flags;
};

struct VkBufferUsageFlags2CreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  VkFlags64 usage;
};

struct VkRenderingAreaInfoKHR;
using VkImageSubresource2KHR = VkImageSubresource2EXT;
using VkSubresourceLayout2KHR = VkSubresourceLayout2EXT;

struct VkDeviceImageSubresourceInfoKHR {
  VkStructureType sType;
  const void* pNext;
  const VkImageCreateInfo* pCreateInfo;
  const VkImageSubresource2KHR* pSubresource;
};

using PFN_vkCmdBindIndexBuffer2KHR = void (*)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, VkIndexType);
using PFN_vkGetRenderingAreaGranularityKHR = void (*)(VkDevice, const VkRenderingAreaInfoKHR*, VkExtent2D*);
using PFN_vkGetDeviceImageSubresourceLayoutKHR = void (*)(VkDevice, const VkDeviceImageSubresourceInfoKHR*,
                                                          VkSubresourceLayout2KHR*);
using PFN_vkGetImageSubresourceLayout2KHR = PFN_vkGetImageSubresourceLayout2EXT;
#endif

#ifndef VK_KHR_compute_shader_derivatives
#define VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME "VK_KHR_compute_shader_derivatives"
#define VK_KHR_COMPUTE_SHADER_DERIVATIVES_SPEC_VERSION 1
WEFT_FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR, 1000201000, ComputeShaderDerivativesFeaturesKHR,
              computeDerivativeGroupQuads, computeDerivativeGroupLinear)
WEFT_STRUCTURE_TYPE(PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_PROPERTIES_KHR, 1000511000)

struct VkPhysicalDeviceComputeShaderDerivativesPropertiesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 meshAndTaskShaderDerivatives;
};
#endif

#ifndef VK_KHR_shader_expect_assume
#define VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME "VK_KHR_shader_expect_assume"
#define VK_KHR_SHADER_EXPECT_ASSUME_SPEC_VERSION 1
WEFT_FEATURES(SHADER_EXPECT_ASSUME_FEATURES_KHR, 1000544000, ShaderExpectAssumeFeaturesKHR, shaderExpectAssume)
#endif

#ifndef VK_KHR_shader_float_controls2
#define VK_KHR_SHADER_FLOAT_CONTROLS_2_EXTENSION_NAME "VK_KHR_shader_float_controls2"
#define VK_KHR_SHADER_FLOAT_CONTROLS_2_SPEC_VERSION 1
WEFT_FEATURES(SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, 1000528000, ShaderFloatControls2FeaturesKHR, shaderFloatControls2)
#endif

#ifndef VK_KHR_shader_maximal_reconvergence
#define VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME "VK_KHR_shader_maximal_reconvergence"
#define VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_SPEC_VERSION 1
WEFT_FEATURES(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, 1000434000, ShaderMaximalReconvergenceFeaturesKHR,
              shaderMaximalReconvergence)
#endif

#ifndef VK_KHR_shader_quad_control
#define VK_KHR_SHADER_QUAD_CONTROL_EXTENSION_NAME "VK_KHR_shader_quad_control"
#define VK_KHR_SHADER_QUAD_CONTROL_SPEC_VERSION 1
WEFT_FEATURES(SHADER_QUAD_CONTROL_FEATURES_KHR, 1000235000, ShaderQuadControlFeaturesKHR, shaderQuadControl)
#endif

#ifndef VK_KHR_shader_relaxed_extended_instruction
#define VK_KHR_SHADER_RELAXED_EXTENDED_INSTRUCTION_EXTENSION_NAME "VK_KHR_shader_relaxed_extended_instruction"
#define VK_KHR_SHADER_RELAXED_EXTENDED_INSTRUCTION_SPEC_VERSION 1
WEFT_FEATURES(SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR, 1000558000, ShaderRelaxedExtendedInstructionFeaturesKHR,
              shaderRelaxedExtendedInstruction)
#endif

#ifndef VK_EXT_shader_replicated_composites
#define VK_EXT_SHADER_REPLICATED_COMPOSITES_EXTENSION_NAME "VK_EXT_shader_replicated_composites"
#define VK_EXT_SHADER_REPLICATED_COMPOSITES_SPEC_VERSION 1
WEFT_FEATURES(SHADER_REPLICATED_COMPOSITES_FEATURES_EXT, 1000564000, ShaderReplicatedCompositesFeaturesEXT,
              shaderReplicatedComposites)
#endif

#undef WEFT_FEATURES
#undef WEFT_STRUCTURE_TYPE

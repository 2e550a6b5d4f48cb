#pragma once

#include <vulkan/vulkan_core.h>

namespace weft::vulkan {

struct Features {
  VkPhysicalDeviceFeatures2 v10;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
  VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness;
  VkPhysicalDeviceRobustness2FeaturesEXT robustness2;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_control_flow;
  VkPhysicalDeviceTexelBufferAlignmentFeaturesEXT texel_alignment;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_layout;
};

/// Refuses a feature that Weft lacks.
Features enabled_features(const VkDeviceCreateInfo& info);

}  // namespace weft::vulkan

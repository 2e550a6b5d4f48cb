#pragma once

#include <vulkan/vulkan.h>

#include "kernel.h"

/// The first device that the loader finds, with a kernel's resources bound. It frees nothing: its process ends with it.
class Device {
 public:
  Device(const Kernel& kernel, bool robust);

  VkPipeline compile(std::span<const std::byte> spirv) const;
  VkCommandBuffer record(VkPipeline pipeline, const std::array<std::uint32_t, 3>& groups) const;
  void run(VkCommandBuffer commands) const;
  void refill_buffers() const;

  std::vector<void*> mapped;

 private:
  void open(bool robust);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) const;
  VkBuffer make_buffer(std::size_t bytes, void*& contents) const;
  VkDescriptorImageInfo make_texture(const TexturePlan& plan, std::uint32_t seed) const;
  VkCommandBuffer begin_commands() const;
  void bind_resources();

  const Kernel& kernel_;
  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandPool pool_{};
  VkPipelineLayout layout_{};
  VkDescriptorSet set_{};
};

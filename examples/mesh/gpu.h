// The parts of a Vulkan program that are the same in all of them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <span>
#include <vector>

/// Throws unless it is VK_SUCCESS.
void check(VkResult result);

struct Buffer {
  VkBuffer handle;
  std::span<std::byte> bytes;
};

struct Image {
  VkImage handle;
  VkImageView view;
  VkImageAspectFlags aspect;
};

/// The first device. It destroys all that it has made when it ends.
class Gpu {
 public:
  Gpu();
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle));
    cleanups_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkPipeline pipeline(const VkGraphicsPipelineCreateInfo& info);
  Buffer buffer(VkBufferUsageFlags usage, std::span<const std::byte> contents);
  Image image(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage,
              VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT);
  /// Records, submits and waits.
  void run(const std::function<void(VkCommandBuffer)>& record);

  VkDevice device{};

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);

  VkInstance instance_{};
  VkPhysicalDevice physical_{};
  std::vector<std::function<void()>> cleanups_;
};

/// Also orders all earlier commands before all later ones.
void change_layout(VkCommandBuffer commands, const Image& image, VkImageLayout from, VkImageLayout to);

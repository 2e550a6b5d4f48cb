// A swapchain, and frames whose every pixel is known.
#pragma once

#include "../vulkan/gpu.h"

namespace weft::test {

/// Opaque, and different at each place and in each frame.
std::vector<u32> test_card(VkExtent2D extent, u32 frame);

class Chain {
 public:
  using Adjust = std::function<void(VkSwapchainCreateInfoKHR&)>;

  Chain(Client& client, VkSurfaceKHR surface, VkExtent2D extent, const Adjust& adjust = {});
  ~Chain();
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  VkResult acquire(u32& index, u64 timeout = UINT64_MAX);
  /// Starts to copy the frame's test card to an image, and leaves that ready to present.
  void paint(VkImage image, u32 frame, VkSemaphore wait = VK_NULL_HANDLE, VkSemaphore signal = VK_NULL_HANDLE);
  /// Acquires, paints and presents, ordered by semaphores alone. Gives the acquire's error, or the present's result.
  VkResult show(u32 frame);

  VkSwapchainKHR handle{};
  std::vector<VkImage> images;

 private:
  Client& client_;
  VkExtent2D extent_;
};

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);

/// A fixture with a device and a surface, which the test makes.
class Presenting : public Driver {
 protected:
  using Driver::Driver;
  ~Presenting() override { vkDestroySurfaceKHR(gpu().instance, surface, nullptr); }

  VkSurfaceCapabilitiesKHR capabilities() const;

  VkSurfaceKHR surface{};
};

}  // namespace weft::test

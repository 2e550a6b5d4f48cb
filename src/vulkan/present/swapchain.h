// A swapchain's images lie in memory that the window system maps, so the driver copies nothing to present them.
//
// vkQueuePresentKHR helps to finish the frame, and hands it over before it returns. So only the program's own threads
// use its display connection, and no frame is in flight when a window, swapchain or device is destroyed.
#pragma once

#include <deque>
#include <string>

#include "vulkan/images/image.h"
#include "vulkan/present/surface.h"

namespace weft::vulkan {

struct SwapchainImage {
  explicit SwapchainImage(const VkImageCreateInfo& info);

  Image image;
  SharedMemory memory;
};

struct SwapchainKHR {
  SwapchainKHR(Device& device, const VkSwapchainCreateInfoKHR& info);

  VkResult acquire(u64 timeout, u32& index);
  VkResult present(u32 index);

  std::deque<SwapchainImage> images;

 private:
  Device& device_;
  const std::string frames_folder_{runtime::setting("WEFT_FRAMES").value_or("")};
  const bool is_opaque_;
  std::unique_ptr<Presenter> presenter_;
  std::vector<u32> returned_;     ///< The images that the program does not hold, the longest ago first.
  VkResult status_ = VK_SUCCESS;  ///< Of the last present. An error is for good.
};

/// Makes the image an alias of a swapchain's, if that is what the info asks for.
bool bind_to_swapchain(const VkBindImageMemoryInfo& info);

}  // namespace weft::vulkan

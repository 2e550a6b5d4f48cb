#include "chain.h"

namespace weft::test {

std::vector<u32> test_card(VkExtent2D extent, u32 frame) {
  std::vector<u32> pixels(size_t{extent.width} * extent.height);
  for (u32 i = 0; i < pixels.size(); ++i) pixels[i] = 0xff000000 | (i * 40503 + frame * 0x010305);
  return pixels;
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier change{.sType = STYPE(IMAGE_MEMORY_BARRIER),
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &change);
}

Chain::Chain(Client& client, VkSurfaceKHR surface, VkExtent2D extent, const Adjust& adjust)
    : client_(client), extent_(extent) {
  VkSwapchainCreateInfoKHR info{.sType = STYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                .surface = surface,
                                .minImageCount = 3,
                                .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                .imageExtent = extent,
                                .imageArrayLayers = 1,
                                .imageUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                .presentMode = VK_PRESENT_MODE_FIFO_KHR};
  if (adjust) adjust(info);
  if (const VkResult result = vkCreateSwapchainKHR(client.device, &info, nullptr, &handle); result != VK_SUCCESS)
    throw std::runtime_error("vkCreateSwapchainKHR gave " + std::to_string(result));
  u32 count = 0;
  EXPECT_VK(vkGetSwapchainImagesKHR(client.device, handle, &count, nullptr));
  images.resize(count);
  EXPECT_VK(vkGetSwapchainImagesKHR(client.device, handle, &count, images.data()));
}

Chain::~Chain() {
  EXPECT_VK(vkDeviceWaitIdle(client_.device));
  vkDestroySwapchainKHR(client_.device, handle, nullptr);
}

VkResult Chain::acquire(u32& index, u64 timeout) {
  VkFence fence = client_.fence();
  const VkResult result = vkAcquireNextImageKHR(client_.device, handle, timeout, VK_NULL_HANDLE, fence, &index);
  EXPECT_EQ(vkGetFenceStatus(client_.device, fence), result == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY);
  return result;
}

void Chain::paint(VkImage image, u32 frame, VkSemaphore wait, VkSemaphore signal) {
  VkCommandBuffer commands = client_.record([&](VkCommandBuffer buffer) {
    const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {extent_.width, extent_.height, 1}};
    constexpr VkImageLayout kCopying = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    change_layout(buffer, image, VK_IMAGE_LAYOUT_UNDEFINED, kCopying);
    vkCmdCopyBufferToImage(buffer, client_.buffer(test_card(extent_, frame)).handle, image, kCopying, 1, &whole);
    change_layout(buffer, image, kCopying, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  });
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo info{STYPE(SUBMIT_INFO), nullptr,          wait ? 1U : 0U, &wait, &stage, 1,
                          &commands,          signal ? 1U : 0U, &signal};
  EXPECT_VK(vkQueueSubmit(client_.queue, 1, &info, VK_NULL_HANDLE));
}

VkResult Chain::show(u32 frame) {
  const auto semaphore = [&] {
    return client_.make(vkCreateSemaphore, vkDestroySemaphore, {STYPE(SEMAPHORE_CREATE_INFO)});
  };
  VkSemaphore acquired = semaphore(), painted = semaphore();
  u32 index = 0;
  const VkResult result = vkAcquireNextImageKHR(client_.device, handle, UINT64_MAX, acquired, VK_NULL_HANDLE, &index);
  if (result < 0) return result;
  paint(images.at(index), frame, acquired, painted);
  VkResult own = VK_ERROR_UNKNOWN;
  const VkPresentInfoKHR info{STYPE(PRESENT_INFO_KHR), nullptr, 1, &painted, 1, &handle, &index, &own};
  const VkResult overall = vkQueuePresentKHR(client_.queue, &info);
  EXPECT_EQ(own, overall);
  return overall;
}

VkSurfaceCapabilitiesKHR Presenting::capabilities() const {
  const VkPhysicalDeviceSurfaceInfo2KHR info{STYPE(PHYSICAL_DEVICE_SURFACE_INFO_2_KHR), nullptr, surface};
  VkSurfaceCapabilities2KHR found{STYPE(SURFACE_CAPABILITIES_2_KHR)};
  EXPECT_VK(vkGetPhysicalDeviceSurfaceCapabilities2KHR(physical, &info, &found));
  return found.surfaceCapabilities;
}

}  // namespace weft::test

#include "vulkan/present/swapchain.h"

#include <algorithm>

#include "vulkan/debug/tracking.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/present/saved_frames.h"
#include "vulkan/queue/sync.h"

namespace weft::vulkan {
namespace {

VkImageCreateInfo swapchain_image_info(const VkSwapchainCreateInfoKHR& info) {
  constexpr VkImageCreateFlags kMutable = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = info.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR ? kMutable : 0,
          .imageType = VK_IMAGE_TYPE_2D,
          .format = info.imageFormat,
          .extent = {info.imageExtent.width, info.imageExtent.height, 1},
          .mipLevels = 1,
          .arrayLayers = info.imageArrayLayers,
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .tiling = VK_IMAGE_TILING_LINEAR,
          .usage = info.imageUsage};
}

Presenter::Deadline deadline_after(u64 nanoseconds) {
  constexpr u64 kForever = u64{1} << 62;
  return std::chrono::steady_clock::now() + std::chrono::nanoseconds(std::min(nanoseconds, kForever));
}

/// Returns once the queue has finished all that it has, and has consumed these semaphores.
void finish_frame(Queue& queue, std::span<const VkSemaphore> semaphores) {
  std::vector<Batch> batches(1);
  for (VkSemaphore semaphore : semaphores) batches[0].waits.push_back(from(semaphore)->wait_point(0));
  queue.scheduler->submit(queue, std::move(batches));
  queue.scheduler->wait([&] { return queue.unfinished == 0; });
}

}  // namespace

SwapchainImage::SwapchainImage(const VkImageCreateInfo& info) : image(info), memory(image.memory_bytes()) {
  image.first.check_limits();
  image.bind(memory.data());
}

SwapchainKHR::SwapchainKHR(Device& device, const VkSwapchainCreateInfoKHR& info)
    : device_(device), is_opaque_(info.compositeAlpha != VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR) {
  const NativeWindow& window = window_of(info.surface);
  const std::vector<VkFormat> formats = window.formats();
  if (std::find(formats.begin(), formats.end(), info.imageFormat) == formats.end())
    fail(VK_ERROR_INITIALIZATION_FAILED, "the surface cannot show VkFormat {}", static_cast<u32>(info.imageFormat));
  std::vector<SharedPixels> pixels;
  for (u32 i = 0; i < std::max(info.minImageCount, kLeastSwapchainImages); ++i) {
    const SwapchainImage& made = images.emplace_back(swapchain_image_info(info));
    pixels.push_back({&made.memory, static_cast<u32>(made.image.surface(VK_IMAGE_ASPECT_COLOR_BIT).row_pitch)});
    returned_.push_back(i);
  }
  presenter_ = window.open(info, pixels);
  if (check::WrittenMemory* written = device.debugging.written())
    for (const SwapchainImage& each : images) written->track({each.memory.data(), each.image.memory_bytes()});
}

VkResult SwapchainKHR::acquire(u64 timeout, u32& index) {
  if (status_ < 0) return status_;
  const std::optional<u32> free =
      returned_.empty() ? std::nullopt : presenter_->reclaim(returned_, deadline_after(timeout));
  if (!free) return timeout == 0 ? VK_NOT_READY : VK_TIMEOUT;
  std::erase(returned_, index = *free);
  return status_;
}

VkResult SwapchainKHR::present(u32 index) {
  returned_.push_back(index);
  try {
    check_presented(device_, images.at(index).image.surface(VK_IMAGE_ASPECT_COLOR_BIT));
    device_.debugging.end_frame();
    if (!frames_folder_.empty())
      save_frame(frames_folder_, images.at(index).image.surface(VK_IMAGE_ASPECT_COLOR_BIT), is_opaque_);
    if (status_ >= 0) status_ = presenter_->show(index);
  } catch (...) {
    status_ = report_failure("vkQueuePresentKHR");
  }
  return status_;
}

bool bind_to_swapchain(const VkBindImageMemoryInfo& info) {
  const auto* alias = find_in_chain<VkBindImageMemorySwapchainInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
  if (!alias || !alias->swapchain) return false;
  *from(info.image) = from(alias->swapchain)->images.at(alias->imageIndex).image;
  return true;
}

VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                            const VkAllocationCallbacks* callbacks, VkSwapchainKHR* out) {
  return create<SwapchainKHR>(device, callbacks, out, *from(device), *info);
}

void DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain, const VkAllocationCallbacks* callbacks) {
  if (!swapchain) return;
  for (SwapchainImage& each : from(swapchain)->images) {
    from(device)->private_data.forget(&each.image);
    if (check::WrittenMemory* written = from(device)->debugging.written()) written->release(each.memory.data());
  }
  destroy(device, swapchain, callbacks);
}

VkResult GetSwapchainImagesKHR(VkDevice, VkSwapchainKHR swapchain, u32* count, VkImage* images) {
  auto& all = from(swapchain)->images;
  return list(all.size(), count, images, [&](VkImage& out, u32 i) { out = handle_of(&all[i].image); });
}

VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, u64 timeout, VkSemaphore semaphore,
                             VkFence fence, u32* index) {
  const VkResult result = from(swapchain)->acquire(timeout, *index);
  if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR) return result;
  if (semaphore) from(device)->scheduler.signal(from(semaphore)->signal_point(0));
  if (fence) from(device)->scheduler.signal({from(fence), 1});
  return result;
}

VkResult AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR* info, u32* index) {
  return AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  finish_frame(*from(queue), {info->pWaitSemaphores, info->waitSemaphoreCount});
  VkResult worst = VK_SUCCESS;
  for (u32 i = 0; i < info->swapchainCount; ++i) {
    const VkResult result = from(info->pSwapchains[i])->present(info->pImageIndices[i]);
    if (info->pResults) info->pResults[i] = result;
    if (worst >= 0 && result != VK_SUCCESS) worst = result;
  }
  return worst;
}

}  // namespace weft::vulkan

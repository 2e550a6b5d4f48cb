// What does not depend on the window system.
#include <set>

#include "chain.h"
#include "glsl/files.h"
#include "image/png/png.h"
#include "support/environment.h"
#include "support/temporary_folder.h"

namespace weft::test {
namespace {

class Headless : public Presenting {
 protected:
  static constexpr VkExtent2D kExtent{37, 21};

  explicit Headless(const GpuOptions& options = {}) : Presenting(options) {
    const VkHeadlessSurfaceCreateInfoEXT info{STYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
    EXPECT_VK(vkCreateHeadlessSurfaceEXT(gpu().instance, &info, nullptr, &surface));
  }

  std::vector<u32> read(VkImage image) {
    const GpuBuffer pixels = zeros(size_t{kExtent.width} * kExtent.height);
    run([&](VkCommandBuffer commands) {
      const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {kExtent.width, kExtent.height, 1}};
      change_layout(commands, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_GENERAL);
      vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1, &whole);
    });
    return pixels.read();
  }
};

/// The validation layer does not follow layouts between an image and its alias.
class UnvalidatedHeadless : public Headless {
 protected:
  UnvalidatedHeadless() : Headless({.validates = false}) {}
};

TEST_F(Headless, TakesItsSizeFromTheSwapchain) {
  VkBool32 is_supported = VK_FALSE;
  EXPECT_VK(vkGetPhysicalDeviceSurfaceSupportKHR(physical, 0, surface, &is_supported));
  EXPECT_TRUE(is_supported);
  EXPECT_EQ(capabilities().currentExtent.width, UINT32_MAX);
  EXPECT_GE(capabilities().maxImageExtent.height, 8192U);
}

TEST_F(Headless, PresentsInEveryModeAndFormat) {
  VkPresentModeKHR modes[8];
  VkSurfaceFormatKHR formats[8];
  u32 mode_count = 8, format_count = 8;
  EXPECT_VK(vkGetPhysicalDeviceSurfacePresentModesKHR(physical, surface, &mode_count, modes));
  EXPECT_VK(vkGetPhysicalDeviceSurfaceFormatsKHR(physical, surface, &format_count, formats));
  ASSERT_EQ(mode_count, 4U);
  ASSERT_EQ(format_count, 4U);
  for (u32 i = 0; i < 4; ++i) {
    Chain chain(*this, surface, kExtent, [&](VkSwapchainCreateInfoKHR& info) {
      info.presentMode = modes[i];
      info.imageFormat = formats[i].format;
    });
    for (u32 frame = 0; frame < 3; ++frame) EXPECT_VK(chain.show(frame));
    u32 index = 0;
    EXPECT_VK(chain.acquire(index));
    EXPECT_EQ(read(chain.images[index]), test_card(kExtent, 0)) << "the image that was presented longest ago";
  }
}

TEST_F(Headless, GivesEachImageOnce) {
  Chain chain(*this, surface, kExtent);
  std::set<u32> held;
  u32 index = 0;
  while (held.size() <= chain.images.size() && chain.acquire(index, 0) == VK_SUCCESS)
    ASSERT_TRUE(held.insert(index).second);
  EXPECT_EQ(held.size(), chain.images.size());
  EXPECT_EQ(chain.acquire(index, 0), VK_NOT_READY);
  EXPECT_EQ(chain.acquire(index, 1000), VK_TIMEOUT);
}

TEST_F(Headless, ViewsAnImageInAnotherFormat) {
  const VkFormat formats[] = {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R32_UINT};
  const VkImageFormatListCreateInfo list{STYPE(IMAGE_FORMAT_LIST_CREATE_INFO), nullptr, 2, formats};
  Chain chain(*this, surface, kExtent, [&](VkSwapchainCreateInfoKHR& info) {
    info.pNext = &list;
    info.flags = VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR;
    info.imageFormat = formats[0];
    info.imageUsage |= VK_IMAGE_USAGE_SAMPLED_BIT;
  });
  u32 index = 0;
  EXPECT_VK(chain.acquire(index));
  chain.paint(chain.images[index], 5);

  const VkImageViewCreateInfo view_info{
      STYPE(IMAGE_VIEW_CREATE_INFO), nullptr,    0,  chain.images[index],
      VK_IMAGE_VIEW_TYPE_2D,         formats[1], {}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  VkImageView view{};
  EXPECT_VK(vkCreateImageView(device, &view_info, nullptr, &view));
  VkDescriptorSetLayout bindings =
      set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1}});
  Program program{.layout = pipeline_layout({bindings}), .set = set(bindings)};
  program.pipeline = pipeline(R"(
    #extension GL_EXT_samplerless_texture_functions : require
    layout(binding = 0) buffer Out { uint word; };
    layout(binding = 1) uniform utexture2D image;
    void main() { word = texelFetch(image, ivec2(5, 2), 0).r; })",
                              program.layout);
  const GpuBuffer out = zeros(1);
  write(program.set, 0, {out.whole()});
  const VkDescriptorImageInfo image{VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_GENERAL};
  const VkWriteDescriptorSet update{STYPE(WRITE_DESCRIPTOR_SET),      nullptr, program.set, 1, 0, 1,
                                    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, &image};
  vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
  run([&](VkCommandBuffer commands) {
    change_layout(commands, chain.images[index], VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_GENERAL);
    program.dispatch(commands);
  });
  EXPECT_EQ(out.words[0], test_card(kExtent, 5)[2 * kExtent.width + 5]);
  vkDestroyImageView(device, view, nullptr);
}

TEST_F(UnvalidatedHeadless, BindsAnImageToASwapchainsMemory) {
  Chain chain(*this, surface, kExtent);
  u32 index = 0;
  EXPECT_VK(chain.acquire(index));
  EXPECT_VK(chain.acquire(index));
  const VkImageSwapchainCreateInfoKHR like{STYPE(IMAGE_SWAPCHAIN_CREATE_INFO_KHR), nullptr, chain.handle};
  VkImage alias = make(vkCreateImage, vkDestroyImage,
                       {STYPE(IMAGE_CREATE_INFO),
                        &like,
                        0,
                        VK_IMAGE_TYPE_2D,
                        VK_FORMAT_B8G8R8A8_UNORM,
                        {kExtent.width, kExtent.height, 1},
                        1,
                        1,
                        VK_SAMPLE_COUNT_1_BIT,
                        VK_IMAGE_TILING_OPTIMAL,
                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  const VkBindImageMemorySwapchainInfoKHR which{STYPE(BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR), nullptr, chain.handle,
                                                index};
  const VkBindImageMemoryInfo bind{STYPE(BIND_IMAGE_MEMORY_INFO), &which, alias};
  EXPECT_VK(vkBindImageMemory2(device, 1, &bind));
  chain.paint(alias, 9);
  EXPECT_EQ(read(chain.images[index]), test_card(kExtent, 9));
}

TEST_F(Headless, SavesEachFrameWhenAsked) {
  const TemporaryFolder folder;
  const ScopedSetting frames("WEFT_FRAMES", folder.path() + "/new");
  Chain chain(*this, surface, kExtent);
  EXPECT_VK(chain.show(3));
  EXPECT_VK(chain.show(4));
  const std::string path = folder.path() + "/new/test_present-00002.png";
  const image::HostImage saved =
      image::decode_png(glsl::read_file(path), path).converted(*image::find_format("b8g8r8a8_unorm"));
  const auto* pixels = reinterpret_cast<const u32*>(saved.data);
  EXPECT_EQ(std::vector(pixels, pixels + saved.bytes() / 4), test_card(kExtent, 4));

  const ScopedSetting blocked("WEFT_FRAMES", path);
  EXPECT_EQ(Chain(*this, surface, kExtent, [&](auto& info) { info.oldSwapchain = chain.handle; }).show(0),
            VK_ERROR_UNKNOWN);
}

struct CheckSetting {
  const ScopedSetting check{"WEFT_CHECK", "1"};
};
class CheckedHeadless : CheckSetting, public Headless {};

TEST_F(CheckedHeadless, ReportsAFrameThatNothingPainted) {
  Chain chain(*this, surface, kExtent);
  testing::internal::CaptureStderr();
  EXPECT_VK(chain.show(0));
  u32 index = 0;
  EXPECT_VK(chain.acquire(index));
  run([&](VkCommandBuffer commands) {
    change_layout(commands, chain.images[index], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  });
  const VkPresentInfoKHR info{STYPE(PRESENT_INFO_KHR), nullptr, 0, nullptr, 1, &chain.handle, &index};
  EXPECT_VK(vkQueuePresentKHR(queue, &info));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "weft: unwritten: pixel (0, 0) of a swapchain's image has not been written since its layout was UNDEFINED, "
            "and is presented (777 times)\n  in frame 2\n");
}

TEST_F(Headless, IsAGroupOfOneDevice) {
  VkDeviceGroupPresentCapabilitiesKHR group{STYPE(DEVICE_GROUP_PRESENT_CAPABILITIES_KHR)};
  EXPECT_VK(vkGetDeviceGroupPresentCapabilitiesKHR(device, &group));
  EXPECT_EQ(group.presentMask[0], 1U);
  VkDeviceGroupPresentModeFlagsKHR modes = 0;
  EXPECT_VK(vkGetDeviceGroupSurfacePresentModesKHR(device, surface, &modes));
  EXPECT_EQ(modes, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR);
  u32 count = 0;
  EXPECT_VK(vkGetPhysicalDevicePresentRectanglesKHR(physical, surface, &count, nullptr));
  EXPECT_EQ(count, 1U);

  const Chain chain(*this, surface, kExtent);
  const VkAcquireNextImageInfoKHR info{STYPE(ACQUIRE_NEXT_IMAGE_INFO_KHR), nullptr, chain.handle, 0, {}, fence(), 1};
  u32 index = 0;
  EXPECT_VK(vkAcquireNextImage2KHR(device, &info, &index));
  EXPECT_VK(vkGetFenceStatus(device, info.fence));
}

}  // namespace
}  // namespace weft::test

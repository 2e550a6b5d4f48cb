// VK_KHR_maintenance5. The validation layer may be too old to know it.
#include "canvas.h"
#include "support/run.h"
#include "vulkan/newer_names.h"

namespace weft::test {
namespace {

VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5{STYPE(PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR)};

class Maintenance5 : public Canvas {
 protected:
  Maintenance5() : Canvas({.is_robust = true, .validates = false, .more_features = &maintenance5}) {}
};

TEST_F(Maintenance5, IndicesPastTheBoundRangeAreZeros) {
  EXPECT_EQ(drawn_by({},
                     [&](VkCommandBuffer commands) {
                       const GpuBuffer indices = buffer({9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
                       bind_corners(commands, rect(0, 0, 1, 4, 1) + rect(1, 0, 4, 4, 2));
                       DEVICE_FUNCTION(device, vkCmdBindIndexBuffer2KHR)
                       (commands, indices.handle, 4, 6 * 4, VK_INDEX_TYPE_UINT32);
                       vkCmdDrawIndexed(commands, 12, 1, 0, 0, 0);
                     }),
            rows_of("1000"));
}

TEST_F(Maintenance5, APointWithNoSizeIsOnePixel) {
  Pen pen{.vertex =
              "layout(location = 0) out float digit; void main() { gl_Position = place(vec2(2.5, 1.5)); digit = 3; }"};
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  EXPECT_EQ(drawn(pen, Corners(1)), "0000 0030 0000 0000");
}

TEST_F(Maintenance5, APipelineMayHoldItsCodeAndItsWiderFlags) {
  const GpuBuffer out = zeros(1);
  const std::vector<u32> words = compile_glsl("layout(binding = 0) buffer B { uint n; }; void main() { n = 5; }");
  const VkShaderModuleCreateInfo code{STYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, words.size() * 4, words.data()};
  const VkPipelineCreateFlags2CreateInfoKHR no_flags{STYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR)};
  const Program five = program(words, {out.whole()}, [&](VkComputePipelineCreateInfo& info) {
    info.stage.module = VK_NULL_HANDLE;
    info.stage.pNext = &code;
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    info.pNext = &no_flags;
  });
  run([&](VkCommandBuffer commands) { five.dispatch(commands); });
  EXPECT_EQ(out.words[0], 5U);
}

TEST_F(Maintenance5, ALayoutIsKnownBeforeItsImageIsMade) {
  const VkImageCreateInfo info{STYPE(IMAGE_CREATE_INFO),
                               nullptr,
                               0,
                               VK_IMAGE_TYPE_2D,
                               kColorFormat,
                               {5, 3, 1},
                               1,
                               1,
                               VK_SAMPLE_COUNT_1_BIT,
                               VK_IMAGE_TILING_LINEAR,
                               VK_IMAGE_USAGE_SAMPLED_BIT};
  const VkImageSubresource2KHR first{STYPE(IMAGE_SUBRESOURCE_2_EXT), nullptr, {VK_IMAGE_ASPECT_COLOR_BIT}};
  const VkDeviceImageSubresourceInfoKHR asked{{}, nullptr, &info, &first};
  VkSubresourceLayout2KHR layout{STYPE(SUBRESOURCE_LAYOUT_2_EXT)};
  DEVICE_FUNCTION(device, vkGetDeviceImageSubresourceLayoutKHR)(device, &asked, &layout);
  EXPECT_EQ(layout.subresourceLayout.rowPitch, 20U);
  EXPECT_EQ(layout.subresourceLayout.size, 60U);
}

TEST(Loader, Maintenance5HidesTheFunctionsOfLaterVersions) {
  const Gpu gpu({.validates = false, .more_features = &maintenance5, .api_version = VK_API_VERSION_1_2});
  EXPECT_TRUE(vkGetDeviceProcAddr(gpu.device, "vkCmdBeginRenderPass2"));
  EXPECT_TRUE(vkGetDeviceProcAddr(gpu.device, "vkCmdBeginRenderingKHR"));
  EXPECT_FALSE(vkGetDeviceProcAddr(gpu.device, "vkCmdBeginRendering"));
}

}  // namespace
}  // namespace weft::test

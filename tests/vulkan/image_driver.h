// A fixture that makes images, fills them and reads them with a compute shader.
#pragma once

#include <bit>
#include <numeric>

#include "canvas.h"

namespace weft::test {

using Words = std::vector<u32>;

inline constexpr VkImageAspectFlags kColor = VK_IMAGE_ASPECT_COLOR_BIT;
inline constexpr VkImageSubresourceRange kWholeImage{kColor, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
inline constexpr VkImageSubresourceLayers kFirstLayer{kColor, 0, 0, 1};

inline Words counting(u32 count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

inline Words bits_of(const std::vector<float>& floats) {
  Words words;
  for (const float value : floats) words.push_back(std::bit_cast<u32>(value));
  return words;
}

struct Resource {
  VkDescriptorType type;
  VkImageView view{};
  VkSampler sampler{};
  VkBufferView texels{};
  bool is_immutable = false;
};

class ImageDriver : public Driver {
 protected:
  using Driver::Driver;

  /// Zero fields of `info` take the usual values. It is left in the general layout.
  VkImage image(VkImageCreateInfo info, VkImageAspectFlags aspect = kColor) {
    info.sType = STYPE(IMAGE_CREATE_INFO);
    info.imageType = info.extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
    info.mipLevels = std::max(info.mipLevels, 1U);
    info.arrayLayers = std::max(info.arrayLayers, 1U);
    info.samples = std::max(info.samples, VK_SAMPLE_COUNT_1_BIT);
    info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    VkImage made = make(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, made, &needs);
    image_memory_ = memory(needs.size);
    EXPECT_VK(vkBindImageMemory(device, made, image_memory_, 0));
    VkImageMemoryBarrier change{
        .sType = STYPE(IMAGE_MEMORY_BARRIER), .newLayout = kGeneral, .image = made, .subresourceRange = kWholeImage};
    change.subresourceRange.aspectMask = aspect;
    run([&](VkCommandBuffer commands) {
      constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
      vkCmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &change);
    });
    return made;
  }

  VkImageView view(VkImage of, VkFormat format, VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D,
                   const VkImageSubresourceRange& range = kWholeImage, const VkComponentMapping& swizzle = {}) {
    return make(vkCreateImageView, vkDestroyImageView,
                {STYPE(IMAGE_VIEW_CREATE_INFO), nullptr, 0, of, type, format, swizzle, range});
  }

  VkSampler sampler(VkSamplerCreateInfo info) {
    info.sType = STYPE(SAMPLER_CREATE_INFO);
    return make(vkCreateSampler, vkDestroySampler, info);
  }

  void upload(VkImage to, const Words& words, const VkBufferImageCopy& region) {
    const GpuBuffer staging = buffer(words);
    run([&](VkCommandBuffer commands) { vkCmdCopyBufferToImage(commands, staging.handle, to, kGeneral, 1, &region); });
  }

  Words download(VkImage from, u32 count, const VkExtent3D& extent,
                 const VkImageSubresourceLayers& part = kFirstLayer) {
    const GpuBuffer staging = zeros(count);
    const VkBufferImageCopy region{.imageSubresource = part, .imageExtent = extent};
    run([&](VkCommandBuffer commands) {
      vkCmdCopyImageToBuffer(commands, from, kGeneral, staging.handle, 1, &region);
    });
    return staging.read();
  }

  /// Runs one invocation, with `count` words at binding 0 and the resources after it. Returns the words.
  Words shade(std::string_view glsl, u32 count, const std::vector<Resource>& resources) {
    std::vector<VkDescriptorSetLayoutBinding> bindings{{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    for (const Resource& resource : resources)
      bindings.push_back({static_cast<u32>(bindings.size()), resource.type, 1, 0,
                          resource.is_immutable ? &resource.sampler : nullptr});
    VkDescriptorSetLayout layout = set_layout(bindings);
    Program program{.layout = pipeline_layout({layout}), .set = set(layout)};
    program.pipeline = pipeline(glsl, program.layout);
    const GpuBuffer out = zeros(count);
    write(program.set, 0, {out.whole()});
    for (u32 i = 0; i < resources.size(); ++i) {
      const Resource& resource = resources[i];
      const VkDescriptorImageInfo info{resource.is_immutable ? VK_NULL_HANDLE : resource.sampler, resource.view,
                                       kGeneral};
      const VkWriteDescriptorSet update{STYPE(WRITE_DESCRIPTOR_SET),
                                        nullptr,
                                        program.set,
                                        i + 1,
                                        0,
                                        1,
                                        resource.type,
                                        &info,
                                        nullptr,
                                        &resource.texels};
      vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
    }
    run([&](VkCommandBuffer commands) { program.dispatch(commands); });
    return out.read();
  }

  VkDeviceMemory image_memory_{};
};

}  // namespace weft::test

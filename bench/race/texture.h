// Textures for a kernel to sample.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <istream>
#include <vector>

/// One binding: an array of `count` textures, each with noise of its own.
struct TexturePlan {
  /// Takes what follows the word `texture`.
  bool read(std::istream& words);

  std::uint32_t layers() const { return view == VK_IMAGE_VIEW_TYPE_CUBE ? 6 : 1; }
  VkImageAspectFlags aspect() const {
    return sampler.compareEnable ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  }
  VkImageCreateInfo image() const;
  /// Where each level lies in the bytes that fill() writes.
  std::vector<VkBufferImageCopy> copies() const;
  std::size_t bytes() const { return level_start(levels); }
  void fill(void* memory, std::uint32_t seed) const;

  VkFormat format{};
  std::uint32_t texel_bytes = 0;
  VkImageViewType view = VK_IMAGE_VIEW_TYPE_2D;
  std::uint32_t side = 0, levels = 1, count = 1;
  VkSamplerCreateInfo sampler{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                              .magFilter = VK_FILTER_LINEAR,
                              .minFilter = VK_FILTER_LINEAR,
                              .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                              .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
                              .maxLod = VK_LOD_CLAMP_NONE};

 private:
  VkExtent3D extent(std::uint32_t level) const;
  std::size_t level_start(std::uint32_t level) const;
};

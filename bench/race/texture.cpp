#include "texture.h"

#include <bit>
#include <map>
#include <random>
#include <span>
#include <string>

bool TexturePlan::read(std::istream& words) {
  const std::map<std::string, std::pair<VkFormat, std::uint32_t>> formats{
      {"r8", {VK_FORMAT_R8_UNORM, 1}},
      {"rgba8", {VK_FORMAT_R8G8B8A8_UNORM, 4}},
      {"srgb", {VK_FORMAT_R8G8B8A8_SRGB, 4}},
      {"rgba16f", {VK_FORMAT_R16G16B16A16_SFLOAT, 8}},
      {"depth", {VK_FORMAT_D32_SFLOAT, 4}}};
  std::string name;
  if (!(words >> name >> side) || !formats.contains(name)) return false;
  std::tie(format, texel_bytes) = formats.at(name);
  sampler.compareEnable = name == "depth";
  for (std::string word; words >> word;) {
    if (word == "cube" || word == "volume") {
      view = word == "cube" ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_3D;
    } else if (word == "clamp") {
      sampler.addressModeU = sampler.addressModeV = sampler.addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    } else if (word == "mipmap") {
      levels = std::bit_width(side);
    } else if (word == "anisotropy") {
      sampler.anisotropyEnable = !(words >> sampler.maxAnisotropy).fail();
    } else if (word != "count" || !(words >> count)) {
      return false;
    }
  }
  return true;
}

VkExtent3D TexturePlan::extent(std::uint32_t level) const {
  return {side >> level, side >> level, view == VK_IMAGE_VIEW_TYPE_3D ? side >> level : 1};
}

std::size_t TexturePlan::level_start(std::uint32_t level) const {
  std::size_t start = 0;
  for (std::uint32_t before = 0; before < level; ++before) {
    const VkExtent3D size = extent(before);
    start += (std::size_t{size.width} * size.height * size.depth * layers() * texel_bytes + 7) / 8 * 8;
  }
  return start;
}

VkImageCreateInfo TexturePlan::image() const {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = view == VK_IMAGE_VIEW_TYPE_CUBE ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
          .imageType = view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
          .format = format,
          .extent = extent(0),
          .mipLevels = levels,
          .arrayLayers = layers(),
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
}

std::vector<VkBufferImageCopy> TexturePlan::copies() const {
  std::vector<VkBufferImageCopy> regions(levels);
  for (std::uint32_t level = 0; level < levels; ++level)
    regions[level] = {level_start(level), 0, 0, {aspect(), level, 0, layers()}, {}, extent(level)};
  return regions;
}

void TexturePlan::fill(void* memory, std::uint32_t seed) const {
  std::mt19937 random(seed);
  for (std::uint32_t& word : std::span(static_cast<std::uint32_t*>(memory), bytes() / 4)) {
    word = random();
    // Floats of either size are from a quarter to 1.
    if (format == VK_FORMAT_R16G16B16A16_SFLOAT) word = (word & 0x07ff07ff) + 0x34003400;
    if (format == VK_FORMAT_D32_SFLOAT) word = (word >> 8) + 0x3e800000;
  }
}

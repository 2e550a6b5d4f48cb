#include "image_driver.h"

namespace weft::test {
namespace {

class RobustImageDriver : public ImageDriver {
 protected:
  RobustImageDriver() : ImageDriver({.is_robust = true}) {}
};

TEST_F(ImageDriver, HasTheFormatsThatTheSpecificationRequires) {
  const auto features = [&](VkFormat format) {
    VkFormatProperties3 wide{STYPE(FORMAT_PROPERTIES_3)};
    VkFormatProperties2 properties{STYPE(FORMAT_PROPERTIES_2), &wide};
    vkGetPhysicalDeviceFormatProperties2(physical, format, &properties);
    return wide.optimalTilingFeatures;
  };
  for (const VkFormat format : {VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R16G16_SFLOAT,
                                VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_D16_UNORM})
    EXPECT_NE(features(format) & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT, 0U) << format;
  EXPECT_NE(features(VK_FORMAT_B10G11R11_UFLOAT_PACK32) & VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT, 0U);
  EXPECT_NE(features(VK_FORMAT_R32_SINT) & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT, 0U);
  EXPECT_EQ(features(VK_FORMAT_R8G8B8A8_UINT) &
                (VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT),
            0U);
  EXPECT_NE(features(VK_FORMAT_BC1_RGB_UNORM_BLOCK) & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT, 0U);

  const auto query = [&](VkFormat format, VkImageUsageFlags usage) {
    VkImageFormatProperties properties;
    return vkGetPhysicalDeviceImageFormatProperties(physical, format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, usage,
                                                    0, &properties);
  };
  EXPECT_VK(query(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_USAGE_STORAGE_BIT));
  EXPECT_EQ(query(VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_USAGE_STORAGE_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
  EXPECT_VK(query(VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
  EXPECT_VK(query(VK_FORMAT_D24_UNORM_S8_UINT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT));
  EXPECT_EQ(query(VK_FORMAT_R8G8B8_UNORM, VK_IMAGE_USAGE_SAMPLED_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
}

TEST_F(ImageDriver, CopiesBoxesBetweenBuffersLayersAndSlices) {
  VkImage layers = image({.format = VK_FORMAT_R32_UINT, .extent = {8, 6, 1}, .mipLevels = 2, .arrayLayers = 3});
  VkImage volume = image({.format = VK_FORMAT_R8G8B8A8_UNORM, .extent = {2, 1, 3}});
  upload(layers, counting(32), {4, 5, 3, {kColor, 1, 1, 2}, {1, 1, 0}, {3, 2, 1}});
  const VkImageCopy region{{kColor, 1, 1, 2}, {2, 2, 0}, kFirstLayer, {0, 0, 1}, {2, 1, 2}};
  const VkClearColorValue red{.float32 = {1, 0, 0, 0.2F}};
  run([&](VkCommandBuffer commands) {
    vkCmdClearColorImage(commands, volume, kGeneral, &red, 1, &kWholeImage);
    barrier(commands);
    vkCmdCopyImage(commands, layers, kGeneral, volume, kGeneral, 1, &region);
  });
  EXPECT_EQ(download(volume, 6, {2, 1, 3}), (Words{0x330000ff, 0x330000ff, 8, 9, 23, 24}));
}

TEST_F(ImageDriver, CopiesALargeImageWhole) {
  constexpr VkExtent3D kExtent{301, 411, 1};
  VkImage large = image({.format = VK_FORMAT_R32_UINT, .extent = kExtent});
  const Words words = counting(kExtent.width * kExtent.height);
  upload(large, words, {.imageSubresource = kFirstLayer, .imageExtent = kExtent});
  EXPECT_TRUE(download(large, words.size(), kExtent) == words);
}

TEST_F(ImageDriver, TellsWhereALinearImagesTexelsAre) {
  VkImage linear = image({.format = VK_FORMAT_R32_UINT,
                          .extent = {6, 4, 1},
                          .mipLevels = 2,
                          .arrayLayers = 2,
                          .tiling = VK_IMAGE_TILING_LINEAR});
  upload(linear, counting(6), {.imageSubresource = {kColor, 1, 1, 1}, .imageExtent = {3, 2, 1}});
  const VkImageSubresource part{kColor, 1, 1};
  VkSubresourceLayout layout;
  vkGetImageSubresourceLayout(device, linear, &part, &layout);
  void* mapped = nullptr;
  EXPECT_VK(vkMapMemory(device, image_memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
  EXPECT_EQ(static_cast<u32*>(mapped)[(layout.offset + layout.rowPitch) / 4 + 1], 5U);
}

TEST_F(ImageDriver, SamplesThroughViewsAndEachKindOfSampler) {
  VkImage texture = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {4, 2, 1}, .mipLevels = 2, .arrayLayers = 2});
  upload(texture, bits_of({2, 6}), {.imageSubresource = {kColor, 1, 1, 1}, .imageExtent = {2, 1, 1}});
  VkImageView swizzled = view(texture, VK_FORMAT_R32_SFLOAT, VK_IMAGE_VIEW_TYPE_2D, {kColor, 1, 1, 1, 1},
                              {VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R, {}, VK_COMPONENT_SWIZZLE_ZERO});
  VkSampler blends = sampler({.magFilter = VK_FILTER_LINEAR});
  VkSampler borders = sampler(
      {.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE});
  VkSampler mirrors = sampler({.addressModeU = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT});
  EXPECT_EQ(shade(R"(
    layout(binding = 0) buffer Out { vec4 blended; float border, mirrored; };
    layout(binding = 1) uniform sampler2D combined;
    layout(binding = 2) uniform sampler2D immutable;
    layout(binding = 3) uniform texture2D separate;
    layout(binding = 4) uniform sampler mirrors;
    void main() {
      blended = texture(combined, vec2(0.375, 0.5));
      border = texture(immutable, vec2(2, 0.5)).g;
      mirrored = texture(sampler2D(separate, mirrors), vec2(1.25, 0.5)).g;
    })",
                  6,
                  {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, swizzled, blends},
                   {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, swizzled, borders, {}, true},
                   {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, swizzled},
                   {VK_DESCRIPTOR_TYPE_SAMPLER, {}, mirrors}}),
            bits_of({1, 3, 0, 0, 1, 6}));
}

TEST_F(ImageDriver, StoresThroughAViewOfAnotherFormat) {
  VkImage target = image({.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                          .format = VK_FORMAT_R32_SFLOAT,
                          .extent = {2, 1, 1},
                          .usage = VK_IMAGE_USAGE_STORAGE_BIT});
  upload(target, bits_of({0, 1.5}), {.imageSubresource = kFirstLayer, .imageExtent = {2, 1, 1}});
  EXPECT_EQ(shade(R"(#version 460
    #extension GL_EXT_shader_atomic_float : require
    layout(binding = 0) buffer Out { float before; };
    layout(binding = 1) writeonly uniform image2D colors;
    layout(binding = 2, r32f) uniform image2D sums;
    void main() {
      imageStore(colors, ivec2(0), vec4(1, 0.2, 0, 0.4));
      before = imageAtomicAdd(sums, ivec2(1, 0), 2.0);
    })",
                  1,
                  {{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, view(target, VK_FORMAT_B8G8R8A8_UNORM)},
                   {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, view(target, VK_FORMAT_R32_SFLOAT)}}),
            bits_of({1.5}));
  EXPECT_EQ(download(target, 2, {2, 1, 1}), (Words{0x66ff3300, std::bit_cast<u32>(3.5F)}));
}

TEST_F(ImageDriver, ReadsAndWritesTexelBuffers) {
  const GpuBuffer texels = buffer({0, 0, 0, 0, 0x00020001, 0x00040003, 7});
  const auto view_of = [&](VkDeviceSize range) {
    return make(vkCreateBufferView, vkDestroyBufferView,
                {STYPE(BUFFER_VIEW_CREATE_INFO), nullptr, 0, texels.handle, VK_FORMAT_R16G16_UINT, 16, range});
  };
  EXPECT_EQ(shade(R"(
    layout(binding = 0) buffer Out { uvec4 result; };
    layout(binding = 1) uniform usamplerBuffer two;
    layout(binding = 2, rg16ui) uniform uimageBuffer three;
    void main() {
      result = uvec4(texelFetch(two, 1).g, texelFetch(two, 2).r, textureSize(two), imageSize(three));
      imageStore(three, 2, uvec4(5, 6, 0, 0));
    })",
                  4,
                  {{.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, .texels = view_of(8)},
                   {.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, .texels = view_of(VK_WHOLE_SIZE)}}),
            (Words{4, 0, 2, 3}));
  EXPECT_EQ(texels.words[6], 0x00060005U);
}

TEST_F(RobustImageDriver, ReadsZerosFromNullImages) {
  EXPECT_EQ(shade(R"(
    layout(binding = 0) buffer Out { uvec4 result; };
    layout(binding = 1) uniform sampler2D sampled;
    layout(binding = 2, r32ui) uniform uimage2D stored;
    layout(binding = 3) uniform usamplerBuffer texels;
    void main() {
      imageStore(stored, ivec2(0), uvec4(9));
      result = 1 + uvec4(texture(sampled, vec2(0.5)).r, imageLoad(stored, ivec2(0)).r, imageSize(stored).x, texelFetch(texels, 0).r);
    })",
                  4,
                  {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, {}, sampler({})},
                   {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
                   {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}}),
            (Words{1, 1, 1, 1}));
}

TEST_F(ImageDriver, BlitScalesMirrorsAndConverts) {
  VkImage source = image({.format = VK_FORMAT_R8G8B8A8_UNORM, .extent = {4, 1, 1}});
  VkImage target = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {2, 1, 1}});
  upload(source, {0, 255, 255, 255}, {.imageSubresource = kFirstLayer, .imageExtent = {4, 1, 1}});
  const VkImageBlit region{kFirstLayer, {{4, 0, 0}, {0, 1, 1}}, kFirstLayer, {{}, {2, 1, 1}}};
  run([&](VkCommandBuffer commands) {
    vkCmdBlitImage(commands, source, kGeneral, target, kGeneral, 1, &region, VK_FILTER_LINEAR);
  });
  EXPECT_EQ(download(target, 2, {2, 1, 1}), bits_of({1, 0.5}));
}

TEST_F(ImageDriver, ResolveAveragesWhatAShaderStored) {
  VkImage samples = image({.format = VK_FORMAT_R32_SFLOAT,
                           .extent = {2, 1, 1},
                           .samples = VK_SAMPLE_COUNT_4_BIT,
                           .usage = VK_IMAGE_USAGE_STORAGE_BIT});
  VkImage target = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {2, 1, 1}});
  const VkClearColorValue two{.float32 = {2}};
  run([&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, samples, kGeneral, &two, 1, &kWholeImage); });
  EXPECT_EQ(shade(R"(
    layout(binding = 0) buffer Out { int count; };
    layout(binding = 1, r32f) uniform image2DMS samples;
    void main() { count = imageSamples(samples); imageStore(samples, ivec2(1, 0), 3, vec4(14)); })",
                  1, {{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, view(samples, VK_FORMAT_R32_SFLOAT)}}),
            Words{4});
  const VkImageResolve region{kFirstLayer, {}, kFirstLayer, {}, {2, 1, 1}};
  run([&](VkCommandBuffer commands) { vkCmdResolveImage(commands, samples, kGeneral, target, kGeneral, 1, &region); });
  EXPECT_EQ(download(target, 2, {2, 1, 1}), bits_of({2, 5}));
}

TEST_F(ImageDriver, ClearedDepthIsCompared) {
  constexpr VkImageSubresourceRange kDepth{VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1};
  VkImage depth = image({.format = VK_FORMAT_D16_UNORM, .extent = {3, 3, 1}}, kDepth.aspectMask);
  const VkClearDepthStencilValue half{0.5};
  run([&](VkCommandBuffer commands) { vkCmdClearDepthStencilImage(commands, depth, kGeneral, &half, 1, &kDepth); });
  EXPECT_EQ(shade(R"(
    layout(binding = 0) buffer Out { vec2 result; };
    layout(binding = 1) uniform sampler2DShadow shadow;
    void main() { result = vec2(textureLod(shadow, vec3(0.9, 0.9, 0.4), 0), textureLod(shadow, vec3(0.6), 0)); })",
                  2,
                  {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                    view(depth, VK_FORMAT_D16_UNORM, VK_IMAGE_VIEW_TYPE_2D, kDepth),
                    sampler({.compareEnable = VK_TRUE, .compareOp = VK_COMPARE_OP_GREATER})}}),
            bits_of({0, 1}));
}

}  // namespace
}  // namespace weft::test

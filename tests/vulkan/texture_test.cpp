// Images with several planes or padded rows, and the samplers that extensions add.
#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "image_driver.h"

namespace weft::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;
using Reals = std::vector<float>;

class Textures : public ImageDriver {
 protected:
  /// The four floats of `expression`, in which `T` is the texture.
  Reals read(VkImageView texture, const std::string& expression, VkSampler through = {},
             const std::string& type = "sampler2D") {
    const Words words =
        shade("layout(binding = 0) buffer Out { vec4 result; }; layout(binding = 1) uniform " + type +
                  " T; void main() { result = vec4(" + expression + "); }",
              4, {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, texture, through ? through : sampler({})}});
    Reals reals;
    for (const u32 word : words) reals.push_back(std::bit_cast<float>(word));
    return reals;
  }

  /// The picture whose pixels are `expression`.
  std::string drawn_from(VkImageView texture, const std::string& expression, VkSampler through) {
    Painter painter(gpu());
    VkDescriptorSetLayout layout =
        painter.set_layout({{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const VkDescriptorImageInfo descriptor{through, texture, kGeneral};
    const VkWriteDescriptorSet update{.sType = STYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = painter.set(layout),
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                      .pImageInfo = &descriptor};
    vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
    const std::string source =
        "layout(binding = 0) uniform sampler2D T; layout(location = 0) out vec4 color; void main() { color = " +
        expression + "; }";
    const Pen pen{.fragment = source, .layout = painter.graphics_layout({layout})};
    return painter.drawn_by(pen, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &update.dstSet, 0, nullptr);
      painter.draw(commands, rect(0, 0, 4, 4));
    });
  }
};

TEST_F(Textures, DecodeBlocksWhereverTheyAreWritten) {
  constexpr VkFormat kFormat = VK_FORMAT_BC1_RGB_SRGB_BLOCK;
  constexpr u32 kRed = 0xf800, kGreen = 0x07e0, kBlue = 0x001f;
  VkImage blocks = image({.format = kFormat, .extent = {14, 8, 1}, .mipLevels = 2, .arrayLayers = 2});
  upload(blocks, {kRed, 0, kGreen, 0}, {.imageSubresource = {kColor, 1, 1, 1}, .imageExtent = {7, 4, 1}});
  VkImageView level = view(blocks, kFormat, VK_IMAGE_VIEW_TYPE_2D, {kColor, 1, 1, 1, 1});
  EXPECT_THAT(read(level, "textureLod(T, vec2(4.0 / 7, 0.5), 0)", sampler({.magFilter = VK_FILTER_LINEAR})),
              testing::Pointwise(testing::FloatNear(0x1p-15), Reals{0.5, 0.5, 0, 1}));

  VkImage words = image({.format = VK_FORMAT_R32G32_UINT, .extent = {1, 1, 1}});
  upload(words, {kBlue, 0}, {.imageSubresource = kFirstLayer, .imageExtent = {1, 1, 1}});
  const VkImageCopy region{kFirstLayer, {}, {kColor, 1, 1, 1}, {}, {1, 1, 1}};
  run([&](VkCommandBuffer commands) { vkCmdCopyImage(commands, words, kGeneral, blocks, kGeneral, 1, &region); });
  EXPECT_EQ(read(level, "texelFetch(T, ivec2(3, 3), 0).rb, texelFetch(T, ivec2(6, 3), 0).gb"), (Reals{0, 1, 1, 0}));
  EXPECT_EQ(download(blocks, 4, {7, 4, 1}, {kColor, 1, 1, 1}), (Words{kBlue, 0, kGreen, 0}));
  EXPECT_EQ(read(level, "texture(T, vec2(2))", sampler({.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER})),
            (Reals{0, 0, 0, 1}));
}

TEST_F(Textures, ViewBlocksAsSignedAndAsTexels) {
  VkImage blocks = image({.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT,
                          .format = VK_FORMAT_BC4_UNORM_BLOCK,
                          .extent = {5, 4, 1}});
  upload(blocks, {0, 0, 0x8181, 0}, {.imageSubresource = kFirstLayer, .imageExtent = {5, 4, 1}});
  EXPECT_EQ(read(view(blocks, VK_FORMAT_BC4_UNORM_BLOCK), "texelFetch(T, ivec2(4, 0), 0)")[0], 129.0F / 255);
  EXPECT_EQ(read(view(blocks, VK_FORMAT_BC4_SNORM_BLOCK), "texelFetch(T, ivec2(4, 0), 0)")[0], -1);
  EXPECT_EQ(read(view(blocks, VK_FORMAT_R32G32_UINT, VK_IMAGE_VIEW_TYPE_2D, {kColor, 0, 1, 0, 1}),
                 "texelFetch(T, ivec2(1, 0), 0).rg, textureSize(T, 0)", {}, "usampler2D"),
            (Reals{0x8181, 0, 2, 1}));
}

TEST_F(Textures, KeepLinearLightThroughClearsAndBlits) {
  constexpr VkFormat kFormat = VK_FORMAT_B8G8R8A8_SRGB;
  VkImage colors =
      image({.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, .format = kFormat, .extent = {256, 2, 1}, .mipLevels = 2});
  const VkClearColorValue red{.float32 = {1, 0, 0, 1}};
  run([&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, colors, kGeneral, &red, 1, &kWholeImage); });
  upload(colors, {0xff0000ff, 0xff0000ff},
         {.imageSubresource = kFirstLayer, .imageOffset = {254, 1, 0}, .imageExtent = {2, 1, 1}});
  const VkImageBlit halve{kFirstLayer, {{}, {256, 2, 1}}, {kColor, 1, 0, 1}, {{}, {128, 1, 1}}};
  run([&](VkCommandBuffer commands) {
    vkCmdBlitImage(commands, colors, kGeneral, colors, kGeneral, 1, &halve, VK_FILTER_LINEAR);
  });

  const std::string corners =
      "texelFetch(T, ivec2(0, 1), 0).r, texelFetch(T, ivec2(255, 1), 0).b, texelFetch(T, ivec2(127, 0), 1).ra";
  // Half of the light has the code 188.
  EXPECT_THAT(read(view(colors, kFormat), corners), Pointwise(FloatNear(1e-5), Reals{1, 1, 0.502886, 1}));
  EXPECT_EQ(read(view(colors, VK_FORMAT_B8G8R8A8_UNORM), corners), (Reals{1, 1, 188.0F / 255, 1}));
}

TEST_F(Textures, RepeatAcrossTheirEdgesAfterEachKindOfWrite) {
  constexpr VkFormat kFormat = VK_FORMAT_R32_SFLOAT;
  const auto words = [](float value, size_t count) { return Words(count, std::bit_cast<u32>(value)); };
  VkImage tiled = image({.format = kFormat, .extent = {10, 6, 1}, .mipLevels = 2, .arrayLayers = 2});
  VkImageView layers = view(tiled, kFormat, VK_IMAGE_VIEW_TYPE_2D_ARRAY, {kColor, 0, 2, 0, 2});
  VkSampler repeat = sampler({.magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR, .maxLod = 9});
  // The origin lies between all four corners. These are its values at each level of each layer.
  const auto origins = [&] {
    return read(layers,
                "textureLod(T, vec3(0), 0).r, textureLod(T, vec3(0), 1).r, "
                "textureLod(T, vec3(0, 0, 1), 0).r, textureLod(T, vec3(0, 0, 1), 1).r",
                repeat, "sampler2DArray");
  };
  const VkClearColorValue four{.float32 = {4}};
  run([&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, tiled, kGeneral, &four, 1, &kWholeImage); });
  EXPECT_EQ(origins(), (Reals{4, 4, 4, 4}));

  upload(tiled, words(8, 4), {.imageSubresource = kFirstLayer, .imageExtent = {2, 2, 1}});
  upload(tiled, words(12, 1),
         {.imageSubresource = {kColor, 1, 1, 1}, .imageOffset = {4, 0, 0}, .imageExtent = {1, 1, 1}});
  EXPECT_EQ(origins(), (Reals{5, 4, 4, 6}));

  const VkImageCopy to_bottom_left{kFirstLayer, {}, {kColor, 0, 1, 1}, {0, 5, 0}, {1, 1, 1}};
  run([&](VkCommandBuffer commands) {
    vkCmdCopyImage(commands, tiled, kGeneral, tiled, kGeneral, 1, &to_bottom_left);
  });
  EXPECT_EQ(origins(), (Reals{5, 4, 5, 6}));

  const VkImageBlit to_left_side{kFirstLayer, {{}, {2, 2, 1}}, {kColor, 1, 0, 1}, {{0, 3, 0}, {1, 0, 1}}};
  run([&](VkCommandBuffer commands) {
    vkCmdBlitImage(commands, tiled, kGeneral, tiled, kGeneral, 1, &to_left_side, VK_FILTER_NEAREST);
  });
  EXPECT_EQ(origins(), (Reals{5, 6, 5, 6}));
}

TEST_F(Textures, NeverNeedLessMemoryForBeingLarger) {
  for (const VkFormat format : {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_BC7_SRGB_BLOCK, VK_FORMAT_D24_UNORM_S8_UINT}) {
    VkDeviceSize before = 0;
    for (const u32 side : {127, 128, 129, 255, 256, 257, 1024, 1025, 1440, 1450, 2048, 2049}) {
      const VkImageCreateInfo info{
          STYPE(IMAGE_CREATE_INFO),  nullptr, 0, VK_IMAGE_TYPE_2D,      format,
          {side, side, 1},           1,       1, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL,
          VK_IMAGE_USAGE_SAMPLED_BIT};
      VkMemoryRequirements needs;
      vkGetImageMemoryRequirements(device, make(vkCreateImage, vkDestroyImage, info), &needs);
      EXPECT_GE(needs.size, std::exchange(before, needs.size)) << format << " at " << side;
    }
  }
}

TEST_F(Textures, KeepDepthAndStencilApart) {
  constexpr VkFormat kFormat = VK_FORMAT_D24_UNORM_S8_UINT;
  constexpr VkImageAspectFlags kDepth = VK_IMAGE_ASPECT_DEPTH_BIT, kStencil = VK_IMAGE_ASPECT_STENCIL_BIT,
                               kBoth = kDepth | kStencil;
  VkImage first = image({.format = kFormat, .extent = {4, 1, 1}}, kBoth);
  VkImage second = image({.format = kFormat, .extent = {4, 1, 1}}, kBoth);
  const VkClearDepthStencilValue value{1, 0x107};
  const VkImageSubresourceRange whole{kBoth, 0, 1, 0, 1};
  run([&](VkCommandBuffer commands) {
    for (VkImage cleared : {first, second}) vkCmdClearDepthStencilImage(commands, cleared, kGeneral, &value, 1, &whole);
  });
  upload(first, {0, 1, 2, 3}, {.imageSubresource = {kDepth, 0, 0, 1}, .imageExtent = {4, 1, 1}});
  upload(first, {0x44332211}, {.imageSubresource = {kStencil, 0, 0, 1}, .imageExtent = {4, 1, 1}});
  const VkImageCopy region{{kBoth, 0, 0, 1}, {2, 0, 0}, {kBoth, 0, 0, 1}, {1, 0, 0}, {2, 1, 1}};
  run([&](VkCommandBuffer commands) { vkCmdCopyImage(commands, first, kGeneral, second, kGeneral, 1, &region); });
  EXPECT_EQ(download(second, 4, {4, 1, 1}, {kDepth, 0, 0, 1}), (Words{0xffffff, 2, 3, 0xffffff}));
  EXPECT_EQ(download(second, 1, {4, 1, 1}, {kStencil, 0, 0, 1}), Words{0x07443307});
  EXPECT_EQ(read(view(second, kFormat, VK_IMAGE_VIEW_TYPE_2D, {kStencil, 0, 1, 0, 1}), "texelFetch(T, ivec2(2, 0), 0)",
                 {}, "usampler2D")[0],
            0x44);
  EXPECT_EQ(
      read(view(second, kFormat, VK_IMAGE_VIEW_TYPE_2D, {kDepth, 0, 1, 0, 1}), "texelFetch(T, ivec2(3, 0), 0)")[0], 1);
}

TEST_F(Textures, AddAShadersBiasToTheSamplers) {
  VkImage levels = image({.format = kColorFormat, .extent = {4, 4, 1}, .mipLevels = 3});
  for (u32 level = 0; level < 3; ++level)
    upload(levels, Words(16, level + 1),
           {.imageSubresource = {kColor, level, 0, 1}, .imageExtent = {4U >> level, 4U >> level, 1}});
  EXPECT_EQ(drawn_from(view(levels, kColorFormat), "texture(T, gl_FragCoord.xy / 4, 1)",
                       sampler({.mipLodBias = 1, .maxLod = 9})),
            rows_of("3333"));
}

TEST_F(Textures, GiveEachPixelTheTexelUnderIt) {
  const auto picture = [&](u32 width) {
    VkImage digits = image({.format = kColorFormat, .extent = {width, 4, 1}});
    Words texels(size_t{width} * 4);
    for (u32 i = 0; i < texels.size(); ++i) texels[i] = i % width + i / width * 2;
    upload(digits, texels, {.imageSubresource = kFirstLayer, .imageExtent = {width, 4, 1}});
    return view(digits, kColorFormat);
  };
  VkImageView whole = picture(4);
  EXPECT_EQ(drawn_from(whole, "texelFetch(T, ivec2(gl_FragCoord), 0)", sampler({})), "0123 2345 4567 6789");
  for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_LINEAR})
    EXPECT_EQ(drawn_from(whole, "texture(T, gl_FragCoord.xy / 4)", sampler({.magFilter = filter, .minFilter = filter})),
              "0123 2345 4567 6789");
  EXPECT_EQ(drawn_from(whole, "texelFetch(T, ivec2(gl_FragCoord.yx), 0)", sampler({})), "0246 1357 2468 3579");
  EXPECT_EQ(drawn_from(picture(2), "texelFetch(T, ivec2(gl_FragCoord), 0)", sampler({})), "0100 2300 4500 6700");
}

TEST_F(Textures, SampleOneSliceOfAVolume) {
  VkImage volume = image({.flags = VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT,
                          .format = VK_FORMAT_R32_SFLOAT,
                          .extent = {4, 2, 6},
                          .mipLevels = 2});
  upload(volume, bits_of({1, 2, 3, 4, 5, 6}), {.imageSubresource = {kColor, 1, 0, 1}, .imageExtent = {2, 1, 3}});
  EXPECT_EQ(read(view(volume, VK_FORMAT_R32_SFLOAT, VK_IMAGE_VIEW_TYPE_2D, {kColor, 1, 1, 2, 1}),
                 "texture(T, vec2(0.75))")[0],
            6);
}

TEST_F(Textures, TakeCustomBordersExtremesAndProbes) {
  VkImage row = image({.format = VK_FORMAT_R32_SFLOAT, .extent = {4, 1, 1}});
  upload(row, bits_of({1, 2, 4, 9}), {.imageSubresource = kFirstLayer, .imageExtent = {4, 1, 1}});
  VkImageView texture =
      view(row, VK_FORMAT_R32_SFLOAT, VK_IMAGE_VIEW_TYPE_2D, kWholeImage, {{}, VK_COMPONENT_SWIZZLE_R});

  const VkSamplerCustomBorderColorCreateInfoEXT color{
      STYPE(SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT), nullptr, {.float32 = {7, 6, 5, 4}}};
  VkSampler bordered = sampler({.pNext = &color,
                                .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT});
  EXPECT_EQ(read(texture, "texture(T, vec2(2))", bordered), (Reals{7, 7, 0, 1}));

  const VkSamplerReductionModeCreateInfo greatest{STYPE(SAMPLER_REDUCTION_MODE_CREATE_INFO), nullptr,
                                                  VK_SAMPLER_REDUCTION_MODE_MAX};
  EXPECT_EQ(read(texture, "texture(T, vec2(0.4))", sampler({.pNext = &greatest, .magFilter = VK_FILTER_LINEAR}))[0], 4);

  VkSampler probing = sampler({.anisotropyEnable = VK_TRUE, .maxAnisotropy = 16});
  EXPECT_FLOAT_EQ(read(texture, "textureGrad(T, vec2(0.5), vec2(1, 0), vec2(0, 1))", probing)[0], 4);
}

}  // namespace
}  // namespace weft::test

#include "canvas.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "glsl/compile.h"

namespace weft::test {
namespace {

constexpr const char* kPreamble = R"(#version 460
  #extension GL_ARB_shader_stencil_export : enable
  #extension GL_ARB_shader_viewport_layer_array : enable
  #extension GL_EXT_buffer_reference_uvec2 : enable
  #extension GL_EXT_debug_printf : enable
  #extension GL_EXT_demote_to_helper_invocation : enable
  #extension GL_EXT_multiview : enable
  #extension GL_EXT_nonuniform_qualifier : enable
  #extension GL_EXT_terminate_invocation : enable
  #extension GL_KHR_shader_subgroup_arithmetic : enable
  #extension GL_KHR_shader_subgroup_quad : enable
  layout(push_constant) uniform Pushed { float pushed; };
  vec4 place(vec2 pixels) { return vec4(pixels / 2 - 1, 0, 1); }
  vec4 ink(float digit) { return vec4(digit / 255); }
)";

const std::vector<u32>& compiled_once(const std::string& source, ir::Stage stage, bool has_lines) {
  static std::map<std::pair<std::string, bool>, std::vector<u32>> known;
  std::vector<u32>& words = known[{source, has_lines}];
  if (words.empty()) words = glsl::compile(kPreamble + source, {.stage = stage, .debug_info = has_lines});
  return words;
}

}  // namespace

Corners rect(float left, float top, float right, float bottom, float digit, float z) {
  return {{left, top, digit, z},  {right, top, digit, z},    {left, bottom, digit, z},
          {right, top, digit, z}, {right, bottom, digit, z}, {left, bottom, digit, z}};
}

Corners operator+(Corners first, const Corners& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string rows_of(const std::string& row) { return row + " " + row + " " + row + " " + row; }

VkImageAspectFlags GpuImage::aspects() const {
  return format == kDepthStencilFormat ? VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT
                                       : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImageUsageFlags GpuImage::usage() const {
  return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
         VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |
         (format == kDepthStencilFormat ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                        : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
}

Rendering::Rendering(const std::vector<GpuImage>& images) {
  for (const GpuImage& image : images) {
    VkRenderingAttachmentInfo info{STYPE(RENDERING_ATTACHMENT_INFO), nullptr, image.view, kGeneral};
    info.resolveImageLayout = kGeneral;
    info.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    if (image.format == kDepthStencilFormat) {
      info.clearValue.depthStencil = {0.5F, 0};
      depth = stencil = info;
    } else {
      colors.push_back(info);
    }
    layers = image.layers;
  }
}

void Rendering::begin(VkCommandBuffer commands, VkRenderingFlags flags) const {
  const VkRenderingInfo info{STYPE(RENDERING_INFO),           nullptr,       flags,  area,    layers, view_mask,
                             static_cast<u32>(colors.size()), colors.data(), &depth, &stencil};
  vkCmdBeginRendering(commands, &info);
}

GpuImage Painter::image(VkFormat format, u32 layers, VkSampleCountFlagBits samples, u32 digit) {
  const bool is_color = format != kDepthStencilFormat;
  GpuImage made{.format = format, .layers = layers};
  made.handle = make(vkCreateImage, vkDestroyImage,
                     {STYPE(IMAGE_CREATE_INFO),
                      nullptr,
                      0,
                      VK_IMAGE_TYPE_2D,
                      format,
                      {kCanvasSize, kCanvasSize, 1},
                      1,
                      layers,
                      samples,
                      VK_IMAGE_TILING_OPTIMAL,
                      made.usage()});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, made.handle, &needs);
  EXPECT_VK(vkBindImageMemory(device, made.handle, memory(needs.size), 0));
  const VkImageSubresourceRange all{made.aspects(), 0, 1, 0, layers};
  made.view = make(vkCreateImageView, vkDestroyImageView,
                   {STYPE(IMAGE_VIEW_CREATE_INFO),
                    nullptr,
                    0,
                    made.handle,
                    layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                    format,
                    {},
                    all});
  run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier change{
        .sType = STYPE(IMAGE_MEMORY_BARRIER), .newLayout = kGeneral, .image = made.handle, .subresourceRange = all};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                         0, nullptr, 1, &change);
    const VkClearColorValue color{{static_cast<float>(digit) / 255}};
    const VkClearDepthStencilValue other{std::min(static_cast<float>(digit) / 8, 1.0F), digit};
    is_color ? vkCmdClearColorImage(commands, made.handle, kGeneral, &color, 1, &all)
             : vkCmdClearDepthStencilImage(commands, made.handle, kGeneral, &other, 1, &all);
  });
  return made;
}

std::string Painter::picture(const GpuImage& image, VkImageAspectFlagBits aspect) {
  const u32 count = kCanvasSize * kCanvasSize * image.layers;
  const GpuBuffer texels = zeros(count);
  run([&](VkCommandBuffer commands) {
    const VkBufferImageCopy all{.imageSubresource = {aspect, 0, 0, image.layers},
                                .imageExtent = {kCanvasSize, kCanvasSize, 1}};
    vkCmdCopyImageToBuffer(commands, image.handle, kGeneral, texels.handle, 1, &all);
  });
  std::string text;
  for (u32 i = 0; i < count; ++i) {
    u32 digit = texels.words[i] & 0xff;
    if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
      digit = static_cast<u32>(std::bit_cast<float>(texels.words[i]) * 8 + 0.25F);
    if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) digit = std::to_integer<u32>(std::as_bytes(texels.words)[i]);
    if (i > 0 && i % kCanvasSize == 0) text += i % (kCanvasSize * kCanvasSize) == 0 ? " / " : " ";
    text += digit < 10 ? std::to_string(digit) : "(" + std::to_string(digit) + ")";
  }
  return text;
}

struct Painter::PipelineParts {
  Pen pen;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  std::vector<VkFormat> formats;
  VkPipelineRenderingCreateInfo rendering;
  VkPipelineDynamicStateCreateInfo dynamic;
  VkGraphicsPipelineCreateInfo info;
};

const VkGraphicsPipelineCreateInfo& Painter::pipeline_info(const Pen& pen) {
  PipelineParts& parts = *parts_.emplace_back(std::make_shared<PipelineParts>());
  Pen& own = parts.pen = pen;
  const auto add_stage = [&](const std::string& source, ir::Stage stage, VkShaderStageFlagBits bit) {
    if (source.empty()) return;
    const std::vector<u32>& words = compiled_once(source, stage, pen.has_lines);
    VkShaderModule module = make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {STYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, words.size() * 4, words.data()});
    parts.stages.push_back({STYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), nullptr, 0, bit, module, "main"});
  };
  add_stage(pen.vertex, ir::Stage::Vertex, VK_SHADER_STAGE_VERTEX_BIT);
  add_stage(pen.control, ir::Stage::TessControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
  add_stage(pen.evaluation, ir::Stage::TessEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
  add_stage(pen.geometry, ir::Stage::Geometry, VK_SHADER_STAGE_GEOMETRY_BIT);
  add_stage(pen.fragment, ir::Stage::Fragment, VK_SHADER_STAGE_FRAGMENT_BIT);

  const auto put = [](const auto& items, u32& count, auto& pointer) {
    count = items.size();
    pointer = items.data();
  };
  put(own.bindings, own.input.vertexBindingDescriptionCount, own.input.pVertexBindingDescriptions);
  put(own.attributes, own.input.vertexAttributeDescriptionCount, own.input.pVertexAttributeDescriptions);
  put(own.viewports, own.viewport.viewportCount, own.viewport.pViewports);
  put(own.scissors, own.viewport.scissorCount, own.viewport.pScissors);
  put(own.targets, own.blend.attachmentCount, own.blend.pAttachments);
  parts.dynamic = {STYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO)};
  put(own.dynamic, parts.dynamic.dynamicStateCount, parts.dynamic.pDynamicStates);
  const VkFormat other = pen.has_depth_stencil ? kDepthStencilFormat : VK_FORMAT_UNDEFINED;
  parts.rendering = {STYPE(PIPELINE_RENDERING_CREATE_INFO), nullptr, pen.view_mask, 0, nullptr, other, other};
  parts.formats.assign(pen.targets.size(), pen.color_format);
  put(parts.formats, parts.rendering.colorAttachmentCount, parts.rendering.pColorAttachmentFormats);

  parts.info = {.sType = STYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                .pNext = pen.render_pass ? nullptr : &parts.rendering,
                .flags = pen.flags,
                .pVertexInputState = &own.input,
                .pInputAssemblyState = &own.assembly,
                .pTessellationState = &own.tessellation,
                .pViewportState = &own.viewport,
                .pRasterizationState = &own.raster,
                .pMultisampleState = &own.samples,
                .pDepthStencilState = &own.tests,
                .pColorBlendState = &own.blend,
                .pDynamicState = &parts.dynamic,
                .layout = pen.layout ? pen.layout : graphics_layout(),
                .renderPass = pen.render_pass,
                .subpass = pen.subpass};
  put(parts.stages, parts.info.stageCount, parts.info.pStages);
  return parts.info;
}

VkPipeline Painter::pipeline(const Pen& pen) {
  VkPipeline made{};
  if (vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &pipeline_info(pen), nullptr, &made) != VK_SUCCESS)
    throw std::runtime_error("the pipeline was refused");
  return own(made);
}

void Painter::name(VkPipeline pipeline, const std::string& text) const {
  const VkDebugUtilsObjectNameInfoEXT info{STYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), nullptr, VK_OBJECT_TYPE_PIPELINE,
                                           reinterpret_cast<u64>(pipeline), text.c_str()};
  EXPECT_VK(DEVICE_FUNCTION(device, vkSetDebugUtilsObjectNameEXT)(device, &info));
}

VkPipelineLayout Painter::graphics_layout(const std::vector<VkDescriptorSetLayout>& sets) {
  return pipeline_layout(sets, VK_SHADER_STAGE_ALL_GRAPHICS);
}

GpuBuffer Painter::vertices(const Corners& corners) {
  std::vector<u32> words(corners.size() * sizeof(Corner) / sizeof(u32));
  std::memcpy(words.data(), corners.data(), words.size() * sizeof(u32));
  return buffer(words);
}

void Painter::bind_corners(VkCommandBuffer commands, const Corners& corners) {
  const GpuBuffer all = vertices(Corners(1) + corners);
  const VkDeviceSize offset = sizeof(Corner);  // So that a driver which ignores it is caught.
  vkCmdBindVertexBuffers(commands, 0, 1, &all.handle, &offset);
}

void Painter::draw(VkCommandBuffer commands, const Corners& corners) {
  bind_corners(commands, corners);
  vkCmdDraw(commands, corners.size(), 1, 0, 0);
}

void Painter::render(const Rendering& rendering, const Record& body) {
  run([&](VkCommandBuffer commands) {
    rendering.begin(commands);
    body(commands);
    vkCmdEndRendering(commands);
  });
}

std::string Painter::drawn_by(const Pen& pen, const Record& body) {
  const VkSampleCountFlagBits samples = pen.samples.rasterizationSamples;
  std::vector<GpuImage> images{image(pen.color_format, 1, samples)};
  if (pen.has_depth_stencil) images.push_back(image(kDepthStencilFormat, 1, samples));
  const GpuImage shown = samples == VK_SAMPLE_COUNT_1_BIT ? images[0] : image();
  Rendering rendering(images);
  if (samples != VK_SAMPLE_COUNT_1_BIT) {
    rendering.colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    rendering.colors[0].resolveImageView = shown.view;
  }
  render(rendering, [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    body(commands);
  });
  return picture(shown);
}

std::string Painter::drawn(const Pen& pen, const Corners& corners) {
  return drawn_by(pen, [&](VkCommandBuffer commands) { draw(commands, corners); });
}

}  // namespace weft::test

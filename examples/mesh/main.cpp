// Draws a lit, textured mesh with four samples a pixel, and writes a PNG file: `weft exec -- mesh knot.png`.
#include <spng.h>

#include <cstddef>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "gpu.h"
#include "mesh_frag.h"
#include "mesh_vert.h"
#include "model.h"

namespace {

constexpr VkExtent2D kPicture{800, 600}, kCloth{32, 32};
constexpr VkFormat kColorFormat = VK_FORMAT_R8G8B8A8_SRGB, kDepthFormat = VK_FORMAT_D32_SFLOAT;
constexpr VkSampleCountFlagBits kSamples = VK_SAMPLE_COUNT_4_BIT;
constexpr VkImageLayout kUndefined = VK_IMAGE_LAYOUT_UNDEFINED, kGeneral = VK_IMAGE_LAYOUT_GENERAL;

struct Camera {
  float aspect = static_cast<float>(kPicture.width) / kPicture.height;
  float tilt = -0.35F;
};

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& items) {
  return std::as_bytes(std::span(items));
}

VkBufferImageCopy whole(VkExtent2D extent) {
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {extent.width, extent.height, 1}};
}

/// Uploads the texture, and gives a descriptor set that holds it.
VkDescriptorSet make_cloth(Gpu& gpu, VkDescriptorSetLayout layout) {
  const Image cloth = gpu.image(kColorFormat, kCloth, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  const Buffer texels = gpu.buffer(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, bytes_of(woven_cloth(kCloth.width)));
  gpu.run([&](VkCommandBuffer commands) {
    const VkBufferImageCopy copy = whole(kCloth);
    change_layout(commands, cloth, kUndefined, kGeneral);
    vkCmdCopyBufferToImage(commands, texels.handle, cloth.handle, kGeneral, 1, &copy);
  });

  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
  VkDescriptorPool pool = gpu.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                   {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size});
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                               &layout};
  VkDescriptorSet set{};
  check(vkAllocateDescriptorSets(gpu.device, &allocation, &set));
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, VK_FILTER_LINEAR, VK_FILTER_LINEAR});
  const VkDescriptorImageInfo image{sampler, cloth.view, kGeneral};
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, size.type, &image};
  vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
  return set;
}

VkPipeline make_pipeline(Gpu& gpu, VkPipelineLayout layout) {
  const auto stage = [&](VkShaderStageFlagBits which, std::span<const uint32_t> code) {
    VkShaderModule module =
        gpu.make(vkCreateShaderModule, vkDestroyShaderModule,
                 {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    return VkPipelineShaderStageCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, which, module, "main"};
  };
  const VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, mesh_vert),
                                                    stage(VK_SHADER_STAGE_FRAGMENT_BIT, mesh_frag)};
  const VkVertexInputBindingDescription binding{0, sizeof(Vertex)};
  const VkVertexInputAttributeDescription attributes[] = {
      {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
      {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
      {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, uv)}};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, kPicture.width, kPicture.height, 0, 1};
  const VkRect2D scissor{{}, kPicture};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = VK_CULL_MODE_BACK_BIT,
      .frontFace = VK_FRONT_FACE_CLOCKWISE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = kSamples};
  const VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                    .depthTestEnable = VK_TRUE,
                                                    .depthWriteEnable = VK_TRUE,
                                                    .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &opaque};
  const VkPipelineRenderingCreateInfo formats{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &kColorFormat, kDepthFormat};
  return gpu.pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                       .pNext = &formats,
                       .stageCount = 2,
                       .pStages = stages,
                       .pVertexInputState = &input,
                       .pInputAssemblyState = &assembly,
                       .pViewportState = &viewports,
                       .pRasterizationState = &raster,
                       .pMultisampleState = &samples,
                       .pDepthStencilState = &depth,
                       .pColorBlendState = &blend,
                       .layout = layout});
}

/// Begins to draw to multisampled images, which are resolved to `picture` and never stored.
void begin_pass(Gpu& gpu, VkCommandBuffer commands, const Image& picture) {
  const auto attachment = [&](VkFormat format, VkImageUsageFlags usage, VkClearValue clear) {
    const Image image = gpu.image(format, kPicture, usage, kSamples);
    change_layout(commands, image, kUndefined, kGeneral);
    return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                     .imageView = image.view,
                                     .imageLayout = kGeneral,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                     .clearValue = clear};
  };
  auto color = attachment(kColorFormat, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, {.color = {{0.012F, 0.016F, 0.028F, 1}}});
  color.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
  color.resolveImageView = picture.view;
  color.resolveImageLayout = kGeneral;
  const auto depth = attachment(kDepthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, {.depthStencil = {1}});
  const VkRenderingInfo pass{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, kPicture}, 1, 0, 1, &color, &depth};
  change_layout(commands, picture, kUndefined, kGeneral);
  vkCmdBeginRendering(commands, &pass);
}

std::span<const std::byte> draw(Gpu& gpu) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                             VK_SHADER_STAGE_FRAGMENT_BIT};
  VkDescriptorSetLayout set_layout =
      gpu.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
  const VkPushConstantRange push{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Camera)};
  VkPipelineLayout layout =
      gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &push});
  VkPipeline pipeline = make_pipeline(gpu, layout);
  VkDescriptorSet cloth = make_cloth(gpu, set_layout);

  const Mesh mesh = trefoil_knot();
  const Buffer vertices = gpu.buffer(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, bytes_of(mesh.vertices));
  const Buffer indices = gpu.buffer(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, bytes_of(mesh.indices));
  const Image picture =
      gpu.image(kColorFormat, kPicture, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  const Buffer pixels = gpu.buffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                   std::vector<std::byte>(size_t{4} * kPicture.width * kPicture.height));

  gpu.run([&](VkCommandBuffer commands) {
    const Camera camera;
    const VkDeviceSize start = 0;
    begin_pass(gpu, commands, picture);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &cloth, 0, nullptr);
    vkCmdPushConstants(commands, layout, push.stageFlags, 0, sizeof camera, &camera);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &start);
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, static_cast<uint32_t>(mesh.indices.size()), 1, 0, 0, 0);
    vkCmdEndRendering(commands);

    const VkBufferImageCopy copy = whole(kPicture);
    change_layout(commands, picture, kGeneral, kGeneral);
    vkCmdCopyImageToBuffer(commands, picture.handle, kGeneral, pixels.handle, 1, &copy);
  });
  return pixels.bytes;
}

void write_png(const std::string& path, std::span<const std::byte> pixels) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> png(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{kPicture.width, kPicture.height, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  if (!file || spng_set_png_file(png.get(), file.get()) != 0 || spng_set_ihdr(png.get(), &header) != 0 ||
      spng_encode_image(png.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE) != 0 ||
      std::fflush(file.get()) != 0)
    throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Gpu gpu;
    write_png(argc > 1 ? argv[1] : "mesh.png", draw(gpu));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mesh: %s\n", error.what());
    return 1;
  }
}

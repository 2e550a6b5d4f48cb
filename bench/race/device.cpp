#include "device.h"

#include <cstring>
#include <utility>

namespace {

void expect_success(VkResult result, const char* what) {
  if (result < 0) throw std::runtime_error(std::string(what) + " gave " + std::to_string(result));
}
#define CALL(function, ...) expect_success(function(__VA_ARGS__), #function)

bool needs_64_bits(std::span<const char> spirv, const VkPhysicalDeviceFeatures& features) {
  constexpr std::uint32_t kOpCapability = 0x00020011, kFloat64 = 10, kInt64 = 11;
  std::uint32_t words[2];
  for (std::size_t at = 20; at + sizeof words <= spirv.size(); at += sizeof words) {
    std::memcpy(words, &spirv[at], sizeof words);
    if (words[0] != kOpCapability) break;
    if ((words[1] == kFloat64 && !features.shaderFloat64) || (words[1] == kInt64 && !features.shaderInt64)) return true;
  }
  return false;
}

}  // namespace

Device::Device(const Kernel& kernel, bool robust) : kernel_(kernel) {
  open(robust);
  bind_resources();
}

void Device::open(bool robust) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance{};
  CALL(vkCreateInstance, &instance_info, nullptr, &instance);
  std::uint32_t count = 1;
  CALL(vkEnumeratePhysicalDevices, instance, &count, &physical_);
  if (count == 0) throw std::runtime_error("no device");

  // Every feature that it has is switched on, but for robust access.
  VkPhysicalDeviceVulkan12Features newest{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &newest};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
  vkGetPhysicalDeviceFeatures2(physical_, &features);
  features.features.robustBufferAccess = robust;
  if (needs_64_bits(kernel_.spirv, features.features)) throw std::runtime_error("no 64-bit types");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue_info};
  CALL(vkCreateDevice, physical_, &device_info, nullptr, &device_);
  vkGetDeviceQueue(device_, 0, 0, &queue_);
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  CALL(vkCreateCommandPool, device_, &pool_info, nullptr, &pool_);
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) const {
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 || (kinds.memoryTypes[type].propertyFlags & wanted) != wanted) ++type;
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  VkDeviceMemory memory{};
  CALL(vkAllocateMemory, device_, &allocation, nullptr, &memory);
  return memory;
}

VkBuffer Device::make_buffer(std::size_t bytes, void*& contents) const {
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
  VkBuffer buffer{};
  CALL(vkCreateBuffer, device_, &info, nullptr, &buffer);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  // Vulkan promises such a type for every buffer.
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CALL(vkBindBufferMemory, device_, buffer, memory, 0);
  CALL(vkMapMemory, device_, memory, 0, VK_WHOLE_SIZE, 0, &contents);
  return buffer;
}

VkDescriptorImageInfo Device::make_texture(const TexturePlan& plan, std::uint32_t seed) const {
  const VkImageCreateInfo info = plan.image();
  VkImage image{};
  CALL(vkCreateImage, device_, &info, nullptr, &image);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  CALL(vkBindImageMemory, device_, image, allocate(needs, 0), 0);
  void* texels = nullptr;
  VkBuffer staging = make_buffer(plan.bytes(), texels);
  plan.fill(texels, seed);

  VkCommandBuffer commands = begin_commands();
  VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                               .image = image,
                               .subresourceRange = {plan.aspect(), 0, plan.levels, 0, plan.layers()}};
  const auto change_layout = [&](VkImageLayout layout) {
    constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    barrier.oldLayout = std::exchange(barrier.newLayout, layout);
    vkCmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  };
  change_layout(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  vkCmdCopyBufferToImage(commands, staging, image, barrier.newLayout, plan.levels, plan.copies().data());
  change_layout(VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  CALL(vkEndCommandBuffer, commands);
  run(commands);

  const VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   nullptr,
                                   0,
                                   image,
                                   plan.view,
                                   plan.format,
                                   {},
                                   barrier.subresourceRange};
  VkDescriptorImageInfo texture{.imageLayout = barrier.newLayout};
  CALL(vkCreateImageView, device_, &view, nullptr, &texture.imageView);
  CALL(vkCreateSampler, device_, &plan.sampler, nullptr, &texture.sampler);
  return texture;
}

void Device::bind_resources() {
  constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                             kTexture = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  const auto buffers = static_cast<std::uint32_t>(kernel_.buffers.size());
  const auto count = static_cast<std::uint32_t>(buffers + kernel_.textures.size());
  std::vector<VkDescriptorSetLayoutBinding> slots(count);
  std::vector<VkDescriptorPoolSize> sizes(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    sizes[i] = {i < buffers ? kStorage : kTexture,
                i < buffers ? kernel_.buffers[i].parts : kernel_.textures[i - buffers].count};
    slots[i] = {i, sizes[i].type, sizes[i].descriptorCount, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count,
                                                 slots.data()};
  VkDescriptorSetLayout set_layout{};
  CALL(vkCreateDescriptorSetLayout, device_, &set_info, nullptr, &set_layout);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  const VkPipelineLayoutCreateInfo layout_info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &range};
  CALL(vkCreatePipelineLayout, device_, &layout_info, nullptr, &layout_);

  const VkDescriptorPoolCreateInfo pool_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, count, sizes.data()};
  VkDescriptorPool pool{};
  CALL(vkCreateDescriptorPool, device_, &pool_info, nullptr, &pool);
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                               &set_layout};
  CALL(vkAllocateDescriptorSets, device_, &allocation, &set_);
  for (std::uint32_t i = 0; i < buffers; ++i) {
    const BufferPlan& plan = kernel_.buffers[i];
    VkDescriptorBufferInfo part{make_buffer(plan.bytes(), mapped.emplace_back()), 0, plan.bytes() / plan.parts};
    for (std::uint32_t element = 0; element < plan.parts; ++element, part.offset += part.range) {
      const VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, i, element, 1, kStorage, nullptr, &part};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
  }
  for (std::uint32_t i = buffers; i < count; ++i) {
    for (std::uint32_t element = 0; element < slots[i].descriptorCount; ++element) {
      const VkDescriptorImageInfo texture = make_texture(kernel_.textures[i - buffers], i << 16 | element);
      const VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, i, element, 1, kTexture, &texture};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
  }
}

void Device::refill_buffers() const {
  for (std::uint32_t i = 0; i < mapped.size(); ++i) kernel_.buffers[i].fill(mapped[i], i + 1);
}

VkPipeline Device::compile(std::span<const std::byte> spirv) const {
  const VkShaderModuleCreateInfo module_info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(),
                                             reinterpret_cast<const std::uint32_t*>(spirv.data())};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout_};
  info.stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"};
  CALL(vkCreateShaderModule, device_, &module_info, nullptr, &info.stage.module);
  VkPipeline pipeline{};
  CALL(vkCreateComputePipelines, device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  return pipeline;
}

VkCommandBuffer Device::begin_commands() const {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands{};
  CALL(vkAllocateCommandBuffers, device_, &allocation, &commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CALL(vkBeginCommandBuffer, commands, &begin);
  return commands;
}

VkCommandBuffer Device::record(VkPipeline pipeline, const std::array<std::uint32_t, 3>& groups) const {
  VkCommandBuffer commands = begin_commands();
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0, nullptr);
  if (!kernel_.push.empty())
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * kernel_.push.size(), kernel_.push.data());
  vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
  CALL(vkEndCommandBuffer, commands);
  return commands;
}

void Device::run(VkCommandBuffer commands) const {
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  CALL(vkQueueSubmit, queue_, 1, &info, VK_NULL_HANDLE);
  CALL(vkQueueWaitIdle, queue_);
}

#include "device.h"

#include <cstring>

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
  bind_buffers();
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

VkBuffer Device::make_buffer(std::size_t bytes) {
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  VkBuffer buffer{};
  CALL(vkCreateBuffer, device_, &info, nullptr, &buffer);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);

  // Vulkan promises such a type for every buffer.
  constexpr VkMemoryPropertyFlags kWanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 || (kinds.memoryTypes[type].propertyFlags & kWanted) != kWanted)
    ++type;
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  VkDeviceMemory memory{};
  CALL(vkAllocateMemory, device_, &allocation, nullptr, &memory);
  CALL(vkBindBufferMemory, device_, buffer, memory, 0);
  CALL(vkMapMemory, device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped.emplace_back());
  return buffer;
}

void Device::bind_buffers() {
  constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const auto count = static_cast<std::uint32_t>(kernel_.buffers.size());
  std::vector<VkDescriptorSetLayoutBinding> slots(count);
  for (std::uint32_t i = 0; i < count; ++i) slots[i] = {i, kStorage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count,
                                                 slots.data()};
  VkDescriptorSetLayout set_layout{};
  CALL(vkCreateDescriptorSetLayout, device_, &set_info, nullptr, &set_layout);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  const VkPipelineLayoutCreateInfo layout_info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &range};
  CALL(vkCreatePipelineLayout, device_, &layout_info, nullptr, &layout_);

  const VkDescriptorPoolSize size{kStorage, count};
  const VkDescriptorPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorPool pool{};
  CALL(vkCreateDescriptorPool, device_, &pool_info, nullptr, &pool);
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                               &set_layout};
  CALL(vkAllocateDescriptorSets, device_, &allocation, &set_);
  for (std::uint32_t i = 0; i < count; ++i) {
    const VkDescriptorBufferInfo buffer{make_buffer(kernel_.buffers[i].bytes()), 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, i, 0, 1, kStorage, nullptr, &buffer};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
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

VkCommandBuffer Device::record(VkPipeline pipeline, const std::array<std::uint32_t, 3>& groups) const {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands{};
  CALL(vkAllocateCommandBuffers, device_, &allocation, &commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CALL(vkBeginCommandBuffer, commands, &begin);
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

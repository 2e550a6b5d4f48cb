#include "gpu.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "support/run.h"

namespace weft::test {
namespace {

// The layer's locks would hide the driver's races from the sanitizer, which also finds fault with their order.
#ifdef WEFT_THREAD_SANITIZER
constexpr bool kMayValidate = false;
#else
constexpr bool kMayValidate = true;
#endif

VkBool32 fail_test(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  // The layer may be older than some of the extensions, and says so when they are enabled.
  if (std::string_view(data->pMessage).find("is not supported by this layer") != std::string_view::npos)
    return VK_FALSE;
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

constexpr VkDebugUtilsMessengerCreateInfoEXT kMessenger{
    .sType = STYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    .pfnUserCallback = fail_test,
};

/// Has room for the longest.
struct AnyFeatures {
  VkStructureType type;
  void* next;
  VkBool32 flags[32];
};

constexpr VkStructureType kFeatureStructures[] = {
    STYPE(PHYSICAL_DEVICE_4444_FORMATS_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_ATTACHMENT_FEEDBACK_LOOP_LAYOUT_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_BORDER_COLOR_SWIZZLE_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_COLOR_WRITE_ENABLE_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_DEPTH_CLIP_ENABLE_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_NON_SEAMLESS_CUBE_MAP_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT),
    STYPE(PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
};

}  // namespace

Gpu::Gpu(const GpuOptions& options) {
  create_instance(options.validates && kMayValidate, options.api_version);
  u32 count = 1;
  if (vkEnumeratePhysicalDevices(instance, &count, &physical) != VK_SUCCESS) throw std::runtime_error("no device");
  create_device(options);
}

void Gpu::create_instance(bool validates, u32 api_version) {
  setenv("VK_DRIVER_FILES", WEFT_MANIFEST, 1);
  setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", 1);
  const char* layer = "VK_LAYER_KHRONOS_validation";
  u32 count = 0;
  vkEnumerateInstanceExtensionProperties(nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateInstanceExtensionProperties(nullptr, &count, extensions.data());
  std::vector<const char*> names(count);
  for (u32 i = 0; i < count; ++i) names[i] = extensions[i].extensionName;
  // The layer would keep that cache in the user's home.
  const VkValidationFeatureDisableEXT no_cache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  const VkValidationFeaturesEXT checks{STYPE(VALIDATION_FEATURES_EXT), &kMessenger, 0, nullptr, 1, &no_cache};
  const VkApplicationInfo application{.sType = STYPE(APPLICATION_INFO), .apiVersion = api_version};
  const VkInstanceCreateInfo info{
      STYPE(INSTANCE_CREATE_INFO), &checks, 0, &application, validates, &layer, count, names.data()};
  if (const VkResult result = vkCreateInstance(&info, nullptr, &instance); result != VK_SUCCESS)
    throw std::runtime_error("vkCreateInstance gave " + std::to_string(result));
  const auto create = vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
  EXPECT_VK(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(create)(instance, &kMessenger, nullptr, &messenger_));
}

void Gpu::create_device(const GpuOptions& options) {
  std::vector<AnyFeatures> of_extensions(std::size(kFeatureStructures));
  void* chain = options.more_features;
  for (size_t i = 0; i < of_extensions.size(); ++i) chain = &(of_extensions[i] = {kFeatureStructures[i], chain});
  VkPhysicalDeviceRobustness2FeaturesEXT robust2{STYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT), chain};
  VkPhysicalDeviceVulkan13Features v13{STYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &robust2};
  VkPhysicalDeviceVulkan12Features v12{STYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &v13};
  VkPhysicalDeviceVulkan11Features v11{STYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &v12};
  VkPhysicalDeviceFeatures2 features{STYPE(PHYSICAL_DEVICE_FEATURES_2), &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  features.features.robustBufferAccess = robust2.robustBufferAccess2 = robust2.nullDescriptor = options.is_robust;

  u32 count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, extensions.data());
  std::vector<const char*> names(count);
  for (u32 i = 0; i < count; ++i) names[i] = extensions[i].extensionName;

  const float priorities[4] = {};
  const VkDeviceQueueCreateInfo queues{STYPE(DEVICE_QUEUE_CREATE_INFO), nullptr, 0, 0, 4, priorities};
  const VkDeviceCreateInfo info{STYPE(DEVICE_CREATE_INFO), &features, 0, 1, &queues, 0, nullptr, count, names.data()};
  if (vkCreateDevice(physical, &info, nullptr, &device) != VK_SUCCESS) throw std::runtime_error("no logical device");
}

Gpu::~Gpu() {
  vkDestroyDevice(device, nullptr);
  const auto destroy = vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT");
  reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(destroy)(instance, messenger_, nullptr);
  vkDestroyInstance(instance, nullptr);
}

Client::Client(const Gpu& gpu, u32 queue_index) : physical(gpu.physical), device(gpu.device) {
  vkGetDeviceQueue(device, 0, queue_index, &queue);
  command_pool_ = make(vkCreateCommandPool, vkDestroyCommandPool,
                       {STYPE(COMMAND_POOL_CREATE_INFO), nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
  constexpr u32 kPlenty = 1024;
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, kPlenty}};
  for (int type = 0; type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT; ++type)
    sizes.push_back({static_cast<VkDescriptorType>(type), kPlenty});
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{STYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO),
                                                            nullptr, 16};
  descriptor_pool_ = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                          {STYPE(DESCRIPTOR_POOL_CREATE_INFO), &blocks, VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                           kPlenty, static_cast<u32>(sizes.size()), sizes.data()});
}

Client::~Client() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

VkDeviceMemory Client::memory(VkDeviceSize bytes) {
  const VkMemoryAllocateFlagsInfo flags{STYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory, {STYPE(MEMORY_ALLOCATE_INFO), &flags, bytes});
}

GpuBuffer Client::buffer(const std::vector<u32>& words) {
  constexpr VkBufferUsageFlags kEveryUse =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
      VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
  constexpr VkDeviceSize kOffset = 256;  // So that a driver which ignores it is caught.
  VkBuffer handle =
      make(vkCreateBuffer, vkDestroyBuffer, {STYPE(BUFFER_CREATE_INFO), nullptr, 0, words.size() * 4, kEveryUse});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, handle, &needs);
  VkDeviceMemory backing = memory(kOffset + needs.size);
  EXPECT_VK(vkBindBufferMemory(device, handle, backing, kOffset));
  void* mapped = nullptr;
  EXPECT_VK(vkMapMemory(device, backing, kOffset, VK_WHOLE_SIZE, 0, &mapped));
  std::copy(words.begin(), words.end(), static_cast<u32*>(mapped));
  return {handle, {static_cast<u32*>(mapped), words.size()}};
}

VkDescriptorSetLayout Client::set_layout(std::vector<VkDescriptorSetLayoutBinding> bindings,
                                         VkDescriptorSetLayoutCreateFlags flags,
                                         const std::vector<VkDescriptorBindingFlags>& binding_flags) {
  for (VkDescriptorSetLayoutBinding& binding : bindings)
    if (binding.stageFlags == 0) binding.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo more{STYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
                                                         nullptr, static_cast<u32>(binding_flags.size()),
                                                         binding_flags.data()};
  return make(
      vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
      {STYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &more, flags, static_cast<u32>(bindings.size()), bindings.data()});
}

VkPipelineLayout Client::pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets, VkShaderStageFlags stages) {
  const VkPushConstantRange push{stages, 0, 256};
  return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
              {STYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr, 0, static_cast<u32>(sets.size()), sets.data(), 1, &push});
}

VkDescriptorSet Client::set(VkDescriptorSetLayout layout, u32 variable_count) {
  const VkDescriptorSetVariableDescriptorCountAllocateInfo counts{
      STYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO), nullptr, 1, &variable_count};
  const VkDescriptorSetAllocateInfo info{STYPE(DESCRIPTOR_SET_ALLOCATE_INFO), variable_count > 0 ? &counts : nullptr,
                                         descriptor_pool_, 1, &layout};
  VkDescriptorSet set{};
  EXPECT_VK(vkAllocateDescriptorSets(device, &info, &set));
  return set;
}

void Client::write(VkDescriptorSet set, u32 binding, const std::vector<VkDescriptorBufferInfo>& buffers,
                   VkDescriptorType type) const {
  const VkWriteDescriptorSet write{STYPE(WRITE_DESCRIPTOR_SET),      nullptr, set,     binding,       0,
                                   static_cast<u32>(buffers.size()), type,    nullptr, buffers.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

VkComputePipelineCreateInfo Client::pipeline_info(const std::vector<u32>& spirv, VkPipelineLayout layout) {
  VkShaderModule module = make(vkCreateShaderModule, vkDestroyShaderModule,
                               {STYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, spirv.size() * 4, spirv.data()});
  return {.sType = STYPE(COMPUTE_PIPELINE_CREATE_INFO),
          .stage = {STYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
          .layout = layout};
}

VkPipeline Client::pipeline(std::string_view glsl, VkPipelineLayout layout, const AdjustPipeline& adjust) {
  return pipeline(compile_glsl(glsl), layout, adjust);
}

VkPipeline Client::pipeline(const std::vector<u32>& spirv, VkPipelineLayout layout, const AdjustPipeline& adjust) {
  VkComputePipelineCreateInfo info = pipeline_info(spirv, layout);
  if (adjust) adjust(info);
  VkPipeline pipeline{};
  if (vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline) != VK_SUCCESS)
    throw std::runtime_error("the pipeline was refused");
  return own(pipeline);
}

VkPipeline Client::own(VkPipeline pipeline) {
  cleanups_.emplace_back([=, this] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

Client::Program Client::program(std::string_view glsl, const std::vector<VkDescriptorBufferInfo>& buffers,
                                const AdjustPipeline& adjust) {
  return program(compile_glsl(glsl), buffers, adjust);
}

Client::Program Client::program(const std::vector<u32>& spirv, const std::vector<VkDescriptorBufferInfo>& buffers,
                                const AdjustPipeline& adjust) {
  std::vector<VkDescriptorSetLayoutBinding> bindings(buffers.size());
  for (u32 i = 0; i < buffers.size(); ++i) bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  VkDescriptorSetLayout layout = set_layout(bindings);
  Program program{.layout = pipeline_layout({layout}), .set = set(layout)};
  program.pipeline = pipeline(spirv, program.layout, adjust);
  write(program.set, 0, buffers);
  return program;
}

void Client::Program::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  if (set) vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
}

void Client::Program::dispatch(VkCommandBuffer commands, u32 groups) const {
  bind(commands);
  vkCmdDispatch(commands, groups, 1, 1);
  barrier(commands);
}

VkFence Client::fence() { return make(vkCreateFence, vkDestroyFence, {STYPE(FENCE_CREATE_INFO)}); }

VkSemaphore Client::timeline(u64 value) {
  const VkSemaphoreTypeCreateInfo type{STYPE(SEMAPHORE_TYPE_CREATE_INFO), nullptr, VK_SEMAPHORE_TYPE_TIMELINE, value};
  return make(vkCreateSemaphore, vkDestroySemaphore, {STYPE(SEMAPHORE_CREATE_INFO), &type});
}

VkCommandBuffer Client::record(const Record& body, VkCommandBufferLevel level,
                               const VkCommandBufferInheritanceInfo* in_pass) {
  const VkCommandBufferAllocateInfo info{STYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr, command_pool_, level, 1};
  VkCommandBuffer commands{};
  EXPECT_VK(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferInheritanceInfo inherited{STYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
  VkCommandBufferBeginInfo begin{STYPE(COMMAND_BUFFER_BEGIN_INFO), nullptr,
                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, in_pass ? in_pass : &inherited};
  if (in_pass) begin.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
  EXPECT_VK(vkBeginCommandBuffer(commands, &begin));
  body(commands);
  EXPECT_VK(vkEndCommandBuffer(commands));
  return commands;
}

void Client::submit(VkCommandBuffer commands, VkFence fence) const {
  const VkSubmitInfo info{.sType = STYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
  EXPECT_VK(vkQueueSubmit(queue, 1, &info, fence));
}

void Client::run(const Record& body) {
  submit(record(body));
  EXPECT_VK(vkQueueWaitIdle(queue));
}

void barrier(VkCommandBuffer commands) {
  constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkMemoryBarrier all{STYPE(MEMORY_BARRIER), nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, kAll, kAll | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
}

}  // namespace weft::test

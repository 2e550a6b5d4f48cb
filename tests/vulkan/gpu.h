// Weft's device, reached through the real loader. Anything that the validation layer says fails the test.
#pragma once

#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <functional>
#include <span>
#include <vector>

#include "base/id.h"

#define EXPECT_VK(call) EXPECT_EQ(call, VK_SUCCESS)
/// A structure's type, without its long prefix.
#define STYPE(name) VK_STRUCTURE_TYPE_##name
/// An extension's function, which the loader does not export.
#define DEVICE_FUNCTION(device, name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

namespace weft::test {

struct GpuOptions {
  bool is_robust = false;         ///< Every other feature and extension is always on.
  bool validates = true;          ///< Off to give the driver bad input, or to see it without the layer.
  void* more_features = nullptr;  ///< A structure that is newer than the layer may be.
  u32 api_version = VK_API_VERSION_1_3;
};

class Gpu {
 public:
  explicit Gpu(const GpuOptions& options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  VkInstance instance{};
  VkPhysicalDevice physical{};
  VkDevice device{};

 private:
  void create_instance(bool validates, u32 api_version);
  void create_device(const GpuOptions& options);

  VkDebugUtilsMessengerEXT messenger_{};
};

struct GpuBuffer {
  VkBuffer handle{};
  std::span<u32> words;

  std::vector<u32> read() const { return {words.begin(), words.end()}; }
  VkDescriptorBufferInfo whole() const { return {handle, 0, VK_WHOLE_SIZE}; }
};

/// Makes objects for one thread, and destroys them when it ends.
class Client {
 public:
  using Record = std::function<void(VkCommandBuffer)>;
  using AdjustPipeline = std::function<void(VkComputePipelineCreateInfo&)>;

  /// A pipeline with its set of storage buffers, from binding 0 on.
  struct Program {
    VkPipelineLayout layout{};
    VkPipeline pipeline{};
    VkDescriptorSet set{};

    void bind(VkCommandBuffer commands) const;
    void dispatch(VkCommandBuffer commands, u32 groups = 1) const;
  };

  explicit Client(const Gpu& gpu, u32 queue_index = 0);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// Calls a vkCreate function, and later its vkDestroy.
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle{};
    EXPECT_VK(create(device, &info, nullptr, &handle));
    cleanups_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkDeviceMemory memory(VkDeviceSize bytes);
  /// For every use.
  GpuBuffer buffer(const std::vector<u32>& words);
  GpuBuffer zeros(size_t words) { return buffer(std::vector<u32>(words)); }

  /// Stage flags that are left out stand for compute.
  VkDescriptorSetLayout set_layout(std::vector<VkDescriptorSetLayoutBinding> bindings,
                                   VkDescriptorSetLayoutCreateFlags flags = 0,
                                   const std::vector<VkDescriptorBindingFlags>& binding_flags = {});
  /// With 256 bytes of push constants.
  VkPipelineLayout pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets,
                                   VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT);
  VkDescriptorSet set(VkDescriptorSetLayout layout, u32 variable_count = 0);
  void write(VkDescriptorSet set, u32 binding, const std::vector<VkDescriptorBufferInfo>& buffers,
             VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) const;

  /// Destroys it later.
  VkPipeline own(VkPipeline pipeline);
  VkComputePipelineCreateInfo pipeline_info(const std::vector<u32>& spirv, VkPipelineLayout layout);
  VkPipeline pipeline(const std::vector<u32>& spirv, VkPipelineLayout layout, const AdjustPipeline& adjust = {});
  VkPipeline pipeline(std::string_view glsl, VkPipelineLayout layout, const AdjustPipeline& adjust = {});
  Program program(const std::vector<u32>& spirv, const std::vector<VkDescriptorBufferInfo>& buffers,
                  const AdjustPipeline& adjust = {});
  Program program(std::string_view glsl, const std::vector<VkDescriptorBufferInfo>& buffers,
                  const AdjustPipeline& adjust = {});

  VkFence fence();
  VkSemaphore timeline(u64 value = 0);

  VkCommandBuffer record(const Record& body, VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                         const VkCommandBufferInheritanceInfo* in_pass = nullptr);
  void submit(VkCommandBuffer commands, VkFence fence = VK_NULL_HANDLE) const;
  /// Records, submits and waits.
  void run(const Record& body);

  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue{};

 private:
  std::vector<std::function<void()>> cleanups_;
  VkCommandPool command_pool_{};
  VkDescriptorPool descriptor_pool_{};
};

/// Orders everything before it against everything after.
void barrier(VkCommandBuffer commands);

/// A fixture that is a client of a device of its own.
class Driver : public testing::Test, private Gpu, public Client {
 protected:
  explicit Driver(const GpuOptions& options = {}) : Gpu(options), Client(static_cast<Gpu&>(*this)) {}
  const Gpu& gpu() const { return *this; }

  using Client::device;
  using Client::physical;
};

class RobustDriver : public Driver {
 protected:
  RobustDriver() : Driver({.is_robust = true}) {}
};

class UnvalidatedDriver : public Driver {
 protected:
  UnvalidatedDriver() : Driver({.validates = false}) {}
};

}  // namespace weft::test

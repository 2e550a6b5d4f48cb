// Wherever the host refuses memory or a thread, a call gives Vulkan's error, changes nothing and leaks nothing.
#include <thread>

#include "../vulkan/canvas.h"
#include "host.h"
#include "support/environment.h"
#include "support/run.h"

namespace weft::test {
namespace {

constexpr GpuOptions kNoLayer{.validates = false};

bool is_out_of_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/// Makes a call under a refusal, and gives its result.
using Refusing = std::function<VkResult(const std::function<VkResult()>&)>;

/// Repeats `attempt`, refusing a later request each time, until its call needs no more. A compile makes thousands, so
/// the steps grow, unless WEFT_REFUSAL_STEP fixes them.
void sweep(i64 count, const std::function<void(const Refusing&)>& attempt) {
  const char* fixed_step = std::getenv("WEFT_REFUSAL_STEP");
  bool has_refused = true;
  for (i64 granted = 0; has_refused && !testing::Test::HasFailure();) {
    SCOPED_TRACE(testing::Message() << "after " << granted << " requests");
    attempt([&](const std::function<VkResult()>& call) {
      const MemoryRefusal refusal(granted, count);
      const VkResult result = call();
      has_refused = MemoryRefusal::has_refused();
      return result;
    });
    EXPECT_TRUE(has_refused || granted > 0 || count == 1)
        << "the call needs no memory, or the driver has another `new`";
    granted += fixed_step != nullptr ? std::stoi(fixed_step) : 1 + granted / 5;
  }
}

/// A cache may grow in any one sweep, when another thread happens to do the work. A leak grows in every sweep.
void refuse_each_request(const std::function<void(const Refusing&)>& attempt) {
  const ScopedSetting quiet("WEFT_LOG", "quiet");
  sweep(MemoryRefusal::kAll, attempt);
  i64 growth = 1;
  for (u32 sweeps = 0; growth > 0 && sweeps < 6; ++sweeps) {
    const i64 before = live_blocks();
    sweep(1, attempt);
    growth = live_blocks() - before;
  }
  EXPECT_LE(growth, 0);
}

/// What has no result must need no memory.
void without_memory(const std::function<void()>& call) {
  bool has_asked = false;
  {
    const MemoryRefusal refusal(0, MemoryRefusal::kAll);
    call();
    has_asked = MemoryRefusal::has_refused();
  }
  EXPECT_FALSE(has_asked);
}

constexpr const char* kSampling = R"(
  layout(local_size_x = 32) in;
  layout(binding = 0) buffer B { uint red; };
  layout(binding = 1) uniform sampler2D picture;
  shared uint parts[32];
  void main() {
    parts[gl_LocalInvocationIndex] = uint(textureLod(picture, vec2(0.3), 0).r * 255 + 0.5);
    barrier();
    atomicMax(red, parts[31 - gl_LocalInvocationIndex]);
  })";

Pen pen_of_every_stage() {
  Pen pen;
  pen.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  pen.tessellation.patchControlPoints = 3;
  pen.control = R"(
    layout(vertices = 3) out;
    void main() {
      gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
      gl_TessLevelOuter = float[](3, 3, 3, 3);
      gl_TessLevelInner[0] = 3;
    })";
  pen.evaluation = R"(
    layout(triangles) in;
    void main() { gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; })";
  pen.geometry = R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) flat out float digit;
    void main() { for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; digit = 7; EmitVertex(); } })";
  return pen;
}

class Refusals : public Canvas {
 protected:
  Refusals() : Canvas(kNoLayer) {}

  template <class Info, class Handle>
  void try_making(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    refuse_each_request([&](const Refusing& refusing) {
      Handle handle{};
      const VkResult result = refusing([&] { return create(device, &info, nullptr, &handle); });
      EXPECT_TRUE(result == VK_SUCCESS || is_out_of_memory(result)) << result;
      if (result == VK_SUCCESS) without_memory([&] { destroy(device, handle, nullptr); });
    });
  }

  /// Two at once, so that other threads meet the refusal too.
  template <class Info, class Create>
  void try_pipelines(Create create, const Info& info) {
    const Info infos[] = {info, info};
    refuse_each_request([&](const Refusing& refusing) {
      VkPipeline made[2];
      const VkResult result = refusing([&] { return create(device, VK_NULL_HANDLE, 2, infos, nullptr, made); });
      EXPECT_EQ(result, made[0] && made[1] ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY);
      for (VkPipeline one : made) without_memory([&] { vkDestroyPipeline(device, one, nullptr); });
    });
  }
};

TEST_F(Refusals, OfAnInstanceAndADevice) {
  refuse_each_request([&](const Refusing& refusing) {
    VkInstance instance{};
    VkDevice other{};
    const VkResult result = refusing([&] {
      const VkInstanceCreateInfo instance_info{STYPE(INSTANCE_CREATE_INFO)};
      if (const VkResult made = vkCreateInstance(&instance_info, nullptr, &instance)) return made;
      const float priority = 0;
      const VkDeviceQueueCreateInfo queues{STYPE(DEVICE_QUEUE_CREATE_INFO), nullptr, 0, 0, 1, &priority};
      const VkDeviceCreateInfo info{STYPE(DEVICE_CREATE_INFO), nullptr, 0, 1, &queues};
      return vkCreateDevice(physical, &info, nullptr, &other);
    });
    EXPECT_EQ(result, other ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY);
    without_memory([&] {
      vkDestroyDevice(other, nullptr);
      vkDestroyInstance(instance, nullptr);
    });
  });
}

TEST_F(Refusals, OfObjects) {
  try_making(vkAllocateMemory, vkFreeMemory, {STYPE(MEMORY_ALLOCATE_INFO), nullptr, 1 << 20});
  try_making(vkCreateQueryPool, vkDestroyQueryPool,
             {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 10});
  try_making(vkCreateSampler, vkDestroySampler, {STYPE(SAMPLER_CREATE_INFO)});
  const std::vector<u32> words = compile_glsl(kSampling);
  try_making(vkCreateShaderModule, vkDestroyShaderModule,
             {STYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, words.size() * 4, words.data()});
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
  try_making(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
             {STYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1, &binding});
  VkDescriptorSetLayout layout = set_layout({binding});
  try_making(vkCreatePipelineLayout, vkDestroyPipelineLayout,
             {STYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr, 0, 1, &layout});
  const VkAttachmentReference unused{VK_ATTACHMENT_UNUSED};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &unused};
  try_making(vkCreateRenderPass, vkDestroyRenderPass,
             {STYPE(RENDER_PASS_CREATE_INFO), nullptr, 0, 0, nullptr, 1, &subpass});
}

TEST_F(Refusals, OfComputePipelines) {
  VkPipelineLayout layout = pipeline_layout(
      {set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1}})});
  try_pipelines(vkCreateComputePipelines, Client::pipeline_info(compile_glsl(kSampling), layout));
}

TEST_F(Refusals, OfGraphicsPipelines) { try_pipelines(vkCreateGraphicsPipelines, pipeline_info(pen_of_every_stage())); }

TEST_F(Refusals, WhileRecordingShowAtTheEnd) {
  const GpuImage target = image();
  const Rendering rendering({target});
  VkPipeline pen = pipeline(Pen());
  const GpuBuffer corners = vertices(rect(0, 0, 4, 4, 7));
  VkCommandBuffer commands = record([](VkCommandBuffer) {});
  refuse_each_request([&](const Refusing& refusing) {
    const VkResult result = refusing([&] {
      const VkCommandBufferBeginInfo begin{STYPE(COMMAND_BUFFER_BEGIN_INFO)};
      if (const VkResult begun = vkBeginCommandBuffer(commands, &begin)) return begun;
      rendering.begin(commands);
      vkCmdBindPipeline(commands, kDraws, pen);
      const VkDeviceSize offset = 0;
      vkCmdBindVertexBuffers(commands, 0, 1, &corners.handle, &offset);
      for (int i = 0; i < 300; ++i) vkCmdDraw(commands, 6, 1, 0, 0);
      vkCmdEndRendering(commands);
      return vkEndCommandBuffer(commands);
    });
    if (result == VK_SUCCESS) {
      submit(commands);
      EXPECT_VK(vkQueueWaitIdle(queue));
    } else {
      EXPECT_EQ(result, VK_ERROR_OUT_OF_HOST_MEMORY);
    }
    EXPECT_VK(vkResetCommandBuffer(commands, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT));
  });
  EXPECT_EQ(picture(target), rows_of("7777"));
}

/// Runs commands that wait for one binary semaphore and signal another. Gives whether they ran, which they must have
/// unless the device is lost. A submission that is refused is made again, and must find the semaphores as they were.
bool run_refusing(Client& client, VkCommandBuffer commands, const Refusing& refusing) {
  const VkSemaphoreCreateInfo binary{STYPE(SEMAPHORE_CREATE_INFO)};
  VkSemaphore before = client.make(vkCreateSemaphore, vkDestroySemaphore, binary);
  VkSemaphore after = client.make(vkCreateSemaphore, vkDestroySemaphore, binary);
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo first{.sType = STYPE(SUBMIT_INFO), .signalSemaphoreCount = 1, .pSignalSemaphores = &before};
  const VkSubmitInfo work{STYPE(SUBMIT_INFO), nullptr, 1, &before, &stage, 1, &commands, 1, &after};
  EXPECT_VK(vkQueueSubmit(client.queue, 1, &first, VK_NULL_HANDLE));
  VkFence fence = client.fence();
  VkResult submitted = VK_SUCCESS;
  VkResult result = refusing([&] {
    submitted = vkQueueSubmit(client.queue, 1, &work, fence);
    return submitted != VK_SUCCESS ? submitted : vkWaitForFences(client.device, 1, &fence, VK_TRUE, UINT64_MAX);
  });
  if (submitted == VK_ERROR_OUT_OF_HOST_MEMORY) {
    EXPECT_VK(vkQueueSubmit(client.queue, 1, &work, fence));
  }
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY) result = vkWaitForFences(client.device, 1, &fence, VK_TRUE, UINT64_MAX);
  EXPECT_TRUE(result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST) << result;
  return result == VK_SUCCESS;
}

TEST_F(Refusals, WhileDrawingLoseTheDeviceOrDoNoHarm) {
  const Pen pen = pen_of_every_stage();
  pipeline(pen);  // Later ones share its kernels.
  refuse_each_request([&](const Refusing& refusing) {
    const test::Gpu gpu(kNoLayer);
    Painter painter(gpu);
    const GpuImage target = painter.image();
    VkCommandBuffer commands = painter.record([&](VkCommandBuffer own) {
      Rendering({target}).begin(own);
      vkCmdBindPipeline(own, kDraws, painter.pipeline(pen));
      painter.draw(own, rect(-1e5, -1e5, 1e5, 2));
      vkCmdEndRendering(own);
    });
    if (!run_refusing(painter, commands, refusing)) return;
    EXPECT_EQ(painter.picture(target), "7777 7777 0000 0000");
  });
}

// A routine is compiled at its first call, from inside the kernel.
TEST_F(Refusals, WhileSamplingLoseTheDeviceOrDoNoHarm) {
  const std::vector<u32> words = compile_glsl(kSampling);
  const ScopedSetting quiet("WEFT_LOG", "quiet");
  u32 attempts = 0, losses = 0;
  sweep(MemoryRefusal::kAll, [&](const Refusing& refusing) {
    const test::Gpu gpu(kNoLayer);
    Painter painter(gpu);
    VkDescriptorSetLayout layout = painter.set_layout(
        {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1}});
    Program program{.layout = painter.pipeline_layout({layout}), .set = painter.set(layout)};
    program.pipeline = painter.pipeline(words, program.layout);
    const GpuBuffer out = painter.zeros(1);
    painter.write(program.set, 0, {out.whole()});
    ++attempts;  // Each has modes of its own, since a routine that was compiled is kept.
    const VkSamplerCreateInfo modes{.sType = STYPE(SAMPLER_CREATE_INFO),
                                    .magFilter = static_cast<VkFilter>(attempts % 2),
                                    .minFilter = static_cast<VkFilter>(attempts / 2 % 2),
                                    .addressModeU = static_cast<VkSamplerAddressMode>(attempts / 4 % 3),
                                    .addressModeV = static_cast<VkSamplerAddressMode>(attempts / 12 % 3),
                                    .maxLod = 1};
    const VkDescriptorImageInfo picture{painter.make(vkCreateSampler, vkDestroySampler, modes), painter.image().view,
                                        kGeneral};
    const VkWriteDescriptorSet write{STYPE(WRITE_DESCRIPTOR_SET),
                                     nullptr,
                                     program.set,
                                     1,
                                     0,
                                     1,
                                     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                     &picture};
    without_memory([&] { vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr); });
    const bool has_run =
        run_refusing(painter, painter.record([&](VkCommandBuffer own) { program.dispatch(own, 4); }), refusing);
    losses += has_run ? 0 : 1;
    EXPECT_TRUE(!has_run || out.words[0] == 9) << out.words[0];
  });
  EXPECT_GT(losses, 0U);
}

TEST(RefusalsOfThreads, LeaveTheWorkToTheThreadThatSubmits) {
  const ScopedSetting threads("WEFT_THREADS", "4");
  const ThreadRefusal refusal;
  ASSERT_THROW(std::jthread([] {}), std::system_error);
  const Gpu gpu(kNoLayer);
  Client client(gpu);
  const GpuBuffer out = client.zeros(2);
  out.words[1] = 100;
  const Client::Program count = client.program(R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer B { uint total, trips; };
    void main() { for (uint i = 0; i < trips; ++i) atomicAdd(total, 1); })",
                                               {out.whole()});
  VkEvent event = client.make(vkCreateEvent, vkDestroyEvent, {STYPE(EVENT_CREATE_INFO)});
  VkFence fence = client.fence();
  client.submit(client.record([&](VkCommandBuffer commands) {
    count.dispatch(commands, 500);
    vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, nullptr, 0,
                    nullptr, 0, nullptr);
    count.dispatch(commands, 500);
  }),
                fence);
  EXPECT_EQ(vkGetFenceStatus(gpu.device, fence), VK_NOT_READY);
  EXPECT_VK(vkSetEvent(gpu.device, event));
  EXPECT_VK(vkGetFenceStatus(gpu.device, fence));
  EXPECT_EQ(out.words[0], 2U * 500 * 8 * 100);
}

}  // namespace
}  // namespace weft::test

// Pipelines, samplers, views and swapchains that are made, run and destroyed leave nothing behind.
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "canvas.h"
#include "support/environment.h"
#include "support/run.h"

// A sanitizer has a heap of its own. This is null without one.
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace weft::test {
namespace {

struct Footprint {
  i64 heap_bytes = 0;
  i64 code_bytes = 0;
  i64 mappings = 0;
  i64 resident_bytes = 0;
};

std::ostream& operator<<(std::ostream& out, const Footprint& size) {
  return out << size.heap_bytes << " bytes of heap, " << size.code_bytes << " of code, " << size.resident_bytes
             << " resident, in " << size.mappings << " mappings";
}

/// malloc counts the small blocks in a thread's cache as in use, so the cache is measured full.
void fill_malloc_cache() {
  std::vector<std::vector<char>> blocks;
  blocks.reserve(4096);
  for (size_t bytes = 24; bytes <= 1032; bytes += 16)
    for (int i = 0; i < 32; ++i) blocks.emplace_back(bytes);
}

i64 live_heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes) return static_cast<i64>(__sanitizer_get_current_allocated_bytes());
  fill_malloc_cache();
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<i64>(heap.uordblks + heap.hblkhd);
}

Footprint measure_footprint() {
  Footprint size{.heap_bytes = live_heap_bytes()};
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line); ++size.mappings) {
    // Small kernels share chunks that are mapped twice, and a large one has private pages.
    if (line.find(" r-xs ") == std::string::npos && line.find(" r-xp 00000000 00:00 0") == std::string::npos) continue;
    size.code_bytes += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
  }
  i64 pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  size.resident_bytes = resident_pages * sysconf(_SC_PAGESIZE);
  return size;
}

class Leaks : public testing::Test {
 protected:
  /// No two pipelines are alike, so that a cache which only grew would show.
  virtual void make_and_run(Painter& client) {
    const u32 seed = ++made_;
    const VkSpecializationMapEntry entry{0, 0, sizeof seed};
    const VkSpecializationInfo specialisation{1, &entry, sizeof seed, &seed};
    const GpuBuffer out = client.zeros(1);
    const Client::Program sum =
        client.program(spirv_, {out.whole()}, [&](auto& info) { info.stage.pSpecializationInfo = &specialisation; });
    client.run([&](VkCommandBuffer commands) { sum.dispatch(commands); });
    EXPECT_EQ(out.words[0], 32 * seed);
  }

  Footprint footprint_after(u32 pipelines) {
    for (u32 i = 0; i < pipelines; ++i) {
      Painter client(gpu_);
      make_and_run(client);
    }
    return measure_footprint();
  }

  void expect_flat(u32 pipelines) {
    // The first ones start the pool's thread, and fill the allocator's caches.
    const Footprint before = footprint_after(100), after = footprint_after(pipelines);
    std::cout << "before: " << before << "\nafter:  " << after << '\n';
    EXPECT_LT(after.heap_bytes - before.heap_bytes, kCacheBytes);
    EXPECT_EQ(after.code_bytes, before.code_bytes);
  }

  /// How much the cache of the pool's thread may vary by. It is less than 16 bytes for each of 500 pipelines.
  static constexpr i64 kCacheBytes = 8000;

  ScopedSetting threads_{"WEFT_THREADS", "1"}, engine_{"WEFT_ENGINE", "jit"};
  Gpu gpu_{{.validates = false}};
  u32 made_ = 0;

 private:
  const std::vector<u32> spirv_ = compile_glsl(R"(
    layout(local_size_x = 32) in;
    layout(constant_id = 0) const uint seed = 0;
    layout(binding = 0) buffer B { uint total; };
    shared uint parts[32];
    void main() {
      parts[gl_LocalInvocationIndex] = seed;
      barrier();
      atomicAdd(total, parts[31 - gl_LocalInvocationIndex]);
    })");
};

TEST_F(Leaks, PipelinesThatAreKeptShow) {
  const Footprint before = footprint_after(1);
  Painter client(gpu_);
  for (int i = 0; i < 300; ++i) make_and_run(client);  // more than fill a chunk
  const Footprint after = measure_footprint();
  EXPECT_GT(after.heap_bytes - before.heap_bytes, kCacheBytes);
  EXPECT_GT(after.code_bytes, before.code_bytes);
}

TEST_F(Leaks, FiveHundredPipelinesLeaveMemoryFlat) { expect_flat(500); }
TEST_F(Leaks, DISABLED_TenThousandPipelinesLeaveMemoryFlat) { expect_flat(10'000); }

class DrawingLeaks : public Leaks {
 protected:
  void make_and_run(Painter& painter) override {
    ++made_;
    VkDescriptorSetLayout layout =
        painter.set_layout({{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    VkDescriptorSet set = painter.set(layout);
    const VkSamplerCreateInfo modes{.sType = STYPE(SAMPLER_CREATE_INFO),
                                    .addressModeU = static_cast<VkSamplerAddressMode>(made_ % 3),
                                    .maxLod = static_cast<float>(made_)};
    const VkDescriptorImageInfo picture{painter.make(vkCreateSampler, vkDestroySampler, modes), painter.image().view,
                                        kGeneral};
    const VkWriteDescriptorSet write{.sType = STYPE(WRITE_DESCRIPTOR_SET),
                                     .dstSet = set,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                     .pImageInfo = &picture};
    vkUpdateDescriptorSets(painter.device, 1, &write, 0, nullptr);

    const Pen pen{.fragment = R"(
      layout(constant_id = 0) const uint seed = 0;
      layout(binding = 0) uniform sampler2D nines;
      layout(location = 0) out vec4 color;
      void main() { color = texture(nines, vec2(0.5)) - ink(seed % 8); })",
                  .layout = painter.graphics_layout({layout})};
    const GpuImage target = painter.image();
    painter.render(Rendering({target}), [&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kDraws, specialised(painter, pen));
      vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &set, 0, nullptr);
      painter.draw(commands, rect(0, 0, 4, 4));
    });
    EXPECT_EQ(painter.picture(target), rows_of(std::string(4, static_cast<char>('9' - made_ % 8))));
    make_swapchain(painter);
  }

 private:
  /// Both stages are given the seed, so that neither's kernel is shared.
  VkPipeline specialised(Painter& painter, const Pen& pen) const {
    const VkSpecializationMapEntry entry{0, 0, sizeof made_};
    const VkSpecializationInfo specialisation{1, &entry, sizeof made_, &made_};
    VkGraphicsPipelineCreateInfo info = painter.pipeline_info(pen);
    std::vector stages(info.pStages, info.pStages + info.stageCount);
    for (VkPipelineShaderStageCreateInfo& stage : stages) stage.pSpecializationInfo = &specialisation;
    info.pStages = stages.data();
    VkPipeline made{};
    EXPECT_VK(vkCreateGraphicsPipelines(painter.device, VK_NULL_HANDLE, 1, &info, nullptr, &made));
    return painter.own(made);
  }

  void make_swapchain(Painter& painter) const {
    const VkHeadlessSurfaceCreateInfoEXT headless{STYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
    VkSurfaceKHR surface{};
    EXPECT_VK(vkCreateHeadlessSurfaceEXT(gpu_.instance, &headless, nullptr, &surface));
    const VkSwapchainCreateInfoKHR info{.sType = STYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                        .surface = surface,
                                        .minImageCount = 3,
                                        .imageFormat = kColorFormat,
                                        .imageExtent = {1 + made_ % 100, 8},
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkSwapchainKHR swapchain{};
    EXPECT_VK(vkCreateSwapchainKHR(painter.device, &info, nullptr, &swapchain));
    vkDestroySwapchainKHR(painter.device, swapchain, nullptr);
    vkDestroySurfaceKHR(gpu_.instance, surface, nullptr);
  }
};

TEST_F(DrawingLeaks, TwoHundredRoundsLeaveMemoryFlat) { expect_flat(200); }
TEST_F(DrawingLeaks, DISABLED_TenThousandRoundsLeaveMemoryFlat) { expect_flat(10'000); }

}  // namespace
}  // namespace weft::test

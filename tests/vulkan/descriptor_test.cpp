#include <sys/mman.h>
#include <fstream>

#include "gpu.h"

namespace weft::test {
namespace {

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkPipelineBindPoint kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;

constexpr const char* kAddFirstToSecond = R"(
  layout(local_size_x = 1) in;
  layout(binding = 0) buffer A { uint a; };
  layout(binding = 1) buffer B { uint b; };
  void main() { b += a; })";

TEST_F(Driver, DynamicOffsetsGoBySetThenBindingThenElement) {
  std::vector<u32> words(24);
  for (u32 i = 0; i < 6; ++i) words[i * 4] = i;
  const GpuBuffer in = buffer(words), out = zeros(4);
  constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                 kMoved = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  VkDescriptorSetLayout first = set_layout({{9, kUniform, 1}, {4, kStorage, 1}, {2, kMoved, 2}});
  VkDescriptorSetLayout second = set_layout({{0, kMoved, 1}});
  const VkDescriptorSet sets[] = {set(first), set(second)};
  write(sets[0], 9, {{in.handle, 0, 16}}, kUniform);
  write(sets[0], 4, {out.whole()});
  write(sets[0], 2, {{in.handle, 0, 16}, {in.handle, 16, 16}}, kMoved);
  write(sets[1], 0, {{in.handle, 0, 16}}, kMoved);
  Program gather{pipeline_layout({set_layout({}), first, second})};
  gather.pipeline = pipeline(R"(
    layout(local_size_x = 1) in;
    layout(set = 1, binding = 2) buffer A { uint value; } a[2];
    layout(set = 1, binding = 4) buffer Out { uvec4 result; };
    layout(set = 1, binding = 9) uniform B { uint b; };
    layout(set = 2, binding = 0) buffer C { uint c; };
    void main() { result = uvec4(a[0].value, a[1].value, b, c); })",
                             gather.layout);
  run([&](VkCommandBuffer commands) {
    const u32 offsets[] = {48, 64, 16, 32};
    vkCmdBindDescriptorSets(commands, kCompute, gather.layout, 1, 2, sets, 4, offsets);
    gather.dispatch(commands);
  });
  EXPECT_EQ(out.read(), (std::vector<u32>{3, 5, 1, 2}));
}

TEST_F(Driver, TemplatesAndCopiesRunOnIntoTheNextBinding) {
  const GpuBuffer a = buffer({5}), b = buffer({10}), unused = zeros(1);
  const Program add = program(kAddFirstToSecond, {unused.whole(), unused.whole()});
  VkDescriptorSetLayout layout = set_layout({{3, kStorage, 1}, {4, kStorage, 1}});
  VkDescriptorSet staging = set(layout);
  const VkDescriptorBufferInfo data[] = {{}, a.whole(), {}, b.whole()};
  const VkDescriptorUpdateTemplateEntry entry{3, 0, 2, kStorage, sizeof data[0], 2 * sizeof data[0]};
  vkUpdateDescriptorSetWithTemplate(
      device, staging,
      make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
           {STYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), nullptr, 0, 1, &entry, {}, layout}),
      data);
  const VkCopyDescriptorSet copy{STYPE(COPY_DESCRIPTOR_SET), nullptr, staging, 3, 0, add.set, 0, 0, 2};
  vkUpdateDescriptorSets(device, 0, nullptr, 1, &copy);
  run([&](VkCommandBuffer commands) { add.dispatch(commands); });
  EXPECT_EQ(b.words[0], 15U);
}

TEST_F(Driver, APushChangesOnlyItsBindingsAndOnlyLaterDispatches) {
  const GpuBuffer one = buffer({1}), ten = buffer({10}), sum = zeros(1);
  Program add{pipeline_layout(
      {set_layout({{0, kStorage, 1}, {1, kStorage, 1}}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR)})};
  add.pipeline = pipeline(kAddFirstToSecond, add.layout);
  const VkDescriptorUpdateTemplateEntry entry{0, 0, 1, kStorage};
  VkDescriptorUpdateTemplate first_only =
      make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
           {STYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), nullptr, 0, 1, &entry,
            VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, VK_NULL_HANDLE, kCompute, add.layout});
  run([&](VkCommandBuffer commands) {
    const VkDescriptorBufferInfo both[] = {one.whole(), sum.whole()}, other = ten.whole();
    const VkWriteDescriptorSet write{
        STYPE(WRITE_DESCRIPTOR_SET), nullptr, VK_NULL_HANDLE, 0, 0, 2, kStorage, nullptr, both};
    DEVICE_FUNCTION(device, vkCmdPushDescriptorSetKHR)(commands, kCompute, add.layout, 0, 1, &write);
    add.dispatch(commands);
    DEVICE_FUNCTION(device, vkCmdPushDescriptorSetWithTemplateKHR)(commands, first_only, add.layout, 0, &other);
    add.dispatch(commands);
  });
  EXPECT_EQ(sum.words[0], 11U);
}

TEST_F(Driver, InlineBlocksAreWrittenAndCopiedInBytes) {
  constexpr auto kInline = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
  const GpuBuffer out = zeros(4);
  VkDescriptorSetLayout layout = set_layout({{0, kInline, 16}, {1, kStorage, 1}, {2, kInline, 8}});
  Program show{.layout = pipeline_layout({layout}), .set = set(layout)};
  show.pipeline = pipeline(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) uniform A { uvec4 a; };
    layout(binding = 1) buffer Out { uvec4 result; };
    layout(binding = 2) uniform B { uvec2 b; };
    void main() { result = uvec4(a.yz, b); })",
                           show.layout);
  write(show.set, 1, {out.whole()});
  const u32 words[] = {7, 8, 9};
  const VkWriteDescriptorSetInlineUniformBlock bytes{STYPE(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), nullptr, 12,
                                                     words};
  const VkWriteDescriptorSet fill{STYPE(WRITE_DESCRIPTOR_SET), &bytes, show.set, 0, 4, 12, kInline};
  const VkCopyDescriptorSet copy{STYPE(COPY_DESCRIPTOR_SET), nullptr, show.set, 0, 8, show.set, 2, 0, 8};
  vkUpdateDescriptorSets(device, 1, &fill, 1, &copy);
  run([&](VkCommandBuffer commands) { show.dispatch(commands); });
  EXPECT_EQ(out.read(), (std::vector<u32>{7, 8, 8, 9}));
}

TEST_F(Driver, AnArrayOfVariableCountIsUpdatedAfterBindingAndIndexedByLane) {
  constexpr VkDescriptorBindingFlags kBindless = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                                 VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                                 VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  VkDescriptorSetLayout layout =
      set_layout({{0, kStorage, 500}}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, {kBindless});
  Program stamp{.layout = pipeline_layout({layout}), .set = set(layout, 4)};
  stamp.pipeline = pipeline(R"(#version 460
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 3) in;
    layout(binding = 0) buffer B { uint words[]; } all[];
    void main() {
      uint i = gl_LocalInvocationIndex;
      all[nonuniformEXT(i)].words[0] = 10 * i + all[nonuniformEXT(i)].words.length();
    })",
                            stamp.layout);
  VkCommandBuffer commands = record([&](VkCommandBuffer recording) { stamp.dispatch(recording); });
  const GpuBuffer a = zeros(1), b = zeros(5), c = zeros(2);
  write(stamp.set, 0, {a.whole(), b.whole(), c.whole()});
  submit(commands);
  EXPECT_VK(vkDeviceWaitIdle(device));
  EXPECT_EQ((std::vector<u32>{a.words[0], b.words[0], c.words[0]}), (std::vector<u32>{1, 15, 22}));
}

TEST_F(RobustDriver, ANullDescriptorReadsZeroAndTakesNoWrites) {
  const GpuBuffer b = buffer({10});
  const VkDescriptorBufferInfo null{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  const Program from_null = program(kAddFirstToSecond, {null, b.whole()});
  const Program to_null = program(kAddFirstToSecond, {b.whole(), null});
  run([&](VkCommandBuffer commands) {
    from_null.dispatch(commands);
    to_null.dispatch(commands);
  });
  EXPECT_EQ(b.words[0], 10U);
}

/// Goes as far as an offset can on both sides of its first buffer, and counts its runs in the second.
constexpr const char* kRoamAndCount = R"(
  layout(local_size_x = 8) in;
  layout(binding = 0) buffer A { uint roamed[]; };
  layout(binding = 1) buffer B { uint runs; };
  void main() {
    uint i = gl_LocalInvocationIndex;
    roamed[i << 27] = roamed[(i << 27) - 1];
    if (i == 0) runs += 1 + roamed.length();
  })";

TEST_F(UnvalidatedDriver, AMissingBufferIsNamedOnceAndHarmsNothing) {
  const GpuBuffer runs = zeros(1);
  VkBuffer without_memory = make(vkCreateBuffer, vkDestroyBuffer,
                                 {STYPE(BUFFER_CREATE_INFO), nullptr, 0, 64, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
  const Program null = program(kRoamAndCount, {{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}, runs.whole()});
  const Program unbacked = program(kRoamAndCount, {{without_memory, 16, 16}, runs.whole()});
  Program unwritten = program(kRoamAndCount, {runs.whole(), runs.whole()});
  unwritten.set = set(set_layout({{0, kStorage, 1}, {1, kStorage, 1}}));
  write(unwritten.set, 1, {runs.whole()});
  for (const Program& faulty : {null, unbacked, unwritten}) {
    testing::internal::CaptureStderr();
    for (int i = 0; i < 2; ++i) run([&](VkCommandBuffer commands) { faulty.dispatch(commands); });
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "weft: a dispatch has no buffer at set 0, binding 0, so what its shader reads there is undefined\n");
  }
  unwritten.set = VK_NULL_HANDLE;
  run([&](VkCommandBuffer commands) { unwritten.dispatch(commands); });
  EXPECT_EQ(runs.words[0], 6U);
}

TEST_F(UnvalidatedDriver, WritesToAMissingBufferKeepNoMemory) {
  const auto resident_pages = [] {
    i64 pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages;
  };
  const Program scatter = program(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { uint words[]; };
    void main() { words[gl_GlobalInvocationID.x * 1024] = 1; })",
                                  {VkDescriptorBufferInfo{}});
  run([&](VkCommandBuffer commands) { scatter.dispatch(commands); });
  const i64 before = resident_pages();
  run([&](VkCommandBuffer commands) { scatter.dispatch(commands, 128); });
  EXPECT_LT(resident_pages() - before, 64 * 128 / 4);
}

TEST_F(UnvalidatedDriver, AGapInAPartiallyBoundSetHarmsNothing) {
  const GpuBuffer runs = zeros(1);
  VkDescriptorSetLayout layout =
      set_layout({{0, kStorage, 1}, {1, kStorage, 1}}, 0, {VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT, 0});
  Program roam{.layout = pipeline_layout({layout}), .set = set(layout)};
  roam.pipeline = pipeline(kRoamAndCount, roam.layout);
  write(roam.set, 1, {runs.whole()});
  testing::internal::CaptureStderr();
  run([&](VkCommandBuffer commands) { roam.dispatch(commands); });
  write(roam.set, 0, {{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}});
  run([&](VkCommandBuffer commands) { roam.dispatch(commands); });
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(runs.words[0], 2U);
}

/// Gives each object a page of its own, which can no longer be read once the object is destroyed.
constexpr VkAllocationCallbacks kUnforgiving{
    .pfnAllocation =
        [](void*, size_t size, size_t, VkSystemAllocationScope) {
          return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        },
    .pfnReallocation = [](void*, void*, size_t, size_t, VkSystemAllocationScope) -> void* { return nullptr; },
    .pfnFree = [](void*, void* page) { mprotect(page, 1, PROT_NONE); },
};

TEST_F(UnvalidatedDriver, APartiallyBoundSetMayNameADestroyedViewThatIsNotUsed) {
  constexpr auto kTexels = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  const GpuBuffer state = buffer({3, 0, 0});
  VkDescriptorSetLayout layout =
      set_layout({{0, kStorage, 1}, {1, kTexels, 1}}, 0, {0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT});
  Program count{.layout = pipeline_layout({layout}), .set = set(layout)};
  count.pipeline = pipeline(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { int trips, uses_view, total; };
    layout(binding = 1) uniform samplerBuffer texels;
    void main() { for (int i = 0; i < trips; ++i) total += uses_view != 0 ? textureSize(texels) : 1; })",
                            count.layout);
  write(count.set, 0, {state.whole()});
  const VkBufferViewCreateInfo info{STYPE(BUFFER_VIEW_CREATE_INFO), nullptr, 0, state.handle,
                                    VK_FORMAT_R32_SFLOAT,           0,       4};
  VkBufferView view{};
  EXPECT_VK(vkCreateBufferView(device, &info, &kUnforgiving, &view));
  const VkWriteDescriptorSet name{
      STYPE(WRITE_DESCRIPTOR_SET), nullptr, count.set, 1, 0, 1, kTexels, nullptr, nullptr, &view};
  vkUpdateDescriptorSets(device, 1, &name, 0, nullptr);
  vkDestroyBufferView(device, view, &kUnforgiving);
  run([&](VkCommandBuffer commands) { count.dispatch(commands); });
  EXPECT_EQ(state.words[2], 3U);
}

TEST_F(UnvalidatedDriver, ANullImmutableSamplerAndAnUnwrittenImageReadZero) {
  const GpuBuffer out = buffer({7});
  VkSampler null = VK_NULL_HANDLE;
  VkDescriptorSetLayout layout =
      set_layout({{0, kStorage, 1}, {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, 0, &null}});
  Program sample{.layout = pipeline_layout({layout}), .set = set(layout)};
  sample.pipeline = pipeline(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Out { float red; };
    layout(binding = 1) uniform sampler2D picture;
    void main() { red = textureLod(picture, vec2(0.5), 0).r; })",
                             sample.layout);
  write(sample.set, 0, {out.whole()});
  run([&](VkCommandBuffer commands) { sample.dispatch(commands); });
  EXPECT_EQ(out.words[0], 0U);
}

TEST_F(Driver, AFullPoolRefusesUntilItIsFreedOrReset) {
  const VkDescriptorPoolSize size{kStorage, 8};
  VkDescriptorPool pool = make(
      vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {STYPE(DESCRIPTOR_POOL_CREATE_INFO), nullptr, VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT, 3, 1, &size});
  const std::vector<VkDescriptorSetLayout> layouts(2, set_layout({{0, kStorage, 1}}));
  const VkDescriptorSetAllocateInfo two{STYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr, pool, 2, layouts.data()};
  VkDescriptorSet first[2], second[2];
  EXPECT_VK(vkAllocateDescriptorSets(device, &two, first));
  EXPECT_EQ(vkAllocateDescriptorSets(device, &two, second), VK_ERROR_OUT_OF_POOL_MEMORY);
  EXPECT_FALSE(second[0]);
  EXPECT_VK(vkFreeDescriptorSets(device, pool, 1, first));
  EXPECT_VK(vkAllocateDescriptorSets(device, &two, second));
  EXPECT_VK(vkResetDescriptorPool(device, pool, 0));
  EXPECT_VK(vkAllocateDescriptorSets(device, &two, second));
}

TEST_F(Driver, SaysWhichLayoutsAreTooLarge) {
  for (const u32 count : {1U << 20, (1U << 20) + 1}) {
    const VkDescriptorSetLayoutBinding binding{0, kStorage, count, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo info{STYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1, &binding};
    VkDescriptorSetLayoutSupport support{STYPE(DESCRIPTOR_SET_LAYOUT_SUPPORT)};
    vkGetDescriptorSetLayoutSupport(device, &info, &support);
    EXPECT_EQ(support.supported != 0, count == 1U << 20);
  }
}

}  // namespace
}  // namespace weft::test

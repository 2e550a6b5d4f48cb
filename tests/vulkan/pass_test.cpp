// Render passes, dynamic rendering, and what happens to attachments at their starts and ends.
#include <cstdlib>
#include <thread>
#include <tuple>

#include "canvas.h"

namespace weft::test {
namespace {

constexpr VkSampleCountFlagBits kOne = VK_SAMPLE_COUNT_1_BIT, kFour = VK_SAMPLE_COUNT_4_BIT;
constexpr VkAttachmentLoadOp kClear = VK_ATTACHMENT_LOAD_OP_CLEAR, kLoad = VK_ATTACHMENT_LOAD_OP_LOAD;
constexpr VkAttachmentStoreOp kStore = VK_ATTACHMENT_STORE_OP_STORE, kDiscard = VK_ATTACHMENT_STORE_OP_DONT_CARE;
constexpr VkAttachmentReference kAt[] = {{0, kGeneral}, {1, kGeneral}, {2, kGeneral}};

VkClearValue clear_to(float digit) { return {{{digit / 255}}}; }

VkAttachmentDescription described(VkAttachmentLoadOp load, VkAttachmentStoreOp store,
                                  VkSampleCountFlagBits samples = kOne) {
  return {0, kColorFormat, samples, load, store, load, store, kGeneral, kGeneral};
}

VkSubpassDependency reads_what_was_drawn(u32 before, u32 after) {
  return {before,
          after,
          VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
          VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
          VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
          VK_ACCESS_INPUT_ATTACHMENT_READ_BIT,
          VK_DEPENDENCY_BY_REGION_BIT};
}

class Passes : public Canvas {
 protected:
  VkRenderPass render_pass(const std::vector<VkAttachmentDescription>& attachments,
                           const std::vector<VkSubpassDescription>& subpasses,
                           const std::vector<VkSubpassDependency>& dependencies = {}, const void* chain = nullptr) {
    return make(vkCreateRenderPass, vkDestroyRenderPass,
                {STYPE(RENDER_PASS_CREATE_INFO), chain, 0, static_cast<u32>(attachments.size()), attachments.data(),
                 static_cast<u32>(subpasses.size()), subpasses.data(), static_cast<u32>(dependencies.size()),
                 dependencies.data()});
  }

  /// Attachment n is cleared to the digit n + 1.
  void run_pass(VkRenderPass pass, const std::vector<GpuImage>& images, const Record& body,
                VkSubpassContents contents = VK_SUBPASS_CONTENTS_INLINE) {
    std::vector<VkImageView> views(images.size());
    for (size_t i = 0; i < images.size(); ++i) views[i] = images[i].view;
    VkFramebuffer framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                     {STYPE(FRAMEBUFFER_CREATE_INFO), nullptr, 0, pass, static_cast<u32>(views.size()),
                                      views.data(), kCanvasSize, kCanvasSize, 1});
    const VkClearValue values[] = {clear_to(1), clear_to(2), clear_to(3)};
    const VkRenderPassBeginInfo begin{
        STYPE(RENDER_PASS_BEGIN_INFO), nullptr, pass, framebuffer, kWholeCanvas, 3, values};
    run([&](VkCommandBuffer commands) {
      vkCmdBeginRenderPass(commands, &begin, contents);
      body(commands);
      vkCmdEndRenderPass(commands);
    });
  }

  /// Binds `pen`, with these images as an array of descriptors of one type.
  void bind_reader(VkCommandBuffer commands, Pen pen, const std::vector<GpuImage>& images,
                   VkDescriptorType type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, VkImageLayout image_layout = kGeneral) {
    VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {STYPE(SAMPLER_CREATE_INFO)});
    const auto count = static_cast<u32>(images.size());
    std::vector<VkDescriptorImageInfo> infos(count);
    for (u32 i = 0; i < count; ++i) infos[i] = {sampler, images[i].view, image_layout};
    VkDescriptorSetLayout layout = set_layout({{0, type, count, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const VkWriteDescriptorSet all{STYPE(WRITE_DESCRIPTOR_SET), nullptr, set(layout), 0, 0, count, type, infos.data()};
    vkUpdateDescriptorSets(device, 1, &all, 0, nullptr);
    pen.layout = graphics_layout({layout});
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    vkCmdBindDescriptorSets(commands, kDraws, pen.layout, 0, 1, &all.dstSet, 0, nullptr);
  }
};

TEST_F(Passes, ASubpassReadsWhatIsNeverStored) {
  const std::vector<GpuImage> images{image(), image(kColorFormat, 1, kOne, 2), image()};
  VkRenderPass pass =
      render_pass({described(kClear, kDiscard), described(kLoad, kDiscard), described(kClear, kStore)},
                  {{0, kDraws, 0, nullptr, 1, &kAt[0]}, {0, kDraws, 2, kAt, 1, &kAt[2]}}, {reads_what_was_drawn(0, 1)});
  run_pass(pass, images, [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline({.render_pass = pass}));
    draw(commands, rect(0, 0, 1, 4, 5));
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    const Pen pen{.fragment = R"(
      layout(binding = 0, input_attachment_index = 0) uniform subpassInput earlier[2];
      layout(location = 0) out vec4 color;
      void main() { color = subpassLoad(earlier[nonuniformEXT(int(gl_FragCoord.y) % 2)]) + ink(3); })",
                  .render_pass = pass,
                  .subpass = 1};
    bind_reader(commands, pen, {images[0], images[1]});
    draw(commands, rect(0, 0, 3, 4));
  });
  EXPECT_EQ(picture(images[2]), "8443 5553 8443 5553");
}

TEST_F(Passes, ABarrierLetsADrawReadItsOwnAttachment) {
  const GpuImage target = image();
  const VkSubpassDependency own = reads_what_was_drawn(0, 0);
  VkRenderPass pass = render_pass({described(kClear, kStore)}, {{0, kDraws, 1, kAt, 1, kAt}}, {own});
  run_pass(pass, {target}, [&](VkCommandBuffer commands) {
    const Pen pen{.fragment = R"(
      layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;
      layout(location = 0) out vec4 color;
      void main() { color = 2 * subpassLoad(before); })",
                  .render_pass = pass};
    bind_reader(commands, pen, {target});
    const VkMemoryBarrier between{STYPE(MEMORY_BARRIER), nullptr, own.srcAccessMask, own.dstAccessMask};
    for (const float left : {1.0F, 2.0F, 3.0F}) {
      draw(commands, rect(left, 0, 4, 4));
      vkCmdPipelineBarrier(commands, own.srcStageMask, own.dstStageMask, own.dependencyFlags, 1, &between, 0, nullptr,
                           0, nullptr);
    }
  });
  EXPECT_EQ(picture(target), rows_of("1248"));
}

TEST_F(Passes, AFeedbackLoopSamplesWhatWasLoaded) {
  constexpr VkImageLayout kLoop = VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
  const GpuImage target = image(kColorFormat, 1, kOne, 3);
  const auto change = [&](VkCommandBuffer commands, VkImageLayout before, VkImageLayout after) {
    const VkImageMemoryBarrier all{STYPE(IMAGE_MEMORY_BARRIER),
                                   nullptr,
                                   0,
                                   0,
                                   before,
                                   after,
                                   0,
                                   0,
                                   target.handle,
                                   {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &all);
  };
  Rendering rendering({target});
  rendering.colors[0].imageLayout = kLoop;
  rendering.colors[0].loadOp = kLoad;
  const Pen pen{.fragment = R"(
    layout(binding = 0) uniform sampler2D own;
    layout(location = 0) out vec4 color;
    void main() { color = 2 * texelFetch(own, ivec2(0, gl_FragCoord.y), 0); })",
                .flags = VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT};
  run([&](VkCommandBuffer commands) { change(commands, kGeneral, kLoop); });
  render(rendering, [&](VkCommandBuffer commands) {
    bind_reader(commands, pen, {target}, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, kLoop);
    draw(commands, rect(2, 0, 4, 4));
  });
  run([&](VkCommandBuffer commands) { change(commands, kLoop, kGeneral); });
  EXPECT_EQ(picture(target), rows_of("3366"));
}

TEST_F(Passes, ASubpassResolvesAndRunsSecondaryBuffers) {
  const GpuImage samples = image(kColorFormat, 1, kFour), resolved = image();
  VkRenderPass pass = render_pass({described(kClear, kDiscard, kFour), described(kLoad, kStore)},
                                  {{0, kDraws, 0, nullptr, 1, &kAt[0], &kAt[1]}});
  Pen pen{.render_pass = pass};
  pen.samples.rasterizationSamples = kFour;
  const VkCommandBufferInheritanceInfo inherited{STYPE(COMMAND_BUFFER_INHERITANCE_INFO), nullptr, pass};
  const auto secondary = [&](const Corners& corners) {
    return record([&](auto c) { vkCmdBindPipeline(c, kDraws, pipeline(pen)), draw(c, corners); },
                  VK_COMMAND_BUFFER_LEVEL_SECONDARY, &inherited);
  };
  const VkCommandBuffer both[] = {secondary(rect(0, 0, 2.5F, 4, 5)), secondary(rect(0, 0, 0.25F, 4, 9))};
  run_pass(
      pass, {samples, resolved}, [&](auto c) { vkCmdExecuteCommands(c, 2, both); },
      VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  EXPECT_EQ(picture(resolved), rows_of("6531"));
}

TEST_F(Passes, DepthAndStencilResolveInEachMode) {
  Pen pen{.fragment = R"(void main() {
    const int order[4] = {2, 1, 6, 3};
    gl_FragDepth = order[gl_SampleID] / 8.0;
    gl_FragStencilRefARB = 1 + order[gl_SampleID];
  })",
          .targets = {},
          .has_depth_stencil = true};
  pen.samples.rasterizationSamples = kFour;
  const VkStencilOpState replace{.passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xff};
  pen.tests = {pen.tests.sType, nullptr, 0, true, true, VK_COMPARE_OP_ALWAYS, false, true, replace, replace};
  const std::tuple<VkResolveModeFlagBits, const char*, VkResolveModeFlagBits, const char*> cases[] = {
      {VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, "2222", VK_RESOLVE_MODE_MAX_BIT, "7777"},
      {VK_RESOLVE_MODE_MIN_BIT, "1111", VK_RESOLVE_MODE_NONE, "5555"},
      {VK_RESOLVE_MODE_MAX_BIT, "6666", VK_RESOLVE_MODE_MIN_BIT, "2222"}};
  for (const auto& [depth_mode, depth, stencil_mode, stencil] : cases) {
    const GpuImage resolved = image(kDepthStencilFormat, 1, kOne, 5);
    Rendering rendering({image(kDepthStencilFormat, 1, kFour)});
    rendering.depth.resolveMode = depth_mode;
    rendering.stencil.resolveMode = stencil_mode;
    rendering.depth.resolveImageView = rendering.stencil.resolveImageView = resolved.view;
    render(rendering, [&](auto c) { vkCmdBindPipeline(c, kDraws, pipeline(pen)), draw(c, rect(0, 0, 4, 4)); });
    EXPECT_EQ(picture(resolved, VK_IMAGE_ASPECT_DEPTH_BIT), rows_of(depth));
    EXPECT_EQ(picture(resolved, VK_IMAGE_ASPECT_STENCIL_BIT), rows_of(stencil));
  }
}

TEST_F(Passes, TheSecondVersionResolvesDepthInAnImagelessFramebuffer) {
  const GpuImage images[] = {image(kDepthStencilFormat, 1, kFour), image(kDepthStencilFormat)};
  VkAttachmentDescription2 attachments[2];
  VkAttachmentReference2 at[2];
  VkFramebufferAttachmentImageInfo shapes[2];
  for (u32 i = 0; i < 2; ++i) {
    attachments[i] = {STYPE(ATTACHMENT_DESCRIPTION_2),
                      nullptr,
                      0,
                      kDepthStencilFormat,
                      i == 0 ? kFour : kOne,
                      kClear,
                      kStore,
                      kClear,
                      kStore,
                      kGeneral,
                      kGeneral};
    at[i] = {STYPE(ATTACHMENT_REFERENCE_2), nullptr, i, kGeneral};
    shapes[i] = {STYPE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
                 nullptr,
                 0,
                 images[i].usage(),
                 kCanvasSize,
                 kCanvasSize,
                 1,
                 1,
                 &kDepthStencilFormat};
  }
  const VkSubpassDescriptionDepthStencilResolve resolve{STYPE(SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE), nullptr,
                                                        VK_RESOLVE_MODE_MAX_BIT, VK_RESOLVE_MODE_NONE, &at[1]};
  const VkSubpassDescription2 subpass{
      .sType = STYPE(SUBPASS_DESCRIPTION_2), .pNext = &resolve, .pDepthStencilAttachment = at};
  VkRenderPass pass = make(vkCreateRenderPass2, vkDestroyRenderPass,
                           {STYPE(RENDER_PASS_CREATE_INFO_2), nullptr, 0, 2, attachments, 1, &subpass});
  const VkFramebufferAttachmentsCreateInfo imageless{STYPE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO), nullptr, 2, shapes};
  VkFramebuffer framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                   {STYPE(FRAMEBUFFER_CREATE_INFO), &imageless, VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                    pass, 2, nullptr, kCanvasSize, kCanvasSize, 1});
  run([&](VkCommandBuffer commands) {
    const VkImageView views[] = {images[0].view, images[1].view};
    const VkClearValue values[] = {{.depthStencil = {0.25F, 1}}, {.depthStencil = {0.75F, 7}}};
    const VkRenderPassAttachmentBeginInfo given{STYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO), nullptr, 2, views};
    const VkRenderPassBeginInfo begin{
        STYPE(RENDER_PASS_BEGIN_INFO), &given, pass, framebuffer, {{1, 0}, {2, 4}}, 2, values};
    const VkSubpassBeginInfo first{STYPE(SUBPASS_BEGIN_INFO)};
    const VkSubpassEndInfo last{STYPE(SUBPASS_END_INFO)};
    vkCmdBeginRenderPass2(commands, &begin, &first);
    vkCmdEndRenderPass2(commands, &last);
  });
  EXPECT_EQ(picture(images[1], VK_IMAGE_ASPECT_DEPTH_BIT), rows_of("8228"));
  EXPECT_EQ(picture(images[1], VK_IMAGE_ASPECT_STENCIL_BIT), rows_of("9779"));
}

TEST_F(Passes, EachViewIsClearedByTheFirstSubpassThatHasIt) {
  const GpuImage target = image(kColorFormat, 4);
  const u32 masks[] = {0b0011, 0b1010};
  const VkRenderPassMultiviewCreateInfo views{STYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), nullptr, 2, masks};
  const VkSubpassDescription subpass{0, kDraws, 0, nullptr, 1, kAt};
  VkRenderPass pass =
      render_pass({described(kClear, kStore)}, {subpass, subpass}, {reads_what_was_drawn(0, 1)}, &views);
  Pen pen{.fragment = "layout(location = 0) out vec4 color; void main() { color = ink(4 + gl_ViewIndex); }",
          .render_pass = pass};
  run_pass(pass, {target}, [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    draw(commands, rect(0, 0, 1, 4));
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    pen.subpass = 1;
    vkCmdBindPipeline(commands, kDraws, pipeline(pen));
    draw(commands, rect(3, 0, 4, 4));
  });
  EXPECT_EQ(picture(target),
            rows_of("4111") + " / " + rows_of("5115") + " / " + rows_of("9999") + " / " + rows_of("1117"));
}

TEST_F(Passes, OneIsSuspendedAndResumedAcrossCommandBuffers) {
  const GpuImage target = image();
  const Rendering rendering({target});
  const auto part = [&](VkRenderingFlags flags, const Corners& corners) {
    return record([&](VkCommandBuffer commands) {
      rendering.begin(commands, flags);
      vkCmdBindPipeline(commands, kDraws, pipeline(Pen()));
      draw(commands, corners);
      vkCmdEndRendering(commands);
    });
  };
  const VkCommandBuffer parts[] = {part(VK_RENDERING_SUSPENDING_BIT, rect(0, 0, 3, 4, 1)),
                                   part(VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT, rect(1, 0, 3, 4, 2)),
                                   part(VK_RENDERING_RESUMING_BIT, rect(2, 0, 3, 4, 3))};
  const VkSubmitInfo all{.sType = STYPE(SUBMIT_INFO), .commandBufferCount = 3, .pCommandBuffers = parts};
  EXPECT_VK(vkQueueSubmit(queue, 1, &all, VK_NULL_HANDLE));
  EXPECT_EQ(picture(target), rows_of("1230"));
}

TEST_F(Passes, NothingOutsideTheAreaOrWithNoOpsIsTouched) {
  const GpuImage cleared = image(), left_alone = image(), loaded = image();
  Rendering rendering({cleared, left_alone, loaded});
  rendering.area = {{1, 1}, {2, 3}};
  rendering.colors[1].loadOp = VK_ATTACHMENT_LOAD_OP_NONE_EXT;
  rendering.colors[1].storeOp = VK_ATTACHMENT_STORE_OP_NONE;
  rendering.colors[2].loadOp = kLoad;
  const Pen pen{
      .fragment = "layout(location = 0) out vec4 color[3]; void main() { color = vec4[](ink(1), ink(2), ink(3)); }",
      .scissors = {rendering.area},
      .targets = {{.colorWriteMask = 0xf},
                  {},
                  {true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_REVERSE_SUBTRACT, {}, {}, {}, 0xf}}};
  render(rendering, [&](auto c) { vkCmdBindPipeline(c, kDraws, pipeline(pen)), draw(c, rect(0, 0, 4, 3)); });
  EXPECT_EQ(picture(cleared), "9999 9119 9119 9009");
  EXPECT_EQ(picture(left_alone), rows_of("9999"));
  EXPECT_EQ(picture(loaded), "9999 9669 9669 9999");
}

TEST_F(Passes, ClearsWithinOneTakeTheirPlaceAmongTheDraws) {
  const GpuImage color = image(kColorFormat, 2), other = image(kDepthStencilFormat, 2);
  const VkClearAttachment clears[] = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, clear_to(5)},
                                      {other.aspects(), 0, {.depthStencil = {0.125F, 0x103}}}};
  const VkClearRect rects[] = {{{{1, 0}, {2, 4}}, 0, 1}, {{{3, 0}, {1, 4}}, 1, 1}};
  render(Rendering({color, other}), [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline({.has_depth_stencil = true}));
    draw(commands, rect(0, 0, 4, 4, 1));
    vkCmdClearAttachments(commands, 2, clears, 2, rects);
    draw(commands, rect(2, 0, 3, 4, 2));
  });
  EXPECT_EQ(picture(color), rows_of("1521") + " / " + rows_of("0005"));
  EXPECT_EQ(picture(other, VK_IMAGE_ASPECT_DEPTH_BIT), rows_of("4114") + " / " + rows_of("4441"));
  EXPECT_EQ(picture(other, VK_IMAGE_ASPECT_STENCIL_BIT), rows_of("0330") + " / " + rows_of("0003"));
}

TEST(FaultyPasses, AnAreaPastTheImageIsCutToIt) {
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  const GpuImage target = painter.image();
  Rendering rendering({target});
  rendering.area = {{2, -5}, {5000, 5000}};
  rendering.layers = 7;
  painter.render(rendering, [](VkCommandBuffer) {});
  EXPECT_EQ(painter.picture(target), rows_of("9900"));
}

/// Leaves every object behind, as a program that quits in a hurry does.
[[noreturn]] void destroy_a_busy_device() {
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  const Rendering rendering({painter.image()});
  VkCommandBuffer frame = painter.record([&](VkCommandBuffer commands) {
    rendering.begin(commands);
    vkCmdBindPipeline(commands, kDraws, painter.pipeline(Pen()));
    painter.bind_corners(commands, rect(0, 0, 4, 4));
    for (u32 i = 0; i < 100; ++i) vkCmdDraw(commands, 6, 1, 0, 0);
    vkCmdEndRendering(commands);
  });
  VkFence first = painter.fence();
  painter.submit(frame, first);
  for (u32 i = 0; i < 1000; ++i) painter.submit(frame);
  while (vkGetFenceStatus(gpu.device, first) == VK_NOT_READY) std::this_thread::yield();
  vkDestroyDevice(gpu.device, nullptr);
  std::_Exit(0);
}

TEST(FaultyPasses, ADeviceMayBeDestroyedWithFramesInFlight) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(destroy_a_busy_device(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::test

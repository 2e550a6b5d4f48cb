#include "stream.h"

#include <algorithm>

namespace weft::test {
namespace {

constexpr VkImageSubresourceLayers kOnlyLayer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
constexpr u32 kFarDepth = 256;

VkOffset3D corner_of(const VkRect2D& rect) { return {rect.offset.x, rect.offset.y, 0}; }
VkExtent3D extent_of(const VkRect2D& rect) { return {rect.extent.width, rect.extent.height, 1}; }
VkClearColorValue grey(u32 digit) {
  const float level = static_cast<float>(digit) / 255;
  return {{level, level, level, level}};
}
u32 grey_bytes(u32 digit) { return digit * 0x01010101; }

}  // namespace

Stream::Stream(const Gpu& gpu, u32 first_queue)
    : Painter(gpu, first_queue),
      scramble_(program(R"(
        layout(local_size_x = 4) in;
        layout(push_constant) uniform P { uint term; };
        layout(binding = 0) buffer B { uint words[]; };
        void main() { words[gl_GlobalInvocationID.x] = 5 * words[gl_GlobalInvocationID.x] + term; })",
                        {words_.whole()})),
      sampled_layout_(set_layout({{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}})),
      pen_layout_(graphics_layout({sampled_layout_})),
      queries_(make(vkCreateQueryPool, vkDestroyQueryPool,
                    {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_OCCLUSION, kQueries})) {
  for (u32 i = 0; i < queues_.size(); ++i) vkGetDeviceQueue(device, 0, first_queue + i, &queues_[i]);
  for (u32 i = 0; i < pens_.size(); ++i) pens_[i] = make_pen(static_cast<Ink>(i));
  VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {STYPE(SAMPLER_CREATE_INFO)});
  for (u32 i = 0; i < kImages; ++i) {
    images_[i] = image(kColorFormat, 1, VK_SAMPLE_COUNT_1_BIT, 0);
    const VkDescriptorImageInfo info{sampler, images_[i].view, kGeneral};
    const VkWriteDescriptorSet update{.sType = STYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = sampled_[i] = set(sampled_layout_),
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                      .pImageInfo = &info};
    vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
  }
}

// Each covers the canvas, as far as the scissor lets it.
VkPipeline Stream::make_pen(Ink ink) {
  Pen pen{.vertex = R"(void main() {
            gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, pushed / 256, 1);
          })",
          .fragment = ink == Ink::Sampled ? R"(
            layout(binding = 0) uniform sampler2D other;
            layout(location = 0) out vec4 color;
            void main() { color = texture(other, gl_FragCoord.yx / 4); })"
                                          : "layout(location = 0) out vec4 color; void main() { color = ink(pushed); }",
          .bindings = {},
          .attributes = {},
          .dynamic = {VK_DYNAMIC_STATE_SCISSOR},
          .layout = pen_layout_,
          .has_depth_stencil = true};
  pen.blend.logicOpEnable = ink == Ink::Xor;
  pen.blend.logicOp = VK_LOGIC_OP_XOR;
  pen.tests.depthTestEnable = pen.tests.depthWriteEnable = ink == Ink::Nearer;
  pen.tests.depthCompareOp = VK_COMPARE_OP_LESS;
  return pipeline(pen);
}

VkRect2D Stream::random_rect(const VkRect2D& within) {
  if (random_.one_in(3)) return within;
  const VkExtent2D size{1 + random_.below(within.extent.width), 1 + random_.below(within.extent.height)};
  return {{within.offset.x + static_cast<i32>(random_.below(within.extent.width - size.width + 1)),
           within.offset.y + static_cast<i32>(random_.below(within.extent.height - size.height + 1))},
          size};
}

template <class Visit>
void Stream::for_each_pixel(const VkRect2D& rect, Visit visit) {
  for (u32 y = 0; y < rect.extent.height; ++y)
    for (u32 x = 0; x < rect.extent.width; ++x) visit((rect.offset.y + y) * kCanvasSize + rect.offset.x + x);
}

void Stream::add_draw(VkCommandBuffer commands, OpenPass& pass) {
  const auto ink = static_cast<Ink>(random_.below(pens_.size()));
  const u32 digit = random_.below(256), source = (pass.target + 1 + random_.below(kImages - 1)) % kImages;
  const u32 instances = random_.one_in(8) ? 600 + random_.below(2) : random_.below(4);  // Some fill several batches.
  const auto pushed = static_cast<float>(digit);
  const VkRect2D scissor = random_rect(pass.area);
  vkCmdBindPipeline(commands, kDraws, pens_[static_cast<u32>(ink)]);
  vkCmdBindDescriptorSets(commands, kDraws, pen_layout_, 0, 1, &sampled_[source], 0, nullptr);
  vkCmdPushConstants(commands, pen_layout_, VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof pushed, &pushed);
  vkCmdSetScissor(commands, 0, 1, &scissor);

  const bool is_conditional = random_.one_in(5), is_on = !is_conditional || random_.one_in(2);
  const VkConditionalRenderingBeginInfoEXT condition{STYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT), nullptr,
                                                     switches_.handle, is_on ? 4U : 0U};
  if (is_conditional) DEVICE_FUNCTION(device, vkCmdBeginConditionalRenderingEXT)(commands, &condition);
  vkCmdDraw(commands, 3, instances, 0, 0);
  if (is_conditional) DEVICE_FUNCTION(device, vkCmdEndConditionalRenderingEXT)(commands);

  for (u32 instance = 0; instance < instances && is_on; ++instance) {
    for_each_pixel(scissor, [&](u32 at) {
      if (ink == Ink::Nearer && digit >= std::exchange(pass.depth[at], std::min(pass.depth[at], digit))) return;
      ++pass.samples_passed;
      u32& pixel = expected_images_[pass.target][at];
      pixel = ink == Ink::Sampled ? expected_images_[source][at % kCanvasSize * kCanvasSize + at / kCanvasSize]
                                  : grey_bytes(digit) ^ (ink == Ink::Xor ? pixel : 0);
    });
  }
}

void Stream::add_attachment_clear(VkCommandBuffer commands, OpenPass& pass) {
  const u32 digit = random_.below(256);
  const bool is_color = random_.one_in(2);
  VkClearAttachment clear{is_color ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_DEPTH_BIT, 0, {grey(digit)}};
  if (!is_color) clear.clearValue.depthStencil = {static_cast<float>(digit) / kFarDepth};
  const VkClearRect where{random_rect(pass.area), 0, 1};
  vkCmdClearAttachments(commands, 1, &clear, 1, &where);
  for_each_pixel(where.rect, [&](u32 at) {
    is_color ? expected_images_[pass.target][at] = grey_bytes(digit) : pass.depth[at] = digit;
  });
}

void Stream::add_pass_contents(VkCommandBuffer commands, OpenPass& pass) {
  for (u32 steps = random_.below(5); steps > 0; --steps) {
    if (random_.one_in(5)) {
      add_attachment_clear(commands, pass);
      continue;
    }
    const u32 query = expected_queries_.size();
    const bool counts = query < kQueries && random_.one_in(3);
    if (counts) vkCmdBeginQuery(commands, queries_, query, VK_QUERY_CONTROL_PRECISE_BIT);
    pass.samples_passed = 0;
    for (u32 draws = 1 + random_.below(2); draws > 0; --draws) add_draw(commands, pass);
    if (!counts) continue;
    vkCmdEndQuery(commands, queries_, query);
    expected_queries_.push_back(pass.samples_passed);
  }
}

// In one to three parts, of which each suspends for the next, and is recorded in line or in a secondary buffer.
void Stream::add_pass(VkCommandBuffer commands) {
  OpenPass pass{random_.below(kImages), random_rect()};
  pass.depth.fill(kFarDepth);
  Rendering rendering({images_[pass.target], depth_});
  rendering.area = pass.area;
  rendering.depth.clearValue.depthStencil.depth = 1;
  if (random_.one_in(2)) rendering.depth.storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
  if (random_.one_in(3)) {
    const u32 digit = random_.below(256);
    rendering.colors[0].clearValue.color = grey(digit);
    for_each_pixel(pass.area, [&](u32 at) { expected_images_[pass.target][at] = grey_bytes(digit); });
  } else {
    rendering.colors[0].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
  }

  for (u32 part = 0, last = random_.one_in(2) ? 0 : random_.below(3); part <= last; ++part) {
    const VkRenderingFlags flags =
        (part > 0 ? VK_RENDERING_RESUMING_BIT : 0) | (part < last ? VK_RENDERING_SUSPENDING_BIT : 0);
    const bool is_in_line = !random_.one_in(3);
    rendering.begin(commands, flags | (is_in_line ? 0 : VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT));
    if (is_in_line) {
      add_pass_contents(commands, pass);
    } else {
      const VkCommandBufferInheritanceRenderingInfo formats{.sType = STYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
                                                            .flags = flags,
                                                            .colorAttachmentCount = 1,
                                                            .pColorAttachmentFormats = &kColorFormat,
                                                            .depthAttachmentFormat = kDepthStencilFormat,
                                                            .stencilAttachmentFormat = kDepthStencilFormat,
                                                            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
      const VkCommandBufferInheritanceInfo inherited{STYPE(COMMAND_BUFFER_INHERITANCE_INFO), &formats};
      VkCommandBuffer secondary = record([&](VkCommandBuffer own) { add_pass_contents(own, pass); },
                                         VK_COMMAND_BUFFER_LEVEL_SECONDARY, &inherited);
      vkCmdExecuteCommands(commands, 1, &secondary);
    }
    vkCmdEndRendering(commands);
  }
}

void Stream::add_image_transfer(VkCommandBuffer commands) {
  const u32 to = random_.below(kImages), from = (to + 1 + random_.below(kImages - 1)) % kImages;
  Pixels& written = expected_images_[to];
  const Pixels& read = expected_images_[from];
  const u32 way = random_.below(5);
  if (way == 0) {
    const u32 digit = random_.below(256);
    const VkClearColorValue color = grey(digit);
    const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    vkCmdClearColorImage(commands, images_[to].handle, kGeneral, &color, 1, &all);
    written.fill(grey_bytes(digit));
  } else if (way == 1) {
    constexpr i32 kSide = kCanvasSize;
    const VkImageBlit turn{kOnlyLayer, {{0, 0, 0}, {kSide, kSide, 1}}, kOnlyLayer, {{kSide, kSide, 0}, {0, 0, 1}}};
    vkCmdBlitImage(commands, images_[from].handle, kGeneral, images_[to].handle, kGeneral, 1, &turn, VK_FILTER_NEAREST);
    std::reverse_copy(read.begin(), read.end(), written.begin());
  } else {
    const VkRect2D rect = random_rect();
    const VkImageCopy region{kOnlyLayer, {}, kOnlyLayer, corner_of(rect), extent_of(rect)};
    vkCmdCopyImage(commands, images_[from].handle, kGeneral, images_[to].handle, kGeneral, 1, &region);
    for_each_pixel(rect, [&](u32 at) { written[at] = read[at - rect.offset.y * kCanvasSize - rect.offset.x]; });
  }
}

void Stream::add_buffer_transfer(VkCommandBuffer commands) {
  const u32 which = random_.below(kImages), way = random_.below(6);
  u32 word = random_.below(kWords - kPixels);
  const VkDeviceSize offset = VkDeviceSize{4} * word;
  const VkRect2D rect = random_rect();
  const VkBufferImageCopy region{offset, 0, 0, kOnlyLayer, corner_of(rect), extent_of(rect)};
  if (way < 2) {
    vkCmdCopyImageToBuffer(commands, images_[which].handle, kGeneral, words_.handle, 1, &region);
    for_each_pixel(rect, [&](u32 at) { expected_words_[word++] = expected_images_[which][at]; });
  } else if (way < 4) {
    vkCmdCopyBufferToImage(commands, words_.handle, images_[which].handle, kGeneral, 1, &region);
    for_each_pixel(rect, [&](u32 at) { expected_images_[which][at] = expected_words_[word++]; });
  } else if (way == 4 || expected_queries_.empty()) {
    const u32 value = random_.bits(), count = 1 + random_.below(kPixels);
    vkCmdFillBuffer(commands, words_.handle, offset, VkDeviceSize{4} * count, value);
    std::fill_n(&expected_words_[word], count, value);
  } else {
    vkCmdCopyQueryPoolResults(commands, queries_, 0, expected_queries_.size(), words_.handle, offset, 4,
                              VK_QUERY_RESULT_WAIT_BIT);
    std::copy(expected_queries_.begin(), expected_queries_.end(), &expected_words_[word]);
  }
}

void Stream::add_dispatch(VkCommandBuffer commands) {
  const u32 term = random_.bits(), groups = random_.below(kWords / 4 + 1);
  vkCmdPushConstants(commands, scramble_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof term, &term);
  scramble_.dispatch(commands, groups);
  for (u32 i = 0; i < 4 * groups; ++i) expected_words_[i] = 5 * expected_words_[i] + term;
}

void Stream::add_commands(VkCommandBuffer commands, bool is_primary) {
  for (u32 steps = 1 + random_.below(5); steps > 0; --steps) {
    const u32 way = random_.below(is_primary ? 9 : 5);
    if (way < 2) {
      add_image_transfer(commands);
    } else if (way < 4) {
      add_buffer_transfer(commands);
    } else if (way == 4) {
      add_dispatch(commands);
    } else if (way == 5) {
      VkCommandBuffer secondary =
          record([&](VkCommandBuffer own) { add_commands(own, false); }, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
      vkCmdExecuteCommands(commands, 1, &secondary);
    } else {
      add_pass(commands);
    }
    barrier(commands);
  }
}

void Stream::run_round(u64 seed) {
  SCOPED_TRACE(testing::Message() << "round " << seed);
  random_ = Random(seed);
  vkResetQueryPool(device, queries_, 0, kQueries);
  expected_queries_.clear();

  struct Submission {
    u32 queue;
    u64 after;
    VkCommandBuffer commands;
  };
  std::vector<Submission> submissions(1 + random_.below(5));
  for (Submission& each : submissions)
    each = {random_.below(2), batches_++, record([&](VkCommandBuffer commands) { add_commands(commands, true); })};
  // One queue may get all of its batches first, and so wait for signals that have not been submitted.
  if (random_.one_in(2)) std::ranges::stable_sort(submissions, {}, &Submission::queue);
  for (const Submission& each : submissions) {
    constexpr VkPipelineStageFlags2 kAll = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    const VkSemaphoreSubmitInfo wait{STYPE(SEMAPHORE_SUBMIT_INFO), nullptr, order_, each.after, kAll};
    const VkSemaphoreSubmitInfo signal{STYPE(SEMAPHORE_SUBMIT_INFO), nullptr, order_, each.after + 1, kAll};
    const VkCommandBufferSubmitInfo commands{STYPE(COMMAND_BUFFER_SUBMIT_INFO), nullptr, each.commands};
    const VkSubmitInfo2 info{STYPE(SUBMIT_INFO_2), nullptr, 0, 1, &wait, 1, &commands, 1, &signal};
    EXPECT_VK(vkQueueSubmit2(queues_[each.queue], 1, &info, VK_NULL_HANDLE));
  }

  // A thread that polls, one that sleeps and one that takes the work over each go their own way in the driver.
  const u64 timeout = random_.pick(std::array<u64, 3>{0, 100'000, UINT64_MAX});
  const VkSemaphoreWaitInfo end{STYPE(SEMAPHORE_WAIT_INFO), nullptr, 0, 1, &order_, &batches_};
  while (vkWaitSemaphores(device, &end, timeout) == VK_TIMEOUT) continue;
  check();
}

void Stream::check() {
  EXPECT_EQ(words_.read(), std::vector(expected_words_.begin(), expected_words_.end()));
  std::vector<u64> counts(expected_queries_.size());
  if (!counts.empty()) {
    EXPECT_VK(vkGetQueryPoolResults(device, queries_, 0, counts.size(), 8 * counts.size(), counts.data(), 8,
                                    VK_QUERY_RESULT_64_BIT));
  }
  EXPECT_EQ(counts, expected_queries_);

  const GpuBuffer texels = zeros(kPixels);
  const VkBufferImageCopy whole{.imageSubresource = kOnlyLayer, .imageExtent = extent_of(kWholeCanvas)};
  for (u32 i = 0; i < kImages; ++i) {
    run([&](VkCommandBuffer commands) {
      vkCmdCopyImageToBuffer(commands, images_[i].handle, kGeneral, texels.handle, 1, &whole);
    });
    EXPECT_EQ(texels.read(), std::vector(expected_images_[i].begin(), expected_images_[i].end())) << "image " << i;
  }
}

}  // namespace weft::test

// Outside a pass each command has ended, and its writes can be seen, before the next starts. Inside one, draws wait
// for a flush, and a barrier runs only as much of them as its stages need.
#include "vulkan/commands/command_buffer.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

constexpr VkPipelineStageFlags2 kAttachmentStages = VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT |
                                                    VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT |
                                                    VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT;
/// These have ended by the time that a draw has joined the pass.
constexpr VkPipelineStageFlags2 kImmediateStages =
    VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT |
    VK_PIPELINE_STAGE_2_CONDITIONAL_RENDERING_BIT_EXT | VK_PIPELINE_STAGE_2_HOST_BIT;

void record_barrier(CommandBuffer& buffer, VkPipelineStageFlags2 before, VkPipelineStageFlags2 after) {
  before &= ~kImmediateStages;
  after &= ~VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT;
  const bool is_rasterization_order = ((before | after) & ~kAttachmentStages) == 0;
  if (!buffer.state.is_in_pass || before == 0 || after == 0 || is_rasterization_order) return;
  if (before == VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT) {
    buffer.record([](Execution& execution) { execution.finish_geometry(); });
  } else {
    buffer.record([](Execution& execution) { execution.flush(); });
  }
}

}  // namespace

void CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags before, VkPipelineStageFlags after,
                        VkDependencyFlags, u32, const VkMemoryBarrier*, u32, const VkBufferMemoryBarrier*,
                        u32 image_count, const VkImageMemoryBarrier* images) {
  for (const VkImageMemoryBarrier& each : std::span(images, image_count))
    track_transition(buffer, each.image, each.subresourceRange, each.oldLayout, each.newLayout);
  record_barrier(*from(buffer), before, after);
}

void CmdPipelineBarrier2(VkCommandBuffer buffer, const VkDependencyInfo* info) {
  VkPipelineStageFlags2 before = 0, after = 0;
  const auto add = [&](const auto* barriers, u32 count) {
    for (const auto& barrier : std::span(barriers, count)) {
      before |= barrier.srcStageMask;
      after |= barrier.dstStageMask;
    }
  };
  add(info->pMemoryBarriers, info->memoryBarrierCount);
  add(info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
  add(info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
  for (const VkImageMemoryBarrier2& each : std::span(info->pImageMemoryBarriers, info->imageMemoryBarrierCount))
    track_transition(buffer, each.image, each.subresourceRange, each.oldLayout, each.newLayout);
  record_barrier(*from(buffer), before, after);
}

}  // namespace weft::vulkan

// Draws, and the buffers and conditions that they use.
#include <algorithm>
#include <cstring>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/buffer.h"
#include "vulkan/pipelines/graphics_pipeline.h"

namespace weft::vulkan {
namespace {

template <class T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::span<std::byte> range_or_none(VkBuffer buffer, u64 offset, u64 size) {
  if (!buffer || !from(buffer)->data || offset > from(buffer)->size) return {};
  return from(buffer)->range(offset, std::min(size, from(buffer)->size - offset));
}

void set_range(graphics::Draw& draw, const VkDrawIndirectCommand& range) {
  draw.indices = {};
  draw.first = range.firstVertex;
  draw.count = range.vertexCount;
  draw.first_instance = range.firstInstance;
  draw.instance_count = range.instanceCount;
}

void set_range(graphics::Draw& draw, const VkDrawIndexedIndirectCommand& range) {
  if (draw.indices.index_bytes == 0) fail_invalid("an indexed draw has no index buffer");
  draw.first = range.firstIndex;
  draw.count = range.indexCount;
  draw.vertex_offset = range.vertexOffset;
  draw.first_instance = range.firstInstance;
  draw.instance_count = range.instanceCount;
}

/// Gives a draw stand-ins for the buffers that it still lacks. They last only while the result does.
std::vector<Slots::Padded> pad_bindings(const GraphicsPipeline& pipeline, graphics::Draw& draw) {
  std::vector<Slots::Padded> padded;
  for (u32 stage = 0; stage < ir::kStageCount; ++stage)
    if (const auto& slots = pipeline.slots[stage]; slots && slots->lack_a_buffer(draw.bindings[stage]))
      draw.bindings[stage] = padded.emplace_back(slots->pad(draw.bindings[stage], "draw")).bindings.data();
  return padded;
}

/// Records a command that makes `count()` draws, the range of each being `range_of(index)`, when it runs.
template <class Count, class RangeOf>
void record_draws(VkCommandBuffer handle, const Count& count, const RangeOf& range_of) {
  CommandBuffer& buffer = *from(handle);
  DrawState& state = buffer.state.drawing;
  graphics::Draw shared = state.next_draw(buffer.state.for_draws, buffer.arena);
  shared.indices = state.indices;
  buffer.record([shared, count, range_of, lacking = state.lacking_pipeline()](Execution& execution) {
    if (execution.is_skipping) return;
    graphics::Draw draw = shared;
    const auto padded = lacking ? pad_bindings(*lacking, draw) : std::vector<Slots::Padded>();
    for (const u32 end = count(); draw.draw_index < end; ++draw.draw_index) {
      set_range(draw, range_of(draw.draw_index));
      execution.draw(draw);
    }
    if (!padded.empty()) execution.flush();
  });
}

template <class Range>
void record_draw(VkCommandBuffer buffer, const Range& range) {
  record_draws(
      buffer, [] { return 1U; }, [range](u32) { return range; });
}

/// With `count`, there are as many draws as it says, up to `most`.
template <class Range>
void record_indirect(VkCommandBuffer buffer, const std::byte* ranges, u32 stride, u32 most,
                     const std::byte* count = nullptr) {
  count ? check_parameters(buffer, "an indirect draw", {count}, {sizeof(u32)})
        : check_parameters(buffer, "an indirect draw", {ranges, stride}, {sizeof(Range), most});
  record_draws(
      buffer, [=] { return count ? std::min(load<u32>(count), most) : most; },
      [=](u32 i) { return load<Range>(ranges + u64{i} * stride); });
}

template <class Range>
void record_multi(VkCommandBuffer buffer, std::span<Range> ranges) {
  record_indirect<Range>(buffer, std::as_bytes(ranges).data(), sizeof(Range), ranges.size());
}

template <class Info>
Info strided(const Info* infos, u32 index, u32 stride) {
  return load<Info>(reinterpret_cast<const std::byte*>(infos) + u64{index} * stride);
}

/// Where each of transform feedback's buffers keeps its offset between uses, or null.
using FeedbackCounters = std::array<std::byte*, graphics::kMaxFeedbackBuffers>;

FeedbackCounters feedback_counters(u32 first, u32 count, const VkBuffer* buffers, const VkDeviceSize* offsets) {
  FeedbackCounters counters{};
  for (u32 i = 0; buffers && i < count; ++i)
    if (buffers[i]) counters.at(first + i) = from(buffers[i])->data + (offsets ? offsets[i] : 0);
  return counters;
}

}  // namespace

void CmdBindIndexBuffer2KHR(VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset, VkDeviceSize size,
                            VkIndexType type) {
  const std::span<std::byte> bytes = range_or_none(indices, offset, size);
  const u32 index_bytes = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
  from(buffer)->state.drawing.indices = {bytes.data(), bytes.size(), index_bytes};
}

void CmdBindIndexBuffer(VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset, VkIndexType type) {
  CmdBindIndexBuffer2KHR(buffer, indices, offset, VK_WHOLE_SIZE, type);
}

void CmdBindVertexBuffers2(VkCommandBuffer buffer, u32 first, u32 count, const VkBuffer* buffers,
                           const VkDeviceSize* offsets, const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  DrawState& state = from(buffer)->state.drawing;
  for (u32 i = 0; i < count; ++i) {
    state.bind_vertex_buffer(first + i, range_or_none(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE));
    if (strides) state.change(DrawState::kVertexBuffers).strides[first + i] = strides[i];
  }
}

void CmdBindVertexBuffers(VkCommandBuffer buffer, u32 first, u32 count, const VkBuffer* buffers,
                          const VkDeviceSize* offsets) {
  CmdBindVertexBuffers2(buffer, first, count, buffers, offsets, nullptr, nullptr);
}

void CmdDraw(VkCommandBuffer buffer, u32 count, u32 instances, u32 first, u32 first_instance) {
  record_draw(buffer, VkDrawIndirectCommand{count, instances, first, first_instance});
}

void CmdDrawIndexed(VkCommandBuffer buffer, u32 count, u32 instances, u32 first, i32 offset, u32 first_instance) {
  record_draw(buffer, VkDrawIndexedIndirectCommand{count, instances, first, offset, first_instance});
}

void CmdDrawIndirect(VkCommandBuffer buffer, VkBuffer ranges, VkDeviceSize offset, u32 count, u32 stride) {
  record_indirect<VkDrawIndirectCommand>(buffer, from(ranges)->data + offset, stride, count);
}

void CmdDrawIndexedIndirect(VkCommandBuffer buffer, VkBuffer ranges, VkDeviceSize offset, u32 count, u32 stride) {
  record_indirect<VkDrawIndexedIndirectCommand>(buffer, from(ranges)->data + offset, stride, count);
}

void CmdDrawIndirectCount(VkCommandBuffer buffer, VkBuffer ranges, VkDeviceSize offset, VkBuffer count,
                          VkDeviceSize count_offset, u32 most, u32 stride) {
  record_indirect<VkDrawIndirectCommand>(buffer, from(ranges)->data + offset, stride, most,
                                         from(count)->data + count_offset);
}

void CmdDrawIndexedIndirectCount(VkCommandBuffer buffer, VkBuffer ranges, VkDeviceSize offset, VkBuffer count,
                                 VkDeviceSize count_offset, u32 most, u32 stride) {
  record_indirect<VkDrawIndexedIndirectCommand>(buffer, from(ranges)->data + offset, stride, most,
                                                from(count)->data + count_offset);
}

void CmdDrawMultiEXT(VkCommandBuffer buffer, u32 count, const VkMultiDrawInfoEXT* infos, u32 instances,
                     u32 first_instance, u32 stride) {
  const auto ranges = from(buffer)->arena.keep_new<VkDrawIndirectCommand>(count);
  for (u32 i = 0; i < count; ++i) {
    const VkMultiDrawInfoEXT info = strided(infos, i, stride);
    ranges[i] = {info.vertexCount, instances, info.firstVertex, first_instance};
  }
  record_multi(buffer, ranges);
}

void CmdDrawMultiIndexedEXT(VkCommandBuffer buffer, u32 count, const VkMultiDrawIndexedInfoEXT* infos, u32 instances,
                            u32 first_instance, u32 stride, const i32* shared_offset) {
  const auto ranges = from(buffer)->arena.keep_new<VkDrawIndexedIndirectCommand>(count);
  for (u32 i = 0; i < count; ++i) {
    const VkMultiDrawIndexedInfoEXT info = strided(infos, i, stride);
    const i32 offset = shared_offset ? *shared_offset : info.vertexOffset;
    ranges[i] = {info.indexCount, instances, info.firstIndex, offset, first_instance};
  }
  record_multi(buffer, ranges);
}

void CmdDrawIndirectByteCountEXT(VkCommandBuffer buffer, u32 instances, u32 first_instance, VkBuffer counter,
                                 VkDeviceSize counter_offset, u32 skipped_bytes, u32 stride) {
  if (stride == 0) fail_invalid("the stride of the captured vertices is 0");
  const std::byte* bytes = from(counter)->data + counter_offset;
  const auto range = [=](u32) {
    const u32 count = (std::max(load<u32>(bytes), skipped_bytes) - skipped_bytes) / stride;
    return VkDrawIndirectCommand{count, instances, 0, first_instance};
  };
  record_draws(
      buffer, [] { return 1U; }, range);
}

void CmdBindTransformFeedbackBuffersEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkBuffer* buffers,
                                        const VkDeviceSize* offsets, const VkDeviceSize* sizes) {
  for (u32 i = 0; i < count; ++i) {
    const std::span<std::byte> bytes = range_or_none(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
    from(buffer)->state.drawing.feedback_buffers.at(first + i) = {bytes.data(), bytes.size()};
  }
}

void CmdBeginTransformFeedbackEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkBuffer* counter_buffers,
                                  const VkDeviceSize* offsets) {
  const FeedbackCounters counters = feedback_counters(first, count, counter_buffers, offsets);
  from(buffer)->record([counters, bound = from(buffer)->state.drawing.feedback_buffers](Execution& execution) {
    graphics::FeedbackBuffers buffers = bound;
    for (u32 i = 0; i < buffers.size(); ++i)
      if (counters[i]) buffers[i].offset = load<u32>(counters[i]);
    execution.begin_feedback(buffers);
  });
}

void CmdEndTransformFeedbackEXT(VkCommandBuffer buffer, u32 first, u32 count, const VkBuffer* counter_buffers,
                                const VkDeviceSize* offsets) {
  const FeedbackCounters counters = feedback_counters(first, count, counter_buffers, offsets);
  for (const std::byte* counter : counters) track_write(buffer, {counter}, {sizeof(u32)});
  from(buffer)->record([counters](Execution& execution) {
    const graphics::FeedbackBuffers buffers = execution.end_feedback();
    for (u32 i = 0; i < buffers.size(); ++i) {
      const auto offset = static_cast<u32>(buffers[i].offset);
      if (counters[i]) std::memcpy(counters[i], &offset, sizeof offset);
    }
  });
}

void CmdBeginConditionalRenderingEXT(VkCommandBuffer buffer, const VkConditionalRenderingBeginInfoEXT* info) {
  const std::byte* predicate = from(info->buffer)->data + info->offset;
  const bool is_inverted = info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
  from(buffer)->record(
      0, [=](Execution& execution) { execution.is_skipping = (load<u32>(predicate) == 0) != is_inverted; });
}

void CmdEndConditionalRenderingEXT(VkCommandBuffer buffer) {
  from(buffer)->record(0, [](Execution& execution) { execution.is_skipping = false; });
}

}  // namespace weft::vulkan

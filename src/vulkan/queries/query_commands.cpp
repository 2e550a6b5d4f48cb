// Beginning and ending queries, and reading their results.
#include <cstring>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/buffer.h"

namespace weft::vulkan {
namespace {

/// A request for some queries' results, from the host or from a command.
struct Results {
  const QueryPool& pool;
  u32 first;
  u32 count;
  std::byte* data;
  u64 stride;
  VkQueryResultFlags flags;

  bool are_available() const {
    for (u32 i = 0; i < count; ++i)
      if (!pool.is_available(first + i)) return false;
    return true;
  }

  u64 bytes_each() const {
    return (pool.values(first).size() + ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0)) *
           (flags & VK_QUERY_RESULT_64_BIT ? sizeof(u64) : sizeof(u32));
  }

  /// Returns whether all were available.
  bool write() const {
    const size_t width = flags & VK_QUERY_RESULT_64_BIT ? sizeof(u64) : sizeof(u32);
    bool has_all = true;
    for (u32 i = 0; i < count; ++i) {
      const auto put = [&](size_t at, u64 number) { std::memcpy(data + i * stride + at * width, &number, width); };
      const bool is_available = pool.is_available(first + i);
      const auto values = pool.values(first + i);
      if (is_available || (flags & VK_QUERY_RESULT_PARTIAL_BIT))
        for (size_t k = 0; k < values.size(); ++k) put(k, is_available ? values[k].load() : 0);
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) put(values.size(), is_available);
      has_all &= is_available;
    }
    return has_all;
  }
};

Results results_of(VkQueryPool pool, u32 first, u32 count, void* data, u64 stride, VkQueryResultFlags flags) {
  from(pool)->check_range(first, count);
  return {*from(pool), first, count, static_cast<std::byte*>(data), stride, flags};
}

class CopyResults final : public Command {
 public:
  explicit CopyResults(const Results& results) : results_(results) {}
  bool is_ready() const override { return !(results_.flags & VK_QUERY_RESULT_WAIT_BIT) || results_.are_available(); }
  void run(Execution&) const override { results_.write(); }

 private:
  Results results_;
};

void reset_queries(VkQueryPool pool, u32 first, u32 count) {
  from(pool)->check_range(first, count);
  for (u32 i = 0; i < count; ++i) from(pool)->reset(first + i);
}

void record_mark(VkCommandBuffer buffer, Tally::Mark::Kind kind, VkQueryPool pool, u32 query, u32 stream = 0) {
  from(pool)->check_range(query, 1);
  from(buffer)->record(0, [=](Execution& execution) { execution.mark({kind, from(pool), query, stream}); });
}

}  // namespace

void ResetQueryPool(VkDevice, VkQueryPool pool, u32 first, u32 count) { reset_queries(pool, first, count); }

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, u32 first, u32 count, size_t, void* data,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const Results results = results_of(pool, first, count, data, stride, flags);
  const auto are_available = [&] { return results.are_available(); };
  Scheduler& scheduler = from(device)->scheduler;
  if (flags & VK_QUERY_RESULT_WAIT_BIT) {
    scheduler.wait(are_available);
  } else {
    scheduler.poll(results.pool.values(first).data(), are_available);
  }
  return results.write() ? VK_SUCCESS : VK_NOT_READY;
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, u32 first, u32 count) {
  from(buffer)->record(count, [=](Execution&) { reset_queries(pool, first, count); });
}

// Every occlusion query is precise.
void CmdBeginQueryIndexedEXT(VkCommandBuffer buffer, VkQueryPool pool, u32 query, VkQueryControlFlags, u32 stream) {
  record_mark(buffer, Tally::Mark::Kind::Begin, pool, query, stream);
}

void CmdEndQueryIndexedEXT(VkCommandBuffer buffer, VkQueryPool pool, u32 query, u32 stream) {
  record_mark(buffer, Tally::Mark::Kind::End, pool, query, stream);
}

void CmdBeginQuery(VkCommandBuffer buffer, VkQueryPool pool, u32 query, VkQueryControlFlags flags) {
  CmdBeginQueryIndexedEXT(buffer, pool, query, flags, 0);
}

void CmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, u32 query) { CmdEndQueryIndexedEXT(buffer, pool, query, 0); }

void CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, u32 query) {
  record_mark(buffer, Tally::Mark::Kind::Timestamp, pool, query);
}

void CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool, u32 query) {
  CmdWriteTimestamp2(buffer, stage, pool, query);
}

void CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, u32 first, u32 count, VkBuffer target,
                             VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  const Results results = results_of(pool, first, count, from(target)->data + offset, stride, flags);
  from(buffer)->add<CopyResults>(results);
  if (count != 0) track_write(buffer, {results.data, stride}, {results.bytes_each(), count});
}

}  // namespace weft::vulkan

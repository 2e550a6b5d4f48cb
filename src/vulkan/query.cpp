// Timestamps, and the count of invocations.
#include <bit>
#include <cstring>
#include <ctime>

#include "vulkan/buffer.h"
#include "vulkan/command_buffer.h"
#include "vulkan/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

struct Query {
  void finish(u64 result) {
    value = result;
    is_available = true;
  }

  u64 start = 0;
  std::atomic<u64> value = 0;
  std::atomic<bool> is_available = false;
};

struct QueryPool {
  explicit QueryPool(const VkQueryPoolCreateInfo& info) : queries(info.queryCount) {
    if (info.queryType != VK_QUERY_TYPE_PIPELINE_STATISTICS) return;
    constexpr VkFlags kInvocations = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
    zeros = std::popcount(info.pipelineStatistics & ~kInvocations);
    has_value = (info.pipelineStatistics & kInvocations) != 0;
  }

  std::vector<Query> queries;
  u32 zeros = 0;  ///< Statistics of graphics, which come before the one that is counted.
  bool has_value = true;
};

namespace {

u64 timestamp() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<u64>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

/// A request for some queries' results, from the host or from a command.
struct Results {
  const QueryPool& pool;
  std::span<const Query> queries;
  std::byte* data;
  u64 stride;
  VkQueryResultFlags flags;

  bool are_available() const {
    return std::all_of(queries.begin(), queries.end(), [](const Query& query) { return query.is_available.load(); });
  }

  /// Returns whether all were available.
  bool write() const {
    const size_t width = flags & VK_QUERY_RESULT_64_BIT ? sizeof(u64) : sizeof(u32);
    bool has_all = true;
    for (size_t i = 0; i < queries.size(); ++i) {
      const auto put = [&](u32 index, u64 number) { std::memcpy(data + i * stride + index * width, &number, width); };
      const bool is_available = queries[i].is_available;
      if (is_available || (flags & VK_QUERY_RESULT_PARTIAL_BIT)) {
        for (u32 k = 0; k < pool.zeros; ++k) put(k, 0);
        if (pool.has_value) put(pool.zeros, is_available ? queries[i].value.load() : 0);
      }
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) put(pool.zeros + pool.has_value, is_available);
      has_all &= is_available;
    }
    return has_all;
  }
};

Results results_of(VkQueryPool pool, u32 first, u32 count, void* data, u64 stride, VkQueryResultFlags flags) {
  return {*from(pool), std::span(from(pool)->queries).subspan(first, count), static_cast<std::byte*>(data), stride,
          flags};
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
  for (Query& query : std::span(from(pool)->queries).subspan(first, count)) query.is_available = false;
}

}  // namespace

VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkQueryPool* out) {
  return create<QueryPool>(device, callbacks, out, *info);
}

void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* callbacks) {
  destroy(device, pool, callbacks);
}

void ResetQueryPool(VkDevice, VkQueryPool pool, u32 first, u32 count) { reset_queries(pool, first, count); }

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, u32 first, u32 count, size_t, void* data,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const Results results = results_of(pool, first, count, data, stride, flags);
  const auto are_available = [&] { return results.are_available(); };
  Scheduler& scheduler = from(device)->scheduler;
  if (flags & VK_QUERY_RESULT_WAIT_BIT) {
    scheduler.wait(are_available);
  } else {
    scheduler.poll(results.queries.data(), are_available);
  }
  return results.write() ? VK_SUCCESS : VK_NOT_READY;
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, u32 first, u32 count) {
  from(buffer)->record(count, [=](Execution&) { reset_queries(pool, first, count); });
}

void CmdBeginQuery(VkCommandBuffer buffer, VkQueryPool pool, u32 index, VkQueryControlFlags) {
  Query* query = &from(pool)->queries.at(index);
  from(buffer)->record(0, [=](Execution& execution) { query->start = execution.invocations; });
}

void CmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, u32 index) {
  Query* query = &from(pool)->queries.at(index);
  from(buffer)->record(0, [=](Execution& execution) { query->finish(execution.invocations - query->start); });
}

void CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, u32 index) {
  Query* query = &from(pool)->queries.at(index);
  from(buffer)->record(0, [=](Execution&) { query->finish(timestamp()); });
}

void CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool, u32 index) {
  CmdWriteTimestamp2(buffer, stage, pool, index);
}

void CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, u32 first, u32 count, VkBuffer target,
                             VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  from(buffer)->add<CopyResults>(results_of(pool, first, count, from(target)->data + offset, stride, flags));
}

VkResult GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice, u32* count, VkTimeDomainEXT* domains) {
  static constexpr VkTimeDomainEXT kDomains[] = {VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
  return list(std::size(kDomains), count, domains, [](VkTimeDomainEXT& out, u32 i) { out = kDomains[i]; });
}

// Both domains are one clock.
VkResult GetCalibratedTimestampsEXT(VkDevice, u32 count, const VkCalibratedTimestampInfoEXT*, u64* timestamps,
                                    u64* deviation) {
  std::fill_n(timestamps, count, timestamp());
  *deviation = 1;
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "graphics/draw.h"
#include "vulkan/object.h"

namespace weft::vulkan {

/// All that a query can count.
struct Counts : graphics::Counters {
  u64 compute_invocations = 0;
};

/// The device's clock, in nanoseconds.
u64 timestamp();

struct QueryPool {
  explicit QueryPool(const VkQueryPoolCreateInfo& info);

  /// Refuses a range that runs past the pool.
  void check_range(u32 first, u32 count) const;
  bool is_available(u32 query) const { return are_available_[query]; }
  std::span<const std::atomic<u64>> values(u32 query) const { return {&values_[size_t{query} * width_], width_}; }

  void reset(u32 query) { are_available_[query] = false; }
  /// Sets each of the query's values.
  void fill(u32 query, u64 value);
  /// Adds what this pool's kind of query counts.
  void add(u32 query, u32 stream, const Counts& counts);
  void finish(u32 query) { are_available_[query] = true; }

 private:
  VkQueryType type_;
  VkQueryPipelineStatisticFlags statistics_;
  u32 width_;  ///< How many values a query has.
  std::vector<std::atomic<u64>> values_;
  std::vector<std::atomic<bool>> are_available_;
};

}  // namespace weft::vulkan

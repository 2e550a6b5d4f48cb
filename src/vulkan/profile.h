// The time spent in each pipeline, which is logged when the program ends.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <string>

#include "ir/id.h"

namespace weft::vulkan {

struct PipelineTimes {
  void add(u64 group_count, std::chrono::nanoseconds time);

  std::array<u32, 3> local_size{};
  std::atomic<u64> dispatches = 0;
  std::atomic<u64> groups = 0;
  std::atomic<u64> nanoseconds = 0;
};

/// Pipelines of one name share their times, which outlive them.
PipelineTimes& times_of(const std::string& name, const std::array<u32, 3>& local_size);

}  // namespace weft::vulkan

// The time spent in each compute pipeline and each pass, which is logged when the program ends.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <string>

#include "graphics/draw_times.h"

namespace weft::vulkan {

struct PipelineTimes {
  void add(u64 group_count, std::chrono::nanoseconds time);

  std::string shader, name;
  std::array<u32, 3> local_size{};
  std::atomic<u64> dispatches = 0;
  std::atomic<u64> groups = 0;
  std::atomic<u64> nanoseconds = 0;
};

struct PassTimes {
  struct OfPipeline : graphics::DrawTimes {
    u64 draws = 0;
  };

  void add(u64 draw_count, std::chrono::nanoseconds time);
  graphics::DrawTimes& add_draw_of(const std::string& pipeline);

  std::map<std::string, OfPipeline> pipelines;
  std::atomic<u64> runs = 0;
  std::atomic<u64> draws = 0;
  std::atomic<u64> nanoseconds = 0;
};

/// Pipelines of one shader and one name of the program's share their times, which outlive them.
PipelineTimes& times_of(const std::string& shader, const std::string& name, const std::array<u32, 3>& local_size);
/// So do passes of one name.
PassTimes& times_of_pass(const std::string& name);

}  // namespace weft::vulkan

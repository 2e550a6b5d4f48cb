#pragma once

#include "vulkan/scheduler.h"

namespace weft::vulkan {

/// 1 once signalled.
struct Fence : Counter {};

/// A binary semaphore is a timeline whose values are numbered as it is submitted: its nth wait is for its nth signal.
struct Semaphore : Counter {
  Point wait_point(u64 given) { return {this, is_timeline ? given : ++waits}; }
  Point signal_point(u64 given) { return {this, is_timeline ? given : ++signals}; }

  bool is_timeline = false;
  std::atomic<u64> waits = 0;
  std::atomic<u64> signals = 0;
};

}  // namespace weft::vulkan

#pragma once

#include "vulkan/queue/scheduler.h"

namespace weft::vulkan {

/// 1 once signalled.
struct Fence : Counter {};

/// A binary semaphore is a timeline whose values are numbered as it is submitted: its nth wait is for its nth signal.
struct Semaphore : Counter {
  Point wait_point(u64 given) { return {this, given, is_timeline ? nullptr : &waits}; }
  Point signal_point(u64 given) { return {this, given, is_timeline ? nullptr : &signals}; }

  bool is_timeline = false;
  u64 waits = 0, signals = 0;  ///< Under the scheduler's lock.
};

}  // namespace weft::vulkan

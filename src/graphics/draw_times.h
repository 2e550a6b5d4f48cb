// Where the threads' time goes, for draws that ask.
#pragma once

#include <atomic>
#include <chrono>

#include "base/id.h"

namespace weft::graphics {

/// Nanoseconds, summed over threads.
struct DrawTimes {
  std::atomic<u64> geometry = 0;  ///< The front end.
  std::atomic<u64> coverage = 0;  ///< With the early tests.
  std::atomic<u64> shading = 0;   ///< With the late tests and blending.
};

/// Adds its own lifetime to one of the times, if there are any.
class Stopwatch {
 public:
  Stopwatch(DrawTimes* times, std::atomic<u64> DrawTimes::*step) : total_(times ? &(times->*step) : nullptr) {
    if (total_) [[unlikely]]
      start_ = Clock::now();
  }
  ~Stopwatch() {
    if (total_) [[unlikely]]
      total_->fetch_add(std::chrono::nanoseconds(Clock::now() - start_).count(), std::memory_order_relaxed);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  using Clock = std::chrono::steady_clock;
  std::atomic<u64>* const total_;
  Clock::time_point start_;
};

}  // namespace weft::graphics

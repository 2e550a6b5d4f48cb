// How long one item of some work takes, learnt by running it.
#pragma once

#include <atomic>
#include <chrono>
#include <limits>

#include "base/id.h"

namespace weft::runtime {

using Clock = std::chrono::steady_clock;
/// A guess at a time. Infinite where nothing is known.
using Estimate = std::chrono::duration<float, std::nano>;
inline constexpr Estimate kUnknownTime{std::numeric_limits<float>::infinity()};

class Cost {
 public:
  Cost() = default;
  Cost(const Cost& other) noexcept : each_(other.each_.load(std::memory_order_relaxed)) {}

  Estimate of(u64 items) const {
    return items == 0 ? Estimate() : each_.load(std::memory_order_relaxed) * static_cast<float>(items);
  }

  /// Rises at once and falls by halves: taking long work for short idles cores, and the reverse costs little.
  void learn(u64 items, Estimate time) {
    const Estimate before = of(1);
    const Estimate now = time / static_cast<float>(items);
    each_.store(before == kUnknownTime || now > before ? now : (before + now) / 2, std::memory_order_relaxed);
  }

 private:
  std::atomic<Estimate> each_{kUnknownTime};
};

}  // namespace weft::runtime

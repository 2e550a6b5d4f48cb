// Lets threads sleep until a condition holds, at the cost of one load to a notifier when none does.
#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/cost.h"

namespace weft::runtime {

inline constexpr Clock::time_point kNever = Clock::time_point::max();

/// The condition must be made of sequentially consistent atomics, and be changed before notify().
class Wakeup {
 public:
  template <class Condition>
  void sleep_until(Condition holds, Clock::time_point deadline = kNever) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    if (deadline == kNever) {
      changed_.wait(lock, holds);
    } else {
      changed_.wait_until(lock, deadline, holds);
    }
    --sleepers_;
  }

  /// Wakes up to `most` threads.
  void notify(u64 most = ~u64{0}) {
    const u32 sleepers = sleepers_;
    if (sleepers == 0) return;
    { const std::lock_guard between_their_test_and_their_sleep(mutex_); }
    if (most >= sleepers) return changed_.notify_all();
    while (most-- > 0) changed_.notify_one();
  }

  u32 sleepers() const { return sleepers_; }

 private:
  std::atomic<u32> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace weft::runtime

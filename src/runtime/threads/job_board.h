// Where one job at a time is offered to other threads. Its owner never waits for a thread that has not joined.
#pragma once

#include "runtime/threads/job.h"

namespace weft::runtime {

class JobBoard {
 public:
  /// Counts the jobs that have been offered.
  u32 serial() const { return state_ >> kSerialShift; }

  // For the owner: offer(), close(), wait until there are no helpers, then clear().

  /// Fails while another job is here.
  bool offer(Job& job) {
    Job* none = nullptr;
    if (!job_.compare_exchange_strong(none, &job)) return false;
    state_ += kOpen + (u64{1} << kSerialShift);
    return true;
  }
  void close() { state_ -= kOpen; }
  bool has_helpers() const { return (state_ & kHelpers) != 0; }
  void clear() { job_.store(nullptr, std::memory_order_release); }

  // For helpers.

  /// The open job, if there is one. It lives until leave().
  Job* join() {
    for (u64 state = state_; state & kOpen;)
      if (state_.compare_exchange_weak(state, state + 1)) return job_;
    return nullptr;
  }
  void leave() { --state_; }

 private:
  static constexpr u32 kSerialShift = 32;
  static constexpr u64 kOpen = u64{1} << 31;
  static constexpr u64 kHelpers = kOpen - 1;

  std::atomic<u64> state_ = 0;
  std::atomic<Job*> job_ = nullptr;
};

}  // namespace weft::runtime

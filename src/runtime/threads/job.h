// Numbered items of work, which any number of threads take in increasing order.
#pragma once

#include <exception>

#include "runtime/cost.h"

namespace weft::runtime {

inline constexpr size_t kCacheLine = 64;

class Job {
 public:
  /// Taking a chunk moves a cache line between cores, so a chunk should last many times as long as that.
  static constexpr Estimate kLeastChunk = std::chrono::nanoseconds(1500);

  /// `run(first, end)` does a chunk, and must outlive the job.
  template <class Run>
  Job(u64 count, u32 threads, Estimate each, const Run& run)
      : count_(count),
        shares_(threads == 1 ? 1 : 4 * threads),
        context_(&run),
        run_([](const void* context, u64 first, u64 end) { (*static_cast<const Run*>(context))(first, end); }),
        each_(each) {}

  /// Runs the next chunk and returns its size, which is 0 once all have been taken.
  u64 run_chunk() noexcept;

  /// How many items no thread has taken.
  u64 items_left() const;
  Estimate time_left() const;
  void set_item_time(Estimate each) { each_.store(each, std::memory_order_relaxed); }

  /// Throws the first thing that a chunk threw. Only once every thread has left.
  void rethrow() const;

 private:
  u64 next_chunk_size() const;

  const u64 count_;
  const u32 shares_;
  const void* const context_;
  void (*const run_)(const void*, u64, u64);
  std::atomic<Estimate> each_;
  std::atomic<u64> next_ = 0;
  std::atomic_flag has_failed_;
  std::exception_ptr failure_;
};

}  // namespace weft::runtime

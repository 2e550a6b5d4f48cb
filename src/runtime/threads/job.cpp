#include "runtime/threads/job.h"

#include <algorithm>

namespace weft::runtime {

u64 Job::items_left() const { return count_ - std::min(next_.load(std::memory_order_relaxed), count_); }

Estimate Job::time_left() const {
  const u64 left = items_left();
  return left == 0 ? Estimate() : each_.load(std::memory_order_relaxed) * static_cast<float>(left);
}

// A share of what is left, so that chunks shrink and threads end together however uneven the items are.
// The first chunk takes no account of the items' time, since it is what tests that guess.
u64 Job::next_chunk_size() const {
  const u64 left = items_left();
  const u64 share = (left + shares_ - 1) / shares_;
  if (left == count_) return share;
  const float least = kLeastChunk / each_.load(std::memory_order_relaxed);
  return least >= static_cast<float>(left) ? left : std::max(share, static_cast<u64>(least));
}

u64 Job::run_chunk() noexcept {
  const u64 size = next_chunk_size();
  if (size == 0) return 0;
  const u64 first = next_.fetch_add(size, std::memory_order_relaxed);
  if (first >= count_) return 0;
  const u64 end = std::min(first + size, count_);
  try {
    run_(context_, first, end);
  } catch (...) {
    next_.store(count_, std::memory_order_relaxed);
    if (!has_failed_.test_and_set()) failure_ = std::current_exception();
  }
  return end - first;
}

void Job::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace weft::runtime

// Runs what a device's queues are given, one batch at a time.
//
// It has no thread of its own. Work that is sure to be brief runs inside the submit. Other work is posted to the pool,
// and a thread that comes to wait for it takes it back if it has not started, or else helps with it.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/threads/pool.h"
#include "vulkan/device/device_limits.h"
#include "vulkan/object.h"

namespace weft::vulkan {

class Command;
class Execution;
class Scheduler;

/// What fences, semaphores and events all are: a number that the host and the queues set and wait for.
struct Counter {
  std::atomic<u64> value = 0;
};

struct Point {
  Counter* counter = nullptr;
  u64 value = 0;
  /// Gives a binary semaphore's point its value, once its submission can no longer fail.
  u64* sequence = nullptr;

  void take_number() {
    if (sequence) value = ++*sequence;
  }
  bool is_reached() const { return counter->value >= value; }
};

struct Batch {
  std::vector<Point> waits;
  std::vector<const Command*> commands;
  std::vector<Point> signals;
  size_t next_command = 0;
};

struct Queue : Dispatchable {
  Scheduler* scheduler = nullptr;
  std::deque<Batch> batches;
  std::unique_ptr<Execution> execution;  ///< From its first batch on.
  std::atomic<u64> unfinished = 0;       ///< The size of `batches`, for those who do not hold the lock.
};

class Scheduler final : private runtime::Task {
 public:
  using Condition = std::function<bool()>;

  Scheduler();
  /// Work that is still in flight stops at the end of its current command.
  ~Scheduler();

  Queue& queue(u32 index) { return queues_.at(index); }
  runtime::Pool& pool() const { return *pool_; }
  bool is_idle() const;

  /// Changes nothing if it throws.
  void submit(Queue& queue, std::vector<Batch> batches);
  /// Sets a counter from the host, and lets whatever waited for it go on.
  void signal(Point point);
  /// A batch gives its signals one by one. A thread that has seen one calls this before it destroys or resets another.
  void finish_signals() { const Lock lock(mutex_); }

  /// Returns whether the condition came to hold within `timeout` nanoseconds. Throws once the device is lost.
  bool wait(const Condition& holds, u64 timeout = UINT64_MAX);
  /// A wait of no time. A caller that asks about one subject again and again lends its core to the device.
  bool poll(const void* subject, const Condition& holds);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run() noexcept override;
  void take_over(const Condition& is_enough);
  void advance(Lock& lock, const Condition& is_enough) noexcept;
  void run_batch(Lock& lock, Queue& queue);
  bool run_commands(Batch& batch, Execution& execution) const;
  void lose() noexcept;
  Queue* ready_queue();
  bool is_brief() const;
  void post_if_ready(Lock& lock);
  void check_not_lost() const;

  const std::shared_ptr<runtime::Pool> pool_;
  std::atomic<bool> is_lost_ = false;
  std::atomic<bool> is_stopping_ = false;

  std::mutex mutex_;  // For changing all below.
  std::array<Queue, kQueueCount> queues_;
  u32 turn_ = 0;
  std::atomic<bool> is_posted_ = false;
  std::atomic<bool> is_running_ = false;
};

}  // namespace weft::vulkan

// Work for the background, which one thread does alone. Jobs, which threads share, are in job.h.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "base/id.h"

namespace weft::runtime {

/// It may lead jobs, but must not wait for anything else.
class Task {
 public:
  virtual void run() noexcept = 0;

 protected:
  ~Task() = default;
};

///   push()          run_next()
///   -----> waiting -----------> running --> done
///             `---> withdrawn
class TaskQueue {
 public:
  /// Returns how many threads the tasks can now keep busy.
  u32 push(Task& task);
  /// Fails unless the task is waiting.
  bool withdraw(Task& task);
  /// Does nothing where no task is waiting.
  void run_next();

  bool has_waiting() const { return waiting_count_ != 0; }
  /// Counts the tasks that have been pushed.
  u32 serial() const { return serial_; }

 private:
  std::atomic<u32> serial_ = 0;
  std::atomic<u32> waiting_count_ = 0;
  std::atomic<u32> running_count_ = 0;
  std::mutex mutex_;
  std::deque<Task*> waiting_;
};

}  // namespace weft::runtime

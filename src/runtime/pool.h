// The threads that run workgroups.
//
// A pool of N threads has N seats. N - 1 belong to its workers, which start when first needed, spin briefly
// after each job and then sleep. The last is the guest's: a thread of the host program that is running a job or
// waiting for one. When a long job finds that seat empty, a spare thread takes it. So N cores work, and no more.
#pragma once

#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/job_board.h"
#include "runtime/wakeup.h"

namespace weft::runtime {

/// Work for the background. It may run jobs, but must not wait for anything else.
class Task {
 public:
  virtual void run() noexcept = 0;

 protected:
  ~Task() = default;
};

/// Any number of threads may use one pool at once.
class Pool {
 public:
  explicit Pool(u32 threads);
  ~Pool();

  /// The process's pool, of default_thread_count() threads. It ends with its last user, and works after a fork.
  static std::shared_ptr<Pool> shared();

  u32 thread_count() const { return threads_; }

  /// Calls `run(first, end)` on chunks that cover [0, count), starting them in increasing order, in FloatMode. The
  /// caller works too, and works alone where `cost` says that help would come too late. Throws what a chunk threw.
  template <class Run>
  void for_each(u64 count, Cost& cost, const Run& run) {
    if (count == 0) return;
    alignas(kCacheLine) Job job(count, threads_, cost.of(1), run);
    lead(job, cost);
  }

  /// Has a thread of the pool run the task once, soon.
  void post(Task& task);
  /// Takes back a task that has been posted, unless it has started.
  bool withdraw(Task& task);

  /// Helps with jobs, or sleeps, until the condition holds. Returns false at the deadline. The condition is as for
  /// Wakeup, and whoever changes it calls notify_waiters().
  template <class Condition>
  bool wait_until(const Condition& holds, Clock::time_point deadline = kNever) {
    const auto test = [](const void* context) { return (*static_cast<const Condition*>(context))(); };
    return wait({&holds, test, deadline});
  }
  void notify_waiters() { waiters_.notify(); }

  /// Holds the guest's seat, for a host thread that runs many jobs in a row.
  class Guest {
   public:
    explicit Guest(Pool& pool);
    ~Guest();
    Guest(const Guest&) = delete;
    Guest& operator=(const Guest&) = delete;

   private:
    Pool* pool_ = nullptr;  ///< None where the thread had a seat already.
  };

 private:
  struct Wait {
    const void* context;
    bool (*test)(const void*);
    Clock::time_point deadline;
    bool is_over() const { return test(context); }
  };
  struct Team;

  void lead(Job& job, Cost& cost);
  void recruit(Job& job, Team& team);
  void dismiss_helpers();
  void wake_workers(u32 wanted);
  void call_spare();
  std::thread start_thread(void (Pool::*serve)());

  void work();
  void work_as_spare();
  void help();
  void leave_job();
  void run_task();
  bool wait(const Wait& wait);
  u32 help_as_guest(const Wait& wait);
  bool take_empty_seat();
  void leave_seat();
  u32 news() const { return board_.serial() + posts_; }

  const u32 threads_;
  const Clock::duration spin_time_;

  alignas(kCacheLine) JobBoard board_;
  std::atomic<u32> posts_ = 0;
  std::atomic<u32> waiting_tasks_ = 0;
  std::atomic<bool> is_stopping_ = false;

  alignas(kCacheLine) std::atomic<u32> guests_ = 0;
  std::atomic<u32> started_workers_ = 0;
  std::atomic<u32> running_tasks_ = 0;
  std::atomic<u32> spare_calls_ = 0;

  // The time spent on jobs that were worth sharing and came close behind one another, and when the last ended.
  alignas(kCacheLine) std::atomic<Estimate> streak_{};
  std::atomic<Clock::time_point> streak_end_{};

  alignas(kCacheLine) Wakeup idle_workers_;
  Wakeup idle_spare_, waiters_, leader_;

  std::mutex mutex_;  // For all below.
  std::deque<Task*> tasks_;
  std::vector<std::thread> workers_;
  std::thread spare_;
};

}  // namespace weft::runtime

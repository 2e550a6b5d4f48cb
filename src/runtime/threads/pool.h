// The threads that run workgroups.
//
// They do two kinds of work. A *job* (job.h) is a range of items: the thread that calls for_each() *leads* it, and
// offers it on the board for others to help with. A *task* (tasks.h) is posted, and run by one thread in the
// background.
//
// A pool of N threads has N seats, so that N cores work and no more. N - 1 belong to its workers, which start when they
// are first needed:
//
//                      a job or task                    nothing for 150 us
//   not started ---> WORKING <-------------- SPINNING ----------------------> ASLEEP
//                     ^  `------------------->'                                 |
//                     |     none is left                                        |
//                     `-------------- a task, or a job that is worth waking for -'
//
// The last seat is for a thread of the host program, the *guest*. If a long job finds it empty, a spare thread takes
// it:
//
//            a host thread leads a job, or waits               a long job has no guest
//   GUEST <---------------------------------------- EMPTY -----------------------------> SPARE
//         ---------------------------------------->       <-----------------------------
//            it returns, or has spun in vain                   the job has no item left
//
// A leader never waits for the seat: a waiting guest gives way to it, and the spare finishes its job beside it.
// Short jobs that come close behind one another make a *streak*, which counts as one job when it comes to waking.
#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/threads/job_board.h"
#include "runtime/threads/tasks.h"
#include "runtime/threads/wakeup.h"

namespace weft::runtime {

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

  /// Has a thread of the pool run the task once, soon. Fails where the system gives no thread, or no memory.
  bool post(Task& task) noexcept;
  /// Takes back a task that has been posted, unless it has started.
  bool withdraw(Task& task) { return tasks_.withdraw(task); }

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
  bool call_spare();
  std::thread start_thread(void (Pool::*serve)());

  void work();
  void work_as_spare();
  void help();
  void leave_job();
  bool wait(const Wait& wait);
  u32 help_as_guest(const Wait& wait);
  bool take_empty_seat();
  void leave_seat();
  u32 news() const { return board_.serial() + tasks_.serial(); }

  const u32 threads_;
  const Clock::duration spin_time_;

  alignas(kCacheLine) JobBoard board_;
  std::atomic<bool> is_stopping_ = false;
  TaskQueue tasks_;

  alignas(kCacheLine) std::atomic<u32> guests_ = 0;
  std::atomic<u32> started_workers_ = 0;
  std::atomic<u32> spare_calls_ = 0;

  // The time spent on the streak's jobs, and when the last of them ended.
  alignas(kCacheLine) std::atomic<Estimate> streak_{};
  std::atomic<Clock::time_point> streak_end_{};

  alignas(kCacheLine) Wakeup idle_workers_;
  Wakeup idle_spare_, waiters_, leader_;

  std::mutex mutex_;  // For all below.
  std::vector<std::thread> workers_;
  std::thread spare_;
};

}  // namespace weft::runtime

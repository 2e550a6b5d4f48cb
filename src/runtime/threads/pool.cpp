#include "runtime/threads/pool.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "base/float_mode.h"
#include "base/spin.h"
#include "runtime/settings.h"
#include "runtime/threads/cores.h"

namespace weft::runtime {
namespace {

using std::chrono::microseconds;

/// With less work than this, a spinning thread does not repay the cache lines that it moves.
constexpr Estimate kWorthSharing = 2 * Job::kLeastChunk;
/// With less than this, the work is over before a sleeping thread arrives.
constexpr Estimate kWorthWaking = microseconds(25);
/// With less than this, an empty guest's seat is left empty: the host program is likely to be using that core.
constexpr Estimate kLongJob = microseconds(250);
constexpr microseconds kSpinTime(150);
/// How long a spinning thread leaves a task for its poster to withdraw, and holds its core against other threads.
constexpr microseconds kMoment(5);

thread_local bool has_seat = false;

template <class Condition>
bool spin_until(const Condition& holds, Clock::duration limit) {
  if (holds()) return true;
  const Clock::time_point start = Clock::now();
  for (Clock::duration spent{}; spent < limit; spent = Clock::now() - start) {
    if (spent > kMoment) std::this_thread::yield();
    for (int i = 0; i < 16; ++i) {
      spin_pause();
      if (holds()) return true;
    }
  }
  return false;
}

/// The host program's signals are for its own threads. Faults are not blocked, so that its crash reports work.
void block_host_signals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

}  // namespace

/// The help that a job's leader has asked for so far.
struct Pool::Team {
  Estimate streak{};
  std::optional<Guest> seat;
  bool is_offered = false;
  bool has_called_spare = false;
  u32 woken_for = 0;
};

Pool::Guest::Guest(Pool& pool) {
  if (std::exchange(has_seat, true)) return;
  pool_ = &pool;
  ++pool.guests_;
}

Pool::Guest::~Guest() {
  if (!pool_) return;
  --pool_->guests_;
  has_seat = false;
}

// With more threads than cores, one that spun would keep a core from one that has work.
Pool::Pool(u32 threads) : threads_(threads), spin_time_(threads <= usable_cores() ? kSpinTime : microseconds(0)) {}

Pool::~Pool() {
  is_stopping_ = true;
  idle_workers_.notify();
  idle_spare_.notify();
  for (std::thread& worker : workers_) worker.join();
  if (spare_.joinable()) spare_.join();
}

std::shared_ptr<Pool> Pool::shared() {
  static std::mutex mutex;
  static auto& existing = *new std::weak_ptr<Pool>;  // Never destroyed: a program may fork while it exits.
  // A child has none of the pool's threads, and could wait for them for ever. So its pool starts afresh in place.
  const auto restart = [] {
    if (const std::shared_ptr<Pool> pool = existing.lock()) std::construct_at(pool.get(), pool->thread_count());
    mutex.unlock();
  };
  [[maybe_unused]] static const int once = pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, restart);

  const std::lock_guard lock(mutex);
  std::shared_ptr<Pool> pool = existing.lock();
  if (!pool) existing = pool = std::make_shared<Pool>(default_thread_count());
  return pool;
}

// Leading a job.

// The leader times each chunk and decides again, because one kernel's workgroups may be short in one dispatch and
// long in the next.
void Pool::lead(Job& job, Cost& cost) {
  const FloatMode mode;
  const bool can_share = threads_ > 1 && job.items_left() > 1;
  Team team;
  if (can_share) {
    if (Clock::now() - streak_end_.load(std::memory_order_relaxed) < spin_time_)
      team.streak = streak_.load(std::memory_order_relaxed);
    recruit(job, team);
  }
  u64 done = 0;
  Estimate spent{};
  Clock::time_point now = Clock::now();
  while (const u64 size = job.run_chunk()) {
    const Clock::time_point start = std::exchange(now, Clock::now());
    done += size;
    spent += now - start;
    job.set_item_time(spent / static_cast<float>(done));
    if (can_share && job.items_left() > 1) recruit(job, team);
  }
  if (team.is_offered) {
    streak_.store(std::min(team.streak + spent, kWorthWaking), std::memory_order_relaxed);
    streak_end_.store(now, std::memory_order_relaxed);
    dismiss_helpers();
  }
  if (done > 0) cost.learn(done, spent);
  job.rethrow();
}

void Pool::recruit(Job& job, Team& team) {
  const Estimate time = job.time_left();
  if (time < kWorthSharing) return;
  if (!team.is_offered) {
    if (!team.seat) team.seat.emplace(*this);
    team.is_offered = board_.offer(job);
    if (!team.is_offered) return;
  }
  if (time + team.streak < kWorthWaking) return;
  const auto chunks = static_cast<u64>(std::min(time / Job::kLeastChunk, static_cast<float>(threads_)));
  const auto wanted = static_cast<u32>(std::min(chunks, job.items_left()));
  if (wanted > team.woken_for) {
    team.woken_for = wanted;
    const bool is_guest = guests_ > 0;
    wake_workers(wanted - (is_guest ? 1 : 0));
    if (!is_guest) waiters_.notify(1);
  }
  if (time >= kLongJob && wanted == threads_ && !team.has_called_spare && guests_ == 0) {
    team.has_called_spare = true;
    call_spare();
  }
}

void Pool::dismiss_helpers() {
  board_.close();
  const auto have_left = [&] { return !board_.has_helpers(); };
  if (!spin_until(have_left, spin_time_)) leader_.sleep_until(have_left);
  board_.clear();
}

/// Leaves at least `wanted` workers awake, as far as there are seats.
void Pool::wake_workers(u32 wanted) {
  wanted = std::min(wanted, threads_ - 1);
  const u32 asleep = idle_workers_.sleepers();
  const u32 started = started_workers_;
  if (wanted + asleep > started) idle_workers_.notify(wanted + asleep - started);
  if (wanted <= started) return;
  const std::lock_guard lock(mutex_);
  while (workers_.size() < wanted) {
    std::thread worker = start_thread(&Pool::work);
    if (!worker.joinable()) return;
    workers_.push_back(std::move(worker));
    ++started_workers_;
  }
}

/// Returns whether there is one.
bool Pool::call_spare() {
  ++spare_calls_;
  idle_spare_.notify();
  const std::lock_guard lock(mutex_);
  if (!spare_.joinable()) spare_ = start_thread(&Pool::work_as_spare);
  return spare_.joinable();
}

/// Gives no thread where the system allows no more. The work is then done by fewer.
std::thread Pool::start_thread(void (Pool::*serve)()) {
  try {
    workers_.reserve(threads_);
    return std::thread([this, serve] {
      block_host_signals();
      pthread_setname_np(pthread_self(), "weft");
      const FloatMode mode;
      (this->*serve)();
    });
  } catch (const std::exception&) {
    return {};
  }
}

bool Pool::post(Task& task) noexcept {
  u32 wanted = 0;
  try {
    wanted = tasks_.push(task);
  } catch (const std::bad_alloc&) {
    return false;
  }
  wake_workers(wanted);
  const bool has_thread = wanted <= started_workers_ || call_spare() || started_workers_ > 0;
  return has_thread || !tasks_.withdraw(task);
}

// Helping.

void Pool::work() {
  has_seat = true;
  while (!is_stopping_) {
    const u32 seen = news();
    help();
    // A poster that goes on to wait for its task takes it back, which saves two hand-offs between threads.
    if (!spin_until([&] { return !tasks_.has_waiting(); }, kMoment)) {
      tasks_.run_next();
      continue;
    }
    const auto has_news = [&] { return news() != seen || is_stopping_; };
    if (!spin_until(has_news, spin_time_)) idle_workers_.sleep_until(has_news);
  }
}

void Pool::work_as_spare() {
  while (!is_stopping_) {
    const u32 seen = spare_calls_;
    if (take_empty_seat()) {
      help();
      --guests_;
    }
    while (tasks_.has_waiting()) tasks_.run_next();
    idle_spare_.sleep_until([&] { return spare_calls_ != seen || is_stopping_; });
  }
}

void Pool::help() {
  Job* job = board_.join();
  if (!job) return;
  while (job->run_chunk() > 0) continue;
  leave_job();
}

void Pool::leave_job() {
  board_.leave();
  leader_.notify();
}

bool Pool::wait(const Wait& wait) {
  while (!wait.is_over()) {
    if (Clock::now() >= wait.deadline) return false;
    u32 seen = board_.serial();
    if (threads_ > 1 && take_empty_seat()) {
      seen = help_as_guest(wait);
      leave_seat();
    }
    waiters_.sleep_until([&] { return wait.is_over() || (board_.serial() != seen && guests_ == 0); }, wait.deadline);
  }
  return true;
}

bool Pool::take_empty_seat() {
  u32 none = 0;
  return guests_.compare_exchange_strong(none, 1);
}

/// A long job may have been offered while the seat was taken.
void Pool::leave_seat() {
  if (--guests_ > 0) return;
  const Job* job = board_.join();
  if (!job) return;
  const bool is_long = job->time_left() >= kLongJob;
  leave_job();
  if (is_long) call_spare();
}

/// Returns the serial of the last job that it saw: when the wait is over, a leader has come to the seat, or nothing
/// has been offered for a while.
u32 Pool::help_as_guest(const Wait& wait) {
  const FloatMode mode;
  const auto must_go = [&] { return wait.is_over() || guests_ > 1; };
  while (true) {
    const u32 seen = board_.serial();
    if (Job* job = board_.join()) {
      const bool may_outlast_wait = wait.deadline != kNever && job->time_left() >= kLongJob;
      while (!may_outlast_wait && !must_go() && job->run_chunk() > 0) continue;
      leave_job();
      if (may_outlast_wait) return seen;
    }
    const Clock::duration time_left = wait.deadline - Clock::now();
    if (time_left <= Clock::duration()) return seen;
    const auto has_news = [&] { return must_go() || board_.serial() != seen; };
    if (!spin_until(has_news, std::min(spin_time_, time_left)) || must_go()) return seen;
  }
}

}  // namespace weft::runtime

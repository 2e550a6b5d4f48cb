#include "vulkan/queue/scheduler.h"

#include <algorithm>

#include "base/float_mode.h"
#include "vulkan/commands/command_buffer.h"
#include "vulkan/failure.h"
#include "vulkan/log.h"
#include "vulkan/memory/null_buffer.h"

namespace weft::vulkan {
namespace {

using runtime::Clock;

/// About what it costs to wake a thread and hear back from it.
constexpr runtime::Estimate kBriefWork = std::chrono::microseconds(20);
/// A wait that is allowed longer than this is not expected to time out, so its thread may take on any work.
constexpr std::chrono::nanoseconds kEndlessWait = std::chrono::minutes(1);

/// A thread is busy-waiting once it has polled one thing this often, each time within kPollWait of the last.
constexpr u32 kBusyPolls = 16;
constexpr std::chrono::microseconds kPollWait(100);

bool can_go_on(const Batch& batch) {
  if (!std::all_of(batch.waits.begin(), batch.waits.end(), std::mem_fn(&Point::is_reached))) return false;
  return batch.next_command == batch.commands.size() || batch.commands[batch.next_command]->is_ready();
}

}  // namespace

Scheduler::Scheduler() : pool_(runtime::Pool::shared()) {
  for (Queue& queue : queues_) queue.scheduler = this;
}

Scheduler::~Scheduler() {
  is_stopping_ = true;
  if (pool_->withdraw(*this)) is_posted_ = false;
  pool_->wait_until([&] { return !is_posted_ && !is_running_; });
  const Lock until_the_last_runner_has_left(mutex_);
}

bool Scheduler::is_idle() const {
  return std::all_of(queues_.begin(), queues_.end(), [](const Queue& queue) { return queue.unfinished == 0; });
}

void Scheduler::submit(Queue& queue, std::vector<Batch> batches) {
  Lock lock(mutex_);
  check_not_lost();
  const auto first =
      queue.batches.insert(queue.batches.end(), std::move_iterator(batches.begin()), std::move_iterator(batches.end()));
  for (auto batch = first; batch != queue.batches.end(); ++batch) {
    for (Point& point : batch->waits) point.take_number();
    for (Point& point : batch->signals) point.take_number();
  }
  queue.unfinished = queue.batches.size();
  if (!is_running_ && !is_posted_ && is_brief()) return advance(lock, [&] { return !is_brief(); });
  post_if_ready(lock);
}

void Scheduler::signal(Point point) {
  Lock lock(mutex_);
  point.take_number();
  point.counter->value = point.value;
  pool_->notify_waiters();
  post_if_ready(lock);
}

bool Scheduler::wait(const Condition& holds, u64 timeout) {
  const Condition is_over = [&] { return holds() || is_lost_; };
  const bool is_endless = timeout >= static_cast<u64>(kEndlessWait.count());
  const Clock::time_point now = Clock::now();
  const bool is_past_the_clock = timeout >= static_cast<u64>((runtime::kNever - now).count());
  if (is_endless && !is_over()) take_over(is_over);
  const bool has_ended =
      pool_->wait_until(is_over, is_past_the_clock ? runtime::kNever : now + std::chrono::nanoseconds(timeout));
  check_not_lost();
  return has_ended;
}

// A thread that spins on a fence would hold a core against the threads that it is waiting for.
bool Scheduler::poll(const void* subject, const Condition& holds) {
  thread_local struct {
    const void* subject = nullptr;
    Clock::time_point time;
    u32 repeats = 0;
  } last;
  check_not_lost();
  const bool is_repeat = std::exchange(last.subject, nullptr) == subject;
  if (holds()) return true;
  if (!is_running_ && !is_posted_) return false;
  const u32 repeats = is_repeat && Clock::now() - last.time < kPollWait ? last.repeats + 1 : 0;
  const bool has_ended = repeats >= kBusyPolls && pool_->wait_until(holds, Clock::now() + kPollWait);
  last = {subject, Clock::now(), has_ended ? 0 : repeats};
  return has_ended;
}

void Scheduler::run() noexcept {
  Lock lock(mutex_);
  const bool is_taken = is_running_.exchange(true);
  is_posted_ = false;
  if (is_taken) return;
  advance(lock, [] { return false; });
}

void Scheduler::take_over(const Condition& is_enough) {
  Lock lock(mutex_);
  if (is_running_ || !is_posted_) return;
  if (pool_->withdraw(*this)) is_posted_ = false;
  advance(lock, is_enough);
}

void Scheduler::advance(Lock& lock, const Condition& is_enough) noexcept {
  const FloatMode mode;
  const runtime::Pool::Guest seat(*pool_);
  is_running_ = true;
  try {
    for (Queue* queue = nullptr; !is_enough() && (queue = ready_queue());) run_batch(lock, *queue);
    is_running_ = false;
    post_if_ready(lock);
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    lose();
  }
  pool_->notify_waiters();
}

void Scheduler::run_batch(Lock& lock, Queue& queue) {
  Batch& batch = queue.batches.front();
  batch.waits.clear();  // Their semaphores may be destroyed, or used again, while this waits for an event.
  if (!queue.execution) queue.execution = std::make_unique<Execution>(*pool_);
  lock.unlock();
  const bool has_ended = run_commands(batch, *queue.execution);
  lock.lock();
  ++turn_;
  if (!has_ended) return;
  for (const Point& point : batch.signals) point.counter->value = point.value;
  queue.batches.pop_front();
  queue.unfinished = queue.batches.size();
  pool_->notify_waiters();
}

/// Returns whether it came to the end.
bool Scheduler::run_commands(Batch& batch, Execution& execution) const {
  for (; batch.next_command < batch.commands.size(); ++batch.next_command) {
    if (is_stopping_.load(std::memory_order_relaxed)) return false;
    const Command& command = *batch.commands[batch.next_command];
    if (!command.is_ready()) return false;
    command.run(execution);
  }
  execution.end_pass();  // One that was wrongly left open would outlive its commands.
  if (!batch.commands.empty()) forget_null_buffer_writes();
  return true;
}

/// Inside a `catch`.
void Scheduler::lose() noexcept {
  report_failure("the device is lost");
  is_lost_ = true;
  for (Queue& queue : queues_) {
    queue.batches.clear();
    queue.execution.reset();
  }
  is_running_ = false;
}

/// Queues take turns.
Queue* Scheduler::ready_queue() {
  for (u32 i = 0; i < kQueueCount && !is_stopping_; ++i) {
    Queue& queue = queues_[(turn_ + i) % kQueueCount];
    if (!queue.batches.empty() && can_go_on(queue.batches.front())) return &queue;
  }
  return nullptr;
}

/// Of all the work that has been submitted.
bool Scheduler::is_brief() const {
  constexpr runtime::Estimate kOverhead(200);  // Also bounds this walk.
  runtime::Estimate total{};
  for (const Queue& queue : queues_) {
    for (const Batch& batch : queue.batches) {
      for (const Command* command : batch.commands)
        if ((total += command->estimate() + kOverhead) > kBriefWork) return false;
      if ((total += kOverhead) > kBriefWork) return false;
    }
  }
  return true;
}

void Scheduler::post_if_ready(Lock& lock) {
  if (is_running_ || is_posted_ || !ready_queue()) return;
  is_posted_ = pool_->post(*this);
  // With no other thread, a program that only polls would wait for ever.
  if (!is_posted_) advance(lock, [] { return false; });
}

void Scheduler::check_not_lost() const {
  if (is_lost_) fail(VK_ERROR_DEVICE_LOST, "the device was lost earlier");
}

}  // namespace weft::vulkan

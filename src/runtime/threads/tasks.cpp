#include "runtime/threads/tasks.h"

#include <algorithm>

namespace weft::runtime {

u32 TaskQueue::push(Task& task) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(&task);
  const u32 busy = running_count_ + ++waiting_count_;
  lock.unlock();
  ++serial_;
  return busy;
}

bool TaskQueue::withdraw(Task& task) {
  if (!has_waiting()) return false;
  const std::lock_guard lock(mutex_);
  const auto found = std::find(waiting_.begin(), waiting_.end(), &task);
  if (found == waiting_.end()) return false;
  waiting_.erase(found);
  --waiting_count_;
  return true;
}

void TaskQueue::run_next() {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) return;
  Task* task = waiting_.front();
  waiting_.pop_front();
  --waiting_count_;
  ++running_count_;
  lock.unlock();
  task->run();
  --running_count_;
}

}  // namespace weft::runtime

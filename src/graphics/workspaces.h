// Working memory that threads borrow for a chunk of a job. There are only ever as many as were in use at once.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace weft::graphics {

template <class Workspace>
class Workspaces {
 public:
  /// Gives one back when it is destroyed.
  struct Return {
    Workspaces* owner;
    void operator()(Workspace* workspace) const {
      const std::lock_guard lock(owner->mutex_);
      owner->idle_.push_back(workspace);
    }
  };

  /// A new one is made from `args`.
  template <class... Args>
  std::unique_ptr<Workspace, Return> borrow(Args&... args) {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(all_.size() + 1);  // so that giving back cannot fail
      idle_.push_back(all_.emplace_back(std::make_unique<Workspace>(args...)).get());
    }
    Workspace* const workspace = idle_.back();
    idle_.pop_back();
    return {workspace, {this}};
  }

  /// Only between jobs.
  const std::vector<std::unique_ptr<Workspace>>& all() const { return all_; }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> all_;
  std::vector<Workspace*> idle_;
};

}  // namespace weft::graphics

// A fixed-function routine that all pipelines share. It is compiled at its first call, or sooner where the renderer
// can give several to its threads at once.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "graphics/kernel.h"

namespace weft::graphics {

/// Safe to share between threads.
class SharedRoutine {
 public:
  /// `write` writes it in the typed language, for one stamp's lanes.
  SharedRoutine(const char* name, std::function<void()> write, runtime::Engine engine)
      : name_(name), write_(std::move(write)), engine_(engine) {}

  bool is_compiled() const { return compiled_.load(std::memory_order_acquire) != nullptr; }
  const Kernel& compile() const;
  void call(const void* work) const;

 private:
  const char* const name_;
  const std::function<void()> write_;
  const runtime::Engine engine_;
  mutable std::mutex mutex_;
  mutable std::optional<Kernel> kernel_;
  mutable std::atomic<const Kernel*> compiled_ = nullptr;
};

/// The one that `kWrite(key)` writes. Each `kWrite` has a cache of its own.
template <auto kWrite, class Key>
const SharedRoutine& shared_routine(const char* name, const Key& key, runtime::Engine engine) {
  struct Cache {
    std::mutex mutex;
    std::map<std::pair<Key, runtime::Engine>, SharedRoutine> routines;
  };
  // Never destroyed: other threads may still be drawing when the program exits.
  static Cache& cache = *new Cache;
  const std::lock_guard lock(cache.mutex);
  return cache.routines
      .try_emplace(
          {key, engine}, name, [key] { kWrite(key); }, engine)
      .first->second;
}

}  // namespace weft::graphics

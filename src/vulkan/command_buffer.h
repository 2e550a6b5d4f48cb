// A command buffer is a list of closures, each with all that it needs worked out while recording.
// Commands run one after another, each to its end, so barriers and image layouts need nothing.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "runtime/cost.h"
#include "vulkan/device_limits.h"
#include "vulkan/object.h"

namespace weft::runtime {
class Pool;
}

namespace weft::vulkan {

/// What a command is given when it runs.
struct Execution {
  runtime::Pool& pool;
  u64 invocations = 0;  ///< A running count, for statistics queries.
};

class Command {
 public:
  virtual void run(Execution& execution) const = 0;
  /// Where it is not, its queue waits.
  virtual bool is_ready() const { return true; }
  /// A time that it is unlikely to pass, or kUnknownTime.
  virtual runtime::Estimate estimate() const { return {}; }

 protected:
  ~Command() = default;
};

struct BoundSet {
  std::span<const abi::Descriptor> descriptors;
  std::span<const abi::Descriptor> dynamic;  ///< The dynamic buffers again, moved by their offsets.
  bool is_pushed = false;
};

/// What the next dispatch will use.
struct ComputeState {
  const Pipeline* pipeline = nullptr;
  std::array<BoundSet, kMaxBoundSets> sets;
  std::array<std::byte, abi::kMaxPushBytes> push{};
};

struct CommandBuffer : Dispatchable {
  void reset();

  /// Adds a command that calls `run(Execution&)` and reads or writes about `bytes` bytes. The closure is never
  /// destroyed, so it holds arrays by keep(). It runs in FloatMode.
  template <class Run>
  void record(u64 bytes, const Run& run) {
    struct Closure final : Command {
      Closure(u64 touched, const Run& given) : bytes(touched), body(given) {}
      void run(Execution& execution) const override { body(execution); }
      runtime::Estimate estimate() const override { return runtime::Estimate(bytes); }  // A slow 1 GB/s.
      u64 bytes;
      Run body;
    };
    add<Closure>(bytes, run);
  }

  template <class T, class... Args>
  T& add(Args&&... args) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* command = new (arena_.allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
    commands.push_back(command);
    return *command;
  }

  /// A copy that lasts as long as the recording does.
  template <class T>
  std::span<T> keep(const T* items, size_t count) {
    return {std::uninitialized_copy_n(items, count, room<T>(count)) - count, count};
  }
  /// `count` new values that last as long.
  template <class T>
  std::span<T> keep_new(size_t count) {
    return {std::uninitialized_value_construct_n(room<T>(count), count) - count, count};
  }

  std::vector<const Command*> commands;
  VkResult result = VK_SUCCESS;  ///< Of recording.
  ComputeState state;

 private:
  template <class T>
  T* room(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T)));
  }

  std::pmr::monotonic_buffer_resource arena_{16 * 1024, std::pmr::new_delete_resource()};
};

}  // namespace weft::vulkan

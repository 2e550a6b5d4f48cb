// A command buffer is a list of closures, each with all that it needs worked out while recording.
// Outside a pass they run one after another, each to its end, so barriers and image layouts need nothing.
#pragma once

#include <span>
#include <vector>

#include "runtime/cost.h"
#include "vulkan/arena.h"
#include "vulkan/commands/execution.h"
#include "vulkan/descriptors/bindings.h"
#include "vulkan/drawing/draw_state.h"
#include "vulkan/drawing/render_pass.h"
#include "vulkan/object.h"

namespace weft::vulkan {

class ComputePipeline;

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

/// What earlier commands have set for later ones.
struct Recording {
  BindPoint& bind_point(VkPipelineBindPoint which) {
    return which == VK_PIPELINE_BIND_POINT_COMPUTE ? for_dispatches : for_draws;
  }

  BindPoint for_dispatches, for_draws;
  const ComputePipeline* compute_pipeline = nullptr;
  DrawState drawing;
  RenderPassInstance render_pass;
  bool is_in_pass = false;
};

struct CommandBuffer : Dispatchable {
  CommandBuffer(Device& owner, VkCommandBufferLevel level)
      : device(owner), is_secondary(level == VK_COMMAND_BUFFER_LEVEL_SECONDARY) {}
  void reset();
  /// Gives up the memory that it keeps for later recordings.
  void trim();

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
  /// The same, for a command that may take any time.
  template <class Run>
  void record(const Run& run) {
    record(UINT64_MAX, run);
  }

  template <class T, class... Args>
  T& add(Args&&... args) {
    T* command = arena.make<T>(std::forward<Args>(args)...);
    commands.push_back(command);
    return *command;
  }

  /// A copy that lasts as long as the recording does.
  template <class T>
  std::span<T> keep(const T* items, size_t count) {
    return arena.keep(items, count);
  }

  Device& device;
  const bool is_secondary;
  Arena arena;
  std::vector<const Command*> commands;
  VkResult result = VK_SUCCESS;  ///< Of recording.
  Recording state;
};

}  // namespace weft::vulkan

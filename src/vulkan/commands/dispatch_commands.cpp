#include <cstring>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/buffer.h"
#include "vulkan/pipelines/compute_pipeline.h"

namespace weft::vulkan {
namespace {

class Dispatch final : public Command {
 public:
  Dispatch(const ComputePipeline& pipeline, const abi::Launch& launch, const std::byte* indirect)
      : pipeline_(pipeline), indirect_(indirect), launch_(launch) {}

  void run(Execution& execution) const override {
    if (execution.is_skipping) return;
    if (!indirect_) return run(launch_, execution);
    abi::Launch launch = launch_;
    std::memcpy(launch.group_count.data(), indirect_, sizeof launch.group_count);
    run(launch, execution);
  }

  runtime::Estimate estimate() const override {
    return indirect_ ? runtime::kUnknownTime : pipeline_.estimate(launch_);
  }

 private:
  void run(const abi::Launch& launch, Execution& execution) const {
    pipeline_.dispatch(launch, execution.pool);
    execution.count_dispatched(pipeline_.invocations(launch));
  }

  const ComputePipeline& pipeline_;
  const std::byte* indirect_;  ///< The group counts, where a buffer has them.
  abi::Launch launch_;
};

void record_dispatch(CommandBuffer& buffer, const std::array<u32, 3>& first, const std::array<u32, 3>& count,
                     const std::byte* indirect = nullptr) {
  if (!buffer.state.compute_pipeline) fail_invalid("no pipeline is bound");
  const ComputePipeline& pipeline = *buffer.state.compute_pipeline;
  const BindPoint& bound = buffer.state.for_dispatches;
  const abi::Launch launch{.bindings = pipeline.slots.bind(bound, buffer.arena),
                           .group_count = count,
                           .first_group = first,
                           .push = bound.push};
  buffer.add<Dispatch>(pipeline, launch, indirect);
}

}  // namespace

void CmdDispatch(VkCommandBuffer buffer, u32 x, u32 y, u32 z) { record_dispatch(*from(buffer), {}, {x, y, z}); }

void CmdDispatchBase(VkCommandBuffer buffer, u32 first_x, u32 first_y, u32 first_z, u32 x, u32 y, u32 z) {
  record_dispatch(*from(buffer), {first_x, first_y, first_z}, {x, y, z});
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  check_parameters(buffer, "an indirect dispatch", {from(counts)->data + offset}, {sizeof(VkDispatchIndirectCommand)});
  record_dispatch(*from(buffer), {}, {}, from(counts)->data + offset);
}

}  // namespace weft::vulkan

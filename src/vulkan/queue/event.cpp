// An event is set outside any pass, so all that it stands for has ended by then.
#include "vulkan/commands/command_buffer.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

/// 1 while set.
struct Event : Counter {};

namespace {

class WaitForEvent final : public Command {
 public:
  explicit WaitForEvent(const Event& event) : event_(event) {}
  bool is_ready() const override { return event_.value != 0; }
  void run(Execution&) const override {}

 private:
  const Event& event_;
};

void record_event_value(VkCommandBuffer buffer, VkEvent event, u64 value) {
  from(buffer)->record(0, [=](Execution&) { from(event)->value = value; });
}

}  // namespace

VkResult CreateEvent(VkDevice device, const VkEventCreateInfo*, const VkAllocationCallbacks* callbacks, VkEvent* out) {
  return create<Event>(device, callbacks, out);
}

void DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks* callbacks) {
  destroy(device, event, callbacks);
}

VkResult GetEventStatus(VkDevice device, VkEvent event) {
  return from(device)->scheduler.poll(event, [&] { return from(event)->value != 0; }) ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult SetEvent(VkDevice device, VkEvent event) {
  from(device)->scheduler.signal({from(event), 1});
  return VK_SUCCESS;
}

VkResult ResetEvent(VkDevice, VkEvent event) {
  from(event)->value = 0;
  return VK_SUCCESS;
}

void CmdSetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) { record_event_value(buffer, event, 1); }
void CmdSetEvent2(VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo*) {
  record_event_value(buffer, event, 1);
}
void CmdResetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) {
  record_event_value(buffer, event, 0);
}
void CmdResetEvent2(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags2) {
  record_event_value(buffer, event, 0);
}

void CmdWaitEvents2(VkCommandBuffer buffer, u32 count, const VkEvent* events, const VkDependencyInfo*) {
  for (VkEvent event : std::span(events, count)) from(buffer)->add<WaitForEvent>(*from(event));
}

void CmdWaitEvents(VkCommandBuffer buffer, u32 count, const VkEvent* events, VkPipelineStageFlags, VkPipelineStageFlags,
                   u32, const VkMemoryBarrier*, u32, const VkBufferMemoryBarrier*, u32, const VkImageMemoryBarrier*) {
  CmdWaitEvents2(buffer, count, events, nullptr);
}

}  // namespace weft::vulkan

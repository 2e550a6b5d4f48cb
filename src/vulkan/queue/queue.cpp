// Turns submissions into the scheduler's batches.
#include "vulkan/commands/command_buffer.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/queue/sync.h"

namespace weft::vulkan {
namespace {

void add_commands(Batch& batch, VkCommandBuffer buffer) {
  batch.commands.insert(batch.commands.end(), from(buffer)->commands.begin(), from(buffer)->commands.end());
}

Batch batch_of(const VkSubmitInfo& info) {
  const auto* given =
      find_in_chain<VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = given ? *given : VkTimelineSemaphoreSubmitInfo();
  const auto value = [](const u64* all, u32 count, u32 i) { return all && i < count ? all[i] : 0; };
  Batch batch;
  for (u32 i = 0; i < info.waitSemaphoreCount; ++i)
    batch.waits.push_back(from(info.pWaitSemaphores[i])
                              ->wait_point(value(values.pWaitSemaphoreValues, values.waitSemaphoreValueCount, i)));
  for (VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount)) add_commands(batch, buffer);
  for (u32 i = 0; i < info.signalSemaphoreCount; ++i)
    batch.signals.push_back(
        from(info.pSignalSemaphores[i])
            ->signal_point(value(values.pSignalSemaphoreValues, values.signalSemaphoreValueCount, i)));
  return batch;
}

Batch batch_of(const VkSubmitInfo2& info) {
  Batch batch;
  for (const VkSemaphoreSubmitInfo& wait : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
    batch.waits.push_back(from(wait.semaphore)->wait_point(wait.value));
  for (const VkCommandBufferSubmitInfo& buffer : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
    add_commands(batch, buffer.commandBuffer);
  for (const VkSemaphoreSubmitInfo& signal : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    batch.signals.push_back(from(signal.semaphore)->signal_point(signal.value));
  return batch;
}

template <class Info>
VkResult submit_all(Queue& queue, std::span<const Info> infos, VkFence fence) {
  std::vector<Batch> batches(std::max<size_t>(infos.size(), 1));
  for (size_t i = 0; i < infos.size(); ++i) batches[i] = batch_of(infos[i]);
  if (fence) batches.back().signals.push_back({from(fence), 1});
  queue.scheduler->submit(queue, std::move(batches));
  return VK_SUCCESS;
}

}  // namespace

VkResult QueueSubmit(VkQueue queue, u32 count, const VkSubmitInfo* infos, VkFence fence) {
  return submit_all(*from(queue), std::span(infos, count), fence);
}

VkResult QueueSubmit2(VkQueue queue, u32 count, const VkSubmitInfo2* infos, VkFence fence) {
  return submit_all(*from(queue), std::span(infos, count), fence);
}

VkResult QueueWaitIdle(VkQueue queue) {
  from(queue)->scheduler->wait([&] { return from(queue)->unfinished == 0; });
  return VK_SUCCESS;
}

VkResult DeviceWaitIdle(VkDevice device) {
  Scheduler& scheduler = from(device)->scheduler;
  scheduler.wait([&] { return scheduler.is_idle(); });
  return VK_SUCCESS;
}

}  // namespace weft::vulkan

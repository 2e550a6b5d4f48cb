#include "vulkan/commands/command_buffer.h"

#include "vulkan/children.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

struct CommandPool {
  CommandPool(Device& device, const VkAllocationCallbacks* callbacks) : buffers(device, callbacks) {}
  Children<CommandBuffer> buffers;
};

void CommandBuffer::reset() {
  commands.clear();
  result = VK_SUCCESS;
  state = {};
  arena.rewind();
}

void CommandBuffer::trim() {
  commands.shrink_to_fit();
  arena.trim();
}

VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks* callbacks,
                           VkCommandPool* out) {
  return create<CommandPool>(device, callbacks, out, *from(device), callbacks);
}

void DestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks* callbacks) {
  destroy(device, pool, callbacks);
}

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags flags) {
  for (CommandBuffer* buffer : from(pool)->buffers) {
    buffer->reset();
    if (flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT) buffer->trim();
  }
  return VK_SUCCESS;
}

void TrimCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolTrimFlags) {
  for (CommandBuffer* buffer : from(pool)->buffers) buffer->trim();
}

VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
  Children<CommandBuffer>& buffers = from(info->commandPool)->buffers;
  buffers.add_all(std::span(out, info->commandBufferCount),
                  [&](u32) { return buffers.add(*from(device), info->level); });
  return VK_SUCCESS;
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, u32 count, const VkCommandBuffer* buffers) {
  for (VkCommandBuffer buffer : std::span(buffers, count)) from(pool)->buffers.remove(from(buffer));
}

VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
  from(buffer)->reset();
  from(buffer)->state.is_in_pass =
      from(buffer)->is_secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  return VK_SUCCESS;
}

VkResult EndCommandBuffer(VkCommandBuffer buffer) { return from(buffer)->result; }

VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags flags) {
  from(buffer)->reset();
  if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT) from(buffer)->trim();
  return VK_SUCCESS;
}

void CmdExecuteCommands(VkCommandBuffer buffer, u32 count, const VkCommandBuffer* secondaries) {
  std::vector<const Command*>& commands = from(buffer)->commands;
  for (VkCommandBuffer secondary : std::span(secondaries, count))
    commands.insert(commands.end(), from(secondary)->commands.begin(), from(secondary)->commands.end());
}

// The only mask that is allowed names the one device.
void CmdSetDeviceMask(VkCommandBuffer, u32) {}

}  // namespace weft::vulkan

// Tells the checker what commands do to memory, so that it knows what has been written. Without the checker none of
// these records anything.
#pragma once

#include "vulkan/images/image_writes.h"

namespace weft::vulkan {

void track_allocation(const Device& device, const VkMemoryAllocateInfo& info, const DeviceMemory& memory);

/// Rows of bytes in planes.
struct TrackedRows {
  const std::byte* first = nullptr;
  u64 row_pitch = 0, plane_pitch = 0;
};
struct TrackedExtent {
  u64 row_bytes = 0, rows = 1, planes = 1;
};

/// With no source, all of it is written.
void track_write(VkCommandBuffer buffer, TrackedRows target, TrackedExtent extent, TrackedRows source = {});
/// The box is in the plane's texels, and may run past its edges.
void track_write(VkCommandBuffer buffer, const image::Image& plane, const WrittenBox& box);
void track_blit(VkCommandBuffer buffer, const image::Image& source, const WrittenBox& read, const image::Image& target,
                const WrittenBox& written);
void track_resolve(VkCommandBuffer buffer, const image::Surface& source, const image::Surface& target, u32 rows,
                   u32 layers);
void track_transition(VkCommandBuffer buffer, VkImage handle, const VkImageSubresourceRange& range,
                      VkImageLayout before, VkImageLayout after);

/// Reports the parameters of an indirect `command`, which must be a literal, if any were not written.
void check_parameters(VkCommandBuffer buffer, const char* command, TrackedRows parameters, TrackedExtent extent);
void check_presented(const Device& device, const image::Surface& frame);

}  // namespace weft::vulkan

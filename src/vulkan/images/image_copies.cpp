// Commands that move an image's bytes without reading them as texels: copies and clears. Large ones use every core.
#include <bit>
#include <cstring>

#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image_writes.h"
#include "vulkan/memory/buffer.h"

namespace weft::vulkan {
namespace {

/// Rows of texels in planes. A plane is a volume's slice, a layer, or one sample of a layer.
struct Planes {
  std::byte* first;
  u64 row_pitch;
  u64 plane_pitch;

  std::byte* row(u64 y, u64 plane) const { return first + y * row_pitch + plane * plane_pitch; }
  TrackedRows tracked() const { return {first, row_pitch, plane_pitch}; }
};

struct PlaneCounts {
  u64 row_bytes;
  u64 rows;
  u64 planes;
};

u32 blocks_in(u32 texels, const image::Format& format, u32 axis) {
  return (texels + format.block[axis] - 1) / format.block[axis];
}

Planes planes_of(const Image& image, const VkImageSubresourceLayers& part, const VkOffset3D& offset) {
  const image::Image& plane = image.plane(part.aspectMask);
  const image::Surface surface = plane.surface(part.mipLevel, part.baseArrayLayer + offset.z, 1, image.samples);
  // An image with samples has one level, so its layers' samples follow one another.
  return {surface.texel(blocks_in(offset.x, *plane.format, 0), blocks_in(offset.y, *plane.format, 1)),
          surface.row_pitch, image.samples > 1 ? surface.sample_pitch : surface.layer_pitch};
}

PlaneCounts counts_of(const Image& image, const VkImageSubresourceLayers& part, const VkExtent3D& extent) {
  const image::Format& format = *image.plane(part.aspectMask).format;
  const u32 planes = image.is_volume ? extent.depth : image.layer_count(part.baseArrayLayer, part.layerCount);
  return {u64{blocks_in(extent.width, format, 0)} * format.bytes, blocks_in(extent.height, format, 1),
          u64{planes} * image.samples};
}

void record_plane_copy(VkCommandBuffer buffer, const Planes& target, const Planes& source, const PlaneCounts& counts) {
  record_rows(buffer, counts.rows, counts.planes, counts.row_bytes,
              [=](u64 y, u64 plane) { std::memmove(target.row(y, plane), source.row(y, plane), counts.row_bytes); });
  track_write(buffer, target.tracked(), {counts.row_bytes, counts.rows, counts.planes}, source.tracked());
}

WrittenBox written_box(const Image& image, const VkImageSubresourceLayers& part, const VkOffset3D& offset,
                       const PlaneCounts& counts) {
  const image::Format& format = *image.first.format;
  return {part.mipLevel,
          {blocks_in(offset.x, format, 0), blocks_in(offset.y, format, 1), part.baseArrayLayer + offset.z},
          {static_cast<u32>(counts.row_bytes / format.bytes), static_cast<u32>(counts.rows),
           static_cast<u32>(counts.planes)}};
}

template <class Region>
void record_image_copies(VkCommandBuffer buffer, const Image& source, const Image& target,
                         std::span<const Region> regions) {
  for (const Region& region : regions) {
    for_each_aspect(region.srcSubresource.aspectMask, [&](VkImageAspectFlags aspect) {
      VkImageSubresourceLayers read = region.srcSubresource, written = region.dstSubresource;
      if (written.aspectMask == read.aspectMask) read.aspectMask = written.aspectMask = aspect;
      const PlaneCounts counts = counts_of(source, read, region.extent);
      record_plane_copy(buffer, planes_of(target, written, region.dstOffset), planes_of(source, read, region.srcOffset),
                        counts);
      record_upkeep(buffer, target, written_box(target, written, region.dstOffset, counts));
    });
  }
}

enum class Toward : u8 { Image, Buffer };

template <class Region>
void record_transfers(VkCommandBuffer commands, Toward toward, const Buffer& buffer, const Image& image,
                      std::span<const Region> regions) {
  for (const Region& region : regions) {
    const image::Format& format = *image.plane(region.imageSubresource.aspectMask).format;
    const u32 row_length = region.bufferRowLength != 0 ? region.bufferRowLength : region.imageExtent.width;
    const u32 height = region.bufferImageHeight != 0 ? region.bufferImageHeight : region.imageExtent.height;
    const u64 row_pitch = u64{blocks_in(row_length, format, 0)} * format.bytes;
    Planes source{buffer.data + region.bufferOffset, row_pitch, row_pitch * blocks_in(height, format, 1)};
    Planes target = planes_of(image, region.imageSubresource, region.imageOffset);
    if (toward == Toward::Buffer) std::swap(source, target);
    const PlaneCounts counts = counts_of(image, region.imageSubresource, region.imageExtent);
    record_plane_copy(commands, target, source, counts);
    if (toward == Toward::Image)
      record_upkeep(commands, image, written_box(image, region.imageSubresource, region.imageOffset, counts));
  }
}

void record_clear(VkCommandBuffer buffer, const Image& image, const image::Texel& value,
                  const VkImageSubresourceRange& range) {
  const image::Image& plane = image.plane(range.aspectMask);
  std::array<std::byte, 64> line;
  for (u32 at = 0; at < line.size(); at += plane.format->bytes) encode_clear_value(*plane.format, value, &line[at]);
  for (u32 i = 0; i < image.level_count(range); ++i) {
    const VkImageSubresourceLayers part{range.aspectMask, range.baseMipLevel + i, range.baseArrayLayer,
                                        range.layerCount};
    const Planes target = planes_of(image, part, {});
    const PlaneCounts counts = counts_of(image, part, std::bit_cast<VkExtent3D>(plane.level_extent(part.mipLevel)));
    record_rows(buffer, counts.rows, counts.planes, counts.row_bytes, [=](u64 y, u64 index) {
      std::byte* row = target.row(y, index);
      u64 done = 0;
      for (; done + line.size() <= counts.row_bytes; done += line.size()) std::memcpy(row + done, &line, line.size());
      std::memcpy(row + done, &line, counts.row_bytes - done);
    });
    track_write(buffer, target.tracked(), {counts.row_bytes, counts.rows, counts.planes});
    record_upkeep(buffer, image, written_box(image, part, {}, counts));
  }
}

}  // namespace

void CmdCopyImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout, u32 count,
                  const VkImageCopy* regions) {
  record_image_copies(buffer, *from(source), *from(target), std::span(regions, count));
}

void CmdCopyImage2(VkCommandBuffer buffer, const VkCopyImageInfo2* info) {
  record_image_copies(buffer, *from(info->srcImage), *from(info->dstImage),
                      std::span(info->pRegions, info->regionCount));
}

void CmdCopyBufferToImage(VkCommandBuffer buffer, VkBuffer source, VkImage target, VkImageLayout, u32 count,
                          const VkBufferImageCopy* regions) {
  record_transfers(buffer, Toward::Image, *from(source), *from(target), std::span(regions, count));
}

void CmdCopyBufferToImage2(VkCommandBuffer buffer, const VkCopyBufferToImageInfo2* info) {
  record_transfers(buffer, Toward::Image, *from(info->srcBuffer), *from(info->dstImage),
                   std::span(info->pRegions, info->regionCount));
}

void CmdCopyImageToBuffer(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkBuffer target, u32 count,
                          const VkBufferImageCopy* regions) {
  record_transfers(buffer, Toward::Buffer, *from(target), *from(source), std::span(regions, count));
}

void CmdCopyImageToBuffer2(VkCommandBuffer buffer, const VkCopyImageToBufferInfo2* info) {
  record_transfers(buffer, Toward::Buffer, *from(info->dstBuffer), *from(info->srcImage),
                   std::span(info->pRegions, info->regionCount));
}

void CmdClearColorImage(VkCommandBuffer buffer, VkImage image, VkImageLayout, const VkClearColorValue* color, u32 count,
                        const VkImageSubresourceRange* ranges) {
  for (const VkImageSubresourceRange& range : std::span(ranges, count))
    record_clear(buffer, *from(image), std::bit_cast<image::Texel>(*color), range);
}

void CmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage handle, VkImageLayout,
                               const VkClearDepthStencilValue* value, u32 count,
                               const VkImageSubresourceRange* ranges) {
  for (VkImageSubresourceRange range : std::span(ranges, count)) {
    for_each_aspect(range.aspectMask, [&](VkImageAspectFlags aspect) {
      range.aspectMask = aspect;
      const u32 bits = aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? std::bit_cast<u32>(value->depth) : value->stencil;
      record_clear(buffer, *from(handle), {bits}, range);
    });
  }
}

}  // namespace weft::vulkan

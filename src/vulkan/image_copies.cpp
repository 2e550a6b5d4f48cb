// Commands that move an image's bytes without reading them as texels: copies and clears. Large ones use every core.
#include <bit>
#include <cstring>

#include "runtime/pool.h"
#include "vulkan/buffer.h"
#include "vulkan/command_buffer.h"
#include "vulkan/entry_points.h"
#include "vulkan/image.h"

namespace weft::vulkan {
namespace {

/// Rows of texels in planes. A plane is a volume's slice, a layer, or one sample of a layer.
struct Planes {
  std::byte* first;
  u64 row_pitch;
  u64 plane_pitch;

  std::byte* row(u64 y, u64 plane) const { return first + y * row_pitch + plane * plane_pitch; }
};

struct PlaneCounts {
  u64 row_bytes;
  u64 rows;
  u64 planes;
};

Planes planes_of(const Image& image, const VkImageSubresourceLayers& part, const VkOffset3D& offset) {
  const u64 row_pitch = image.offset_of(part.mipLevel, 0, {0, 1, 0}) - image.offset_of(part.mipLevel, 0);
  // An image with samples has one level, so its layers' samples follow one another.
  const bool is_deep = image.is_volume || image.samples > 1;
  return {image.texel(part.mipLevel, part.baseArrayLayer, std::bit_cast<ir::Extent>(offset)), row_pitch,
          is_deep ? row_pitch * image.level_extent(part.mipLevel)[1] : image.offset_of(0, 1)};
}

PlaneCounts counts_of(const Image& image, const VkImageSubresourceLayers& part, const VkExtent3D& extent) {
  const u32 planes = image.is_volume ? extent.depth : image.layer_count(part.baseArrayLayer, part.layerCount);
  return {u64{extent.width} * image.format->bytes, extent.height, u64{planes} * image.samples};
}

/// Records a command that calls `write(y, plane)` for each row.
template <class Write>
void record_rows(VkCommandBuffer buffer, const PlaneCounts& counts, Write write) {
  constexpr u64 kPieceBytes = 64 * 1024;
  static runtime::Cost cost;
  const u64 total = counts.rows * counts.planes, piece = kPieceBytes / (counts.row_bytes + 1) + 1;
  from(buffer)->record(total * counts.row_bytes, [=](Execution& execution) {
    execution.pool.for_each((total + piece - 1) / piece, cost, [&](u64 first, u64 end) {
      for (u64 row = first * piece; row < std::min(end * piece, total); ++row)
        write(row % counts.rows, row / counts.rows);
    });
  });
}

void record_plane_copy(VkCommandBuffer buffer, const Planes& target, const Planes& source, const PlaneCounts& counts) {
  record_rows(buffer, counts,
              [=](u64 y, u64 plane) { std::memmove(target.row(y, plane), source.row(y, plane), counts.row_bytes); });
}

template <class Region>
void record_image_copies(VkCommandBuffer buffer, const Image& source, const Image& target,
                         std::span<const Region> regions) {
  for (const Region& region : regions)
    record_plane_copy(buffer, planes_of(target, region.dstSubresource, region.dstOffset),
                      planes_of(source, region.srcSubresource, region.srcOffset),
                      counts_of(source, region.srcSubresource, region.extent));
}

enum class Toward : u8 { Image, Buffer };

template <class Region>
void record_transfers(VkCommandBuffer commands, Toward toward, const Buffer& buffer, const Image& image,
                      std::span<const Region> regions) {
  for (const Region& region : regions) {
    const u64 row_length = region.bufferRowLength != 0 ? region.bufferRowLength : region.imageExtent.width;
    const u64 height = region.bufferImageHeight != 0 ? region.bufferImageHeight : region.imageExtent.height;
    const u64 row_pitch = row_length * image.format->bytes;
    Planes source{buffer.data + region.bufferOffset, row_pitch, row_pitch * height};
    Planes target = planes_of(image, region.imageSubresource, region.imageOffset);
    if (toward == Toward::Buffer) std::swap(source, target);
    record_plane_copy(commands, target, source, counts_of(image, region.imageSubresource, region.imageExtent));
  }
}

void record_clears(VkCommandBuffer buffer, const Image& image, const ir::Texel& value,
                   std::span<const VkImageSubresourceRange> ranges) {
  std::array<std::byte, 64> line;
  for (u32 at = 0; at < line.size(); at += image.format->bytes) encode_texel(*image.format, value, &line[at]);
  for (const VkImageSubresourceRange& range : ranges) {
    for (u32 i = 0; i < image.level_count(range); ++i) {
      const VkImageSubresourceLayers part{range.aspectMask, range.baseMipLevel + i, range.baseArrayLayer,
                                          range.layerCount};
      const Planes target = planes_of(image, part, {});
      const PlaneCounts counts = counts_of(image, part, std::bit_cast<VkExtent3D>(image.level_extent(part.mipLevel)));
      record_rows(buffer, counts, [=](u64 y, u64 plane) {
        std::byte* row = target.row(y, plane);
        u64 done = 0;
        for (; done + line.size() <= counts.row_bytes; done += line.size()) std::memcpy(row + done, &line, line.size());
        std::memcpy(row + done, &line, counts.row_bytes - done);
      });
    }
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
  record_clears(buffer, *from(image), std::bit_cast<ir::Texel>(*color), {ranges, count});
}

void CmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage handle, VkImageLayout,
                               const VkClearDepthStencilValue* value, u32 count,
                               const VkImageSubresourceRange* ranges) {
  const Image& image = *from(handle);
  const bool is_depth = image.format->aspect == ir::Format::Aspect::Depth;
  record_clears(buffer, image, {is_depth ? std::bit_cast<u32>(value->depth) : value->stencil & 0xff}, {ranges, count});
}

}  // namespace weft::vulkan

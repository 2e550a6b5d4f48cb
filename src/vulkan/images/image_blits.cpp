// Commands that compute texels: blits and resolves.
#include <bit>

#include "image/blit.h"
#include "vulkan/debug/tracking.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image_writes.h"

namespace weft::vulkan {
namespace {

image::ImageBox box_of(const image::Image& plane, const VkImageSubresourceLayers& part,
                       const VkOffset3D (&corners)[2]) {
  return {plane, part.mipLevel, part.baseArrayLayer, std::bit_cast<image::Extent>(corners[0]),
          std::bit_cast<image::Extent>(corners[1])};
}

WrittenBox box_between(const image::ImageBox& corners) {
  WrittenBox box{corners.level};
  for (u32 axis = 0; axis < 3; ++axis) {
    box.first[axis] = std::min(corners.from[axis], corners.to[axis]);
    box.count[axis] = std::max(corners.from[axis], corners.to[axis]) - box.first[axis];
  }
  box.first[2] += corners.layer;
  return box;
}

void record_blit(VkCommandBuffer buffer, const image::ImageBox& source, const Image& image,
                 const image::ImageBox& target, abi::Filter filter) {
  const WrittenBox box = box_between(target);
  const u64 row_bytes = box.count[0] * kBytesPerConversion;
  from(buffer)->record(row_bytes * box.count[1] * box.count[2], [=](Execution& execution) {
    const image::Blit blit(source, target, filter);
    share_rows(execution.pool, blit.row_count(), row_bytes, [&](u64 first, u64 end) { blit.run(first, end); });
  });
  track_blit(buffer, source.image, box_between(source), target.image, box);
  record_upkeep(buffer, image, box);
}

template <class Region>
void record_blits(VkCommandBuffer buffer, const Image& source, const Image& target, std::span<const Region> regions,
                  VkFilter filter) {
  for (const Region& region : regions) {
    const u32 layers = source.layer_count(region.srcSubresource.baseArrayLayer, region.srcSubresource.layerCount);
    for_each_aspect(region.srcSubresource.aspectMask, [&](VkImageAspectFlags aspect) {
      const image::Image& texels = source.format->is_compressed() ? source.decoded[0].texels : source.plane(aspect);
      image::ImageBox read = box_of(texels, region.srcSubresource, region.srcOffsets);
      image::ImageBox written = box_of(target.plane(aspect), region.dstSubresource, region.dstOffsets);
      for (u32 i = 0; i < layers; ++i, ++read.layer, ++written.layer)
        record_blit(buffer, read, target, written, static_cast<abi::Filter>(filter));
    });
  }
}

template <class Region>
void record_resolves(VkCommandBuffer buffer, const Image& source, const Image& target,
                     std::span<const Region> regions) {
  for (const Region& region : regions) {
    const u32 width = region.extent.width, height = region.extent.height;
    const u32 layers = source.layer_count(region.srcSubresource.baseArrayLayer, region.srcSubresource.layerCount);
    const auto part_of = [&](const Image& image, const VkImageSubresourceLayers& part, const VkOffset3D& corner) {
      image::Surface surface = image.surface(VK_IMAGE_ASPECT_COLOR_BIT, part.mipLevel, part.baseArrayLayer + corner.z);
      surface.data = surface.texel(corner.x, corner.y);
      surface.width = width;
      return surface;
    };
    record_rows(buffer, height, layers, width * kBytesPerConversion,
                [samples = part_of(source, region.srcSubresource, region.srcOffset),
                 resolved = part_of(target, region.dstSubresource, region.dstOffset)](u32 y, u32 layer) {
                  resolve_row(samples, resolved, y, layer);
                });
    track_resolve(buffer, part_of(source, region.srcSubresource, region.srcOffset),
                  part_of(target, region.dstSubresource, region.dstOffset), height, layers);
    auto corner = std::bit_cast<image::Extent>(region.dstOffset);
    corner[2] += region.dstSubresource.baseArrayLayer;
    record_upkeep(buffer, target, {region.dstSubresource.mipLevel, corner, {width, height, layers}});
  }
}

}  // namespace

void CmdBlitImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout, u32 count,
                  const VkImageBlit* regions, VkFilter filter) {
  record_blits(buffer, *from(source), *from(target), std::span(regions, count), filter);
}

void CmdBlitImage2(VkCommandBuffer buffer, const VkBlitImageInfo2* info) {
  record_blits(buffer, *from(info->srcImage), *from(info->dstImage), std::span(info->pRegions, info->regionCount),
               info->filter);
}

void CmdResolveImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout, u32 count,
                     const VkImageResolve* regions) {
  record_resolves(buffer, *from(source), *from(target), std::span(regions, count));
}

void CmdResolveImage2(VkCommandBuffer buffer, const VkResolveImageInfo2* info) {
  record_resolves(buffer, *from(info->srcImage), *from(info->dstImage), std::span(info->pRegions, info->regionCount));
}

}  // namespace weft::vulkan

// Commands that compute texels: blits and resolves.
#include <bit>

#include "runtime/blit.h"
#include "vulkan/command_buffer.h"
#include "vulkan/entry_points.h"
#include "vulkan/image.h"

namespace weft::vulkan {
namespace {

/// A texel that is decoded and encoded takes about as long as copying this many bytes.
constexpr u64 kBytesPerConversion = 128;

/// Records `move(source, target)` for each pair of layers.
template <class Move>
void record_layers(VkCommandBuffer buffer, runtime::ImageBox source, runtime::ImageBox target, u32 layers, Move move) {
  const u64 texels = target.image.level_offset(target.level + 1) - target.image.level_offset(target.level);
  for (u32 i = 0; i < layers; ++i, ++source.layer, ++target.layer)
    from(buffer)->record(texels * kBytesPerConversion, [=](Execution&) { move(source, target); });
}

runtime::ImageBox box_of(const Image& image, const VkImageSubresourceLayers& part, VkOffset3D from, VkOffset3D to) {
  return {image, part.mipLevel, part.baseArrayLayer, std::bit_cast<ir::Extent>(from), std::bit_cast<ir::Extent>(to)};
}

template <class Region>
void record_blits(VkCommandBuffer buffer, const Image& source, const Image& target, std::span<const Region> regions,
                  VkFilter filter) {
  for (const Region& region : regions) {
    record_layers(buffer, box_of(source, region.srcSubresource, region.srcOffsets[0], region.srcOffsets[1]),
                  box_of(target, region.dstSubresource, region.dstOffsets[0], region.dstOffsets[1]),
                  source.layer_count(region.srcSubresource.baseArrayLayer, region.srcSubresource.layerCount),
                  [filter](const auto& from, const auto& to) { blit(from, to, static_cast<abi::Filter>(filter)); });
  }
}

template <class Region>
void record_resolves(VkCommandBuffer buffer, const Image& source, const Image& target,
                     std::span<const Region> regions) {
  for (const Region& region : regions) {
    const auto box = [&](const Image& image, const VkImageSubresourceLayers& part, VkOffset3D from) {
      const auto size = std::bit_cast<VkOffset3D>(region.extent);
      return box_of(image, part, from, {from.x + size.x, from.y + size.y, from.z + static_cast<i32>(image.samples)});
    };
    record_layers(buffer, box(source, region.srcSubresource, region.srcOffset),
                  box(target, region.dstSubresource, region.dstOffset),
                  source.layer_count(region.srcSubresource.baseArrayLayer, region.srcSubresource.layerCount),
                  runtime::resolve);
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

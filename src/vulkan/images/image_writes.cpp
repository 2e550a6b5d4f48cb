#include "vulkan/images/image_writes.h"

#include "image/decoded.h"
#include "vulkan/debug/tracking.h"

namespace weft::vulkan {
namespace {

void record_margins(VkCommandBuffer buffer, const image::Image& plane, const WrittenBox& box) {
  if (plane.margin != abi::Margin::Repeating || (box.first[0] != 0 && box.first[1] != 0)) return;
  from(buffer)->record(u64{box.count[2]} * (plane.extent[0] + box.count[1]) * kBytesPerConversion, [=](Execution&) {
    for (u32 i = 0; i < box.count[2]; ++i) plane.repeat_into_margin(box.level, box.first[2] + i, box.first, box.count);
  });
}

}  // namespace

void record_upkeep(VkCommandBuffer buffer, const Image& image, const WrittenBox& box) {
  record_margins(buffer, image.first, box);
  for (const Image::Decoded& plane : image.decoded) {
    if (!plane.as) continue;
    image::Image stored = image.first;
    stored.format = plane.as;
    const u64 row_texels = u64{box.count[0]} * plane.as->block[0] * plane.as->block[1];
    record_rows(buffer, box.count[1], box.count[2], row_texels * kBytesPerConversion,
                [stored, decoded = plane.texels, box, is_volume = image.is_volume](u32 y, u32 index) {
                  const u32 z = box.first[2] + index;
                  decode_row(stored, decoded, box.level, is_volume ? 0 : z,
                             {box.first[0], box.first[1] + y, is_volume ? z : 0}, box.count[0]);
                });
    const auto [width, height] = plane.as->block;
    const WrittenBox texels{box.level,
                            {box.first[0] * width, box.first[1] * height, box.first[2]},
                            {box.count[0] * width, box.count[1] * height, box.count[2]}};
    track_write(buffer, plane.texels, texels);
    record_margins(buffer, plane.texels, texels);
  }
}

}  // namespace weft::vulkan

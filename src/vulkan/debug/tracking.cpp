#include "vulkan/debug/tracking.h"

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/memory/memory.h"

namespace weft::vulkan {
namespace {

using check::WrittenMemory;

/// Records a command that calls `update(WrittenMemory&)`, if there is a checker.
template <class Update>
void record_tracking(VkCommandBuffer buffer, Update update) {
  if (WrittenMemory* written = from(buffer)->device.debugging.written())
    from(buffer)->record([=](Execution& /*execution*/) { update(*written); });
}

struct TrackedBox {
  TrackedRows rows;
  TrackedExtent extent;

  static TrackedBox of(const image::Image& plane, const WrittenBox& box) {
    const image::Surface surface = plane.surface(box.level, box.first[2], box.count[2]);
    const auto within = [&](u32 axis, u32 size) {
      return std::min(box.count[axis], size - std::min(box.first[axis], size));
    };
    return {{surface.texel(box.first[0], box.first[1]), surface.row_pitch, surface.layer_pitch},
            {u64{within(0, surface.width)} * plane.format->bytes, within(1, surface.height), box.count[2]}};
  }

  const std::byte* row(u64 y, u64 plane) const { return rows.first + y * rows.row_pitch + plane * rows.plane_pitch; }

  /// Calls `visit(y, plane)`.
  template <class Visit>
  void for_each_row(Visit visit) const {
    for (u64 plane = 0; plane < extent.planes; ++plane)
      for (u64 y = 0; y < extent.rows; ++y) visit(y, plane);
  }

  void write(const WrittenMemory& written) const {
    for_each_row([&](u64 y, u64 plane) { written.write(row(y, plane), extent.row_bytes); });
  }

  void forget(WrittenMemory& written, const char* why) const {
    for_each_row([&](u64 y, u64 plane) { written.forget(row(y, plane), extent.row_bytes); });
    explain(written, why);
  }

  void explain(WrittenMemory& written, const char* why) const {
    if (extent.rows != 0 && extent.planes != 0)
      written.explain(rows.first, row(extent.rows - 1, extent.planes - 1) + extent.row_bytes - rows.first, why);
  }
};

constexpr const char* kCopiedFromGaps = "was copied from memory that nothing had written";

void forget_range(WrittenMemory& written, const image::Image& plane, const VkImageSubresourceRange& range) {
  for (u32 layer = range.baseArrayLayer; layer < range.baseArrayLayer + range.layerCount; ++layer) {
    const u64 start = plane.offset_of(range.baseMipLevel, layer);
    const u64 end = plane.offset_of(range.baseMipLevel + range.levelCount, layer);
    TrackedBox{{plane.data + start}, {end - start}}.forget(written,
                                                           "has not been written since its layout was UNDEFINED");
  }
}

}  // namespace

void track_allocation(const Device& device, const VkMemoryAllocateInfo& info, const DeviceMemory& memory) {
  const auto* import = find_in_chain<VkImportMemoryHostPointerInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
  if (WrittenMemory* written = device.debugging.written(); written && !(import && import->handleType != 0))
    written->track({memory.data, memory.size});
}

void track_write(VkCommandBuffer buffer, TrackedRows target, TrackedExtent extent, TrackedRows source) {
  record_tracking(buffer, [to = TrackedBox{target, extent}, from = TrackedBox{source, extent}](WrittenMemory& written) {
    if (from.rows.first == nullptr) return to.write(written);
    bool has_gap = false;
    to.for_each_row(
        [&](u64 y, u64 plane) { has_gap |= written.copy(to.row(y, plane), from.row(y, plane), to.extent.row_bytes); });
    if (has_gap) to.explain(written, kCopiedFromGaps);
  });
}

void track_write(VkCommandBuffer buffer, const image::Image& plane, const WrittenBox& box) {
  record_tracking(buffer, [=](WrittenMemory& written) { TrackedBox::of(plane, box).write(written); });
}

// Which texels a filter takes is not worked out, so only a source that is wholly unwritten is passed on.
void track_blit(VkCommandBuffer buffer, const image::Image& source, const WrittenBox& read, const image::Image& target,
                const WrittenBox& written) {
  record_tracking(buffer, [=](WrittenMemory& memory) {
    const TrackedBox from = TrackedBox::of(source, read), to = TrackedBox::of(target, written);
    bool has_any = false;
    from.for_each_row([&](u64 y, u64 plane) {
      const std::span marks = memory.marks_of(from.row(y, plane), from.extent.row_bytes);
      has_any = has_any || marks.empty() || std::ranges::find(marks, WrittenMemory::kWritten) != marks.end();
    });
    has_any ? to.write(memory) : to.forget(memory, kCopiedFromGaps);
  });
}

void track_resolve(VkCommandBuffer buffer, const image::Surface& source, const image::Surface& target, u32 rows,
                   u32 layers) {
  record_tracking(buffer, [=](WrittenMemory& written) {
    const TrackedBox to{{target.data, target.row_pitch, target.layer_pitch},
                        {u64{target.width} * target.format->bytes, rows, layers}};
    bool has_gap = false;
    to.for_each_row([&](u64 y, u64 layer) {
      for (u32 sample = 0; sample < (source.format->is_integer() ? 1 : source.samples); ++sample)
        has_gap |= written.merge(to.row(y, layer), source.texel(0, y, layer, sample), to.extent.row_bytes, sample == 0);
    });
    if (has_gap) to.explain(written, WrittenMemory::kResolvedFromGaps);
  });
}

void track_transition(VkCommandBuffer buffer, VkImage handle, const VkImageSubresourceRange& range,
                      VkImageLayout before, VkImageLayout after) {
  if (before != VK_IMAGE_LAYOUT_UNDEFINED || after == before || !from(buffer)->device.debugging.written()) return;
  const Image& image = *from(handle);
  VkImageSubresourceRange counted = range;
  counted.levelCount = image.level_count(range);
  counted.layerCount = image.layer_count(range.baseArrayLayer, range.layerCount);
  if (image.is_volume && (counted.baseArrayLayer != 0 || counted.layerCount != 1)) return;
  const auto discard = [&](const image::Image& plane) {
    record_tracking(buffer, [=](WrittenMemory& written) { forget_range(written, plane, counted); });
  };
  for_each_aspect(range.aspectMask & image.aspects(), [&](VkImageAspectFlags aspect) { discard(image.plane(aspect)); });
  for (const Image::Decoded& decoded : image.decoded)
    if (decoded.as) discard(decoded.texels);
}

void check_parameters(VkCommandBuffer buffer, const char* command, TrackedRows parameters, TrackedExtent extent) {
  const Debugging& debugging = from(buffer)->device.debugging;
  record_tracking(buffer, [&debugging, command, box = TrackedBox{parameters, extent}](WrittenMemory& written) {
    check::Report report{.kind = check::Kind::Unwritten, .place = command};
    box.for_each_row([&](u64 y, u64 plane) {
      if (!WrittenMemory::has_gap(written.marks_of(box.row(y, plane), box.extent.row_bytes))) return;
      if (report.count++ == 0)
        report.message = fmt::format("a parameter in a buffer {}, and reaches {}",
                                     written.explanation_of(box.row(y, plane)), command);
    });
    if (report.count != 0) debugging.publish({report});
  });
}

// A window that is opaque shows no alpha, so a pixel counts as written if any of it is.
void check_presented(const Device& device, const image::Surface& frame) {
  const WrittenMemory* written = device.debugging.written();
  if (!written) return;
  const WrittenMemory::Region region = written->region_of(frame.data);
  check::Report report{.kind = check::Kind::Unwritten, .place = "presenting", .draw = device.debugging.frame_title()};
  for (u32 y = 0; y < frame.height; ++y) {
    if (!WrittenMemory::has_gap(region.marks_of(frame.texel(0, y), u64{frame.width} * frame.format->bytes))) continue;
    for (u32 x = 0; x < frame.width; ++x) {
      if (std::ranges::count(region.marks_of(frame.texel(x, y), frame.format->bytes), WrittenMemory::kWritten) != 0)
        continue;
      if (report.count++ == 0)
        report.message = fmt::format("pixel ({}, {}) of a swapchain's image {}, and is presented", x, y,
                                     written->explanation_of(frame.texel(x, y)));
    }
  }
  if (report.count != 0) device.debugging.publish({report});
}

}  // namespace weft::vulkan

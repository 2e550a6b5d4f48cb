// Keeps the checker's marks of what has been written in step with a pass, and finds tests and blends that read a gap.
#pragma once

#include "check/written_memory.h"
#include "graphics/debug/pixel_history.h"

namespace weft::graphics {

/// One sample of a pass.
struct SamplePlace {
  runtime::Pixel pixel;
  u32 layer, sample;
};

class AttachmentMarks {
 public:
  /// Does what the pass's load ops do.
  AttachmentMarks(const Pass& pass, check::WrittenMemory& written);
  void clear(const Clear& clear);
  /// Does what its resolves and store ops do.
  void end();

  /// Whether the attachment may have any within the pass.
  bool has_gaps(u32 number) const { return has_gaps_[number]; }
  // These two take a bit for each component, and may be called by any thread.
  /// How the sample came to be unwritten, or null if it is not.
  const char* gap_at(u32 number, const SamplePlace& place, u32 components = 1) const;
  void write(u32 number, const SamplePlace& place, u32 components = 0xf) const;

 private:
  /// Calls `visit(x, y, width, layer)` for each row of a rectangle that the pass has, in one surface.
  template <class Visit>
  void for_each_row(const image::Surface& surface, const Rect& rect, u32 first_layer, u32 layers, Visit visit) const;
  void write_rect(const image::Surface& surface, const Rect& rect, u32 first_layer = 0, u32 layers = ~0U) const;
  void forget(const image::Surface& surface, const char* why) const;
  void resolve(const Attachment& attachment) const;
  bool find_gap(const image::Surface& surface) const;
  std::span<std::byte> marks_at(u32 number, const SamplePlace& place) const;

  const Pass& pass_;
  check::WrittenMemory& written_;
  std::array<check::WrittenMemory::Region, kAttachmentCount> regions_;
  std::array<bool, kAttachmentCount> has_gaps_{};
};

/// From its first texel to its last.
std::span<const std::byte> bytes_of(const image::Surface& surface);

}  // namespace weft::graphics

#include "graphics/debug/attachment_marks.h"

namespace weft::graphics {
namespace {

using check::WrittenMemory;

/// The marks of the bytes that hold any of a component's bits.
std::span<std::byte> marks_of_field(std::span<std::byte> texel, image::Field field) {
  if (field.bits == 0) return {};
  return texel.first((field.offset + field.bits + 7) / 8).subspan(field.offset / 8);
}

}  // namespace

std::span<const std::byte> bytes_of(const image::Surface& surface) {
  return {surface.data, surface.texel(surface.width, surface.height - 1, surface.layers - 1, surface.samples - 1)};
}

template <class Visit>
void AttachmentMarks::for_each_row(const image::Surface& surface, const Rect& rect, u32 first_layer, u32 layers,
                                   Visit visit) const {
  const Box box = Box::of(rect) & Box::of(pass_.area) & Box::of({0, 0, surface.width, surface.height});
  for (u32 layer = 0; layer < surface.layers && !box.is_empty(); ++layer) {
    const bool is_reached = pass_.view_mask != 0
                                ? layer < 32 && (pass_.view_mask >> layer & 1) != 0
                                : layer < pass_.layers && layer >= first_layer && layer - first_layer < layers;
    for (i32 y = box.top; is_reached && y < box.bottom; ++y) visit(box.left, y, u64(box.right - box.left), layer);
  }
}

AttachmentMarks::AttachmentMarks(const Pass& pass, WrittenMemory& written) : pass_(pass), written_(written) {
  for (u32 number = 0; number < kAttachmentCount; ++number) {
    const Attachment& attachment = attachment_of(pass, number);
    if (attachment.surface) regions_[number] = written.region_of(attachment.surface.data);
    if (regions_[number].marks == nullptr) continue;
    if (attachment.load == Load::Clear) write_rect(attachment.surface, pass.area);
    if (attachment.load == Load::DontCare)
      forget(attachment.surface, "has not been written since a load op of DONT_CARE");
    has_gaps_[number] = attachment.load != Load::Clear && find_gap(attachment.surface);
  }
}

void AttachmentMarks::write_rect(const image::Surface& surface, const Rect& rect, u32 first_layer, u32 layers) const {
  for_each_row(surface, rect, first_layer, layers, [&](u32 x, u32 y, u64 width, u32 layer) {
    for (u32 sample = 0; sample < surface.samples; ++sample)
      written_.write(surface.texel(x, y, layer, sample), width * surface.format->bytes);
  });
}

void AttachmentMarks::forget(const image::Surface& surface, const char* why) const {
  for_each_row(surface, pass_.area, 0, ~0U, [&](u32 x, u32 y, u64 width, u32 layer) {
    for (u32 sample = 0; sample < surface.samples; ++sample)
      written_.forget(surface.texel(x, y, layer, sample), width * surface.format->bytes);
  });
  written_.explain(surface.data, bytes_of(surface).size(), why);
}

bool AttachmentMarks::find_gap(const image::Surface& surface) const {
  bool is_found = false;
  for_each_row(surface, pass_.area, 0, ~0U, [&](u32 x, u32 y, u64 width, u32 layer) {
    for (u32 sample = 0; sample < surface.samples && !is_found; ++sample)
      is_found =
          WrittenMemory::has_gap(written_.marks_of(surface.texel(x, y, layer, sample), width * surface.format->bytes));
  });
  return is_found;
}

void AttachmentMarks::clear(const Clear& clear) {
  const u32 number = attachment_number(clear);
  if (has_gaps_.at(number))
    write_rect(attachment_of(pass_, number).surface, clear.rect, clear.first_layer, clear.layers);
}

void AttachmentMarks::resolve(const Attachment& attachment) const {
  const image::Surface &source = attachment.surface, &target = attachment.resolved;
  const u32 samples = attachment.resolve == Resolve::SampleZero ? 1 : source.samples;
  bool has_gap = false;
  for_each_row(target, pass_.area, 0, source.layers, [&](u32 x, u32 y, u64 width, u32 layer) {
    for (u32 sample = 0; sample < samples; ++sample)
      has_gap |= written_.merge(target.texel(x, y, layer), source.texel(x, y, layer, sample),
                                width * target.format->bytes, sample == 0);
  });
  if (has_gap) written_.explain(target.data, bytes_of(target).size(), WrittenMemory::kResolvedFromGaps);
}

void AttachmentMarks::end() {
  for_each_attachment(pass_, [&](const Attachment& attachment) {
    if (attachment.resolved) resolve(attachment);
    if (attachment.is_discarded && !attachment.is_stored)
      forget(attachment.surface, "has not been written since a store op of DONT_CARE");
  });
}

std::span<std::byte> AttachmentMarks::marks_at(u32 number, const SamplePlace& place) const {
  const image::Surface& surface = attachment_of(pass_, number).surface;
  const std::span marks = regions_[number].marks_of(
      surface.texel(place.pixel[0], place.pixel[1], place.layer, place.sample), surface.format->bytes);
  return marks.size() == surface.format->bytes ? marks : std::span<std::byte>();
}

const char* AttachmentMarks::gap_at(u32 number, const SamplePlace& place, u32 components) const {
  const image::Surface& surface = attachment_of(pass_, number).surface;
  const std::span marks = marks_at(number, place);
  for (u32 i = 0; i < 4 && WrittenMemory::has_gap(marks); ++i)
    if ((components >> i & 1) != 0 && WrittenMemory::has_gap(marks_of_field(marks, surface.format->fields[i])))
      return written_.explanation_of(surface.texel(place.pixel[0], place.pixel[1], place.layer, place.sample));
  return nullptr;
}

void AttachmentMarks::write(u32 number, const SamplePlace& place, u32 components) const {
  const std::span marks = marks_at(number, place);
  if (components == 0xf || marks.empty()) return void(std::ranges::fill(marks, WrittenMemory::kWritten));
  for (u32 i = 0; i < 4; ++i)
    if ((components >> i & 1) != 0)
      std::ranges::fill(marks_of_field(marks, attachment_of(pass_, number).surface.format->fields[i]),
                        WrittenMemory::kWritten);
}

}  // namespace weft::graphics

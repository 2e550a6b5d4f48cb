#include "stages/fragment_inputs.h"

namespace weft::stages {
namespace {

using ir::BuiltIn;

Pair<Float> moved(const Pair<Float>& from, const std::optional<Pair<Float>>& by) {
  return by ? Pair<Float>{from.x + by->x, from.y + by->y} : from;
}

}  // namespace

FragmentInputs::FragmentInputs(const FragmentVariant& variant, const VertexLayout& layout)
    : stamp(HostStruct<Stamp>::at(work(work->stamps) +
                                  convert<u64>(bit_cast<u32>(number) / kStampLanes * sizeof(Stamp)))),
      stamp_coverage(Coverage::load(stamp.address(), variant.samples, true)),
      centre(pixel_centres(work(work->centres), stamp(stamp->offset))),
      coverage(stamp_coverage.sample_mask()),
      variant_(variant),
      layout_(layout),
      triangle_(work(work->block), stamp(stamp->triangle)),
      to_centre_(triangle_.step_to(centre)) {}

UInt FragmentInputs::sample_id() const { return variant_.shades_each_sample ? stamp_coverage.first_sample() : UInt(0); }

FragmentInputs::Offset FragmentInputs::offset_of(const UInt& sample) const {
  if (variant_.samples == 1) return std::nullopt;
  constexpr i32 kStep = kSubpixels / kSampleGrid;
  const auto pick = [&](i32 Pair<i32>::*axis) {
    u32 nibbles = 0;
    for (u32 i = 0; i < variant_.samples; ++i)
      nibbles |= static_cast<u32>(sample_offset(i, variant_.samples).*axis / kStep & 15) << 4 * i;
    return convert<float>((bit_cast<i32>(UInt(nibbles) << (28 - 4 * (sample % variant_.samples))) >> 28) * kStep);
  };
  return Pair<Float>{pick(&Pair<i32>::x), pick(&Pair<i32>::y)};
}

FragmentInputs::Offset FragmentInputs::own_offset() const {
  return variant_.shades_each_sample ? offset_of(sample_id()) : std::nullopt;
}

// The centre of a pixel that is wholly covered, or else its first covered sample.
FragmentInputs::Offset FragmentInputs::centroid() const {
  if (variant_.samples == 1 || variant_.shades_each_sample) return own_offset();
  const Pair<Float> first = offset_of(bit_cast<u32>(find_lsb(coverage))).value();
  const Bool is_central = coverage == (1U << variant_.samples) - 1 || coverage == 0;
  return Pair<Float>{select(is_central, 0, first.x), select(is_central, 0, first.y)};
}

Pair<Float> FragmentInputs::step_to(const Offset& offset) const { return moved(to_centre_, offset); }

/// None for a built-in that comes from the vertices.
std::optional<UInt> FragmentInputs::built_in(const ir::Slot& slot) const {
  const auto own_place = [&](const Pair<Float>& from) {
    const Pair<Float> place = moved(from, own_offset());
    return bit_cast<u32>((slot.number == 0 ? place.x : place.y) * (1.0 / kSubpixels));
  };
  switch (slot.built_in) {
    case BuiltIn::FragCoord:
      if (slot.number == 2) return bit_cast<u32>(triangle_.depth_at(step_to(own_offset())));
      if (slot.number == 3) return bit_cast<u32>(triangle_.reciprocal_w_at(step_to(own_offset())));
      return own_place(centre);
    case BuiltIn::SamplePosition: return own_place({kSubpixels / 2, kSubpixels / 2});
    case BuiltIn::FrontFacing: return convert<u32>(!triangle_.faces_back());
    case BuiltIn::SampleId: return sample_id();
    case BuiltIn::SampleMask: return slot.number == 0 ? coverage : UInt(0);
    case BuiltIn::ViewIndex: return work(work->view);
    case BuiltIn::ViewportIndex: return work(work->viewport);
    default: return std::nullopt;
  }
}

UInt FragmentInputs::word_of(const UInt& vertex, ir::Slot slot) const {
  const std::optional<u32> word = layout_.find(slot);
  if (!word) return 0;
  return read_at<UInt>(work(work->block) + convert<u64>(vertex), *word * sizeof(u32));
}

ir::Value FragmentInputs::read(const ir::Port& port, const Offset& offset) const {
  const HostStruct<Triangle>& fields = triangle_.fields;
  if (port.interpolation == ir::Interpolation::Flat) {
    const UInt provoking = fields(fields->provoking) & ~Triangle::kFacesBack;
    return scalar_of(port, word_of(provoking, port.slot), word_of(provoking, port.slot.next()));
  }
  const Pair<Float> step = step_to(offset);
  if (port.slot.built_in == BuiltIn::PointCoord)
    return scalar_of(
        port, bit_cast<u32>(triangle_.weight_at(port.slot.number, step) * (1 / triangle_.reciprocal_w_at(step))), 0);
  const Float first = bit_cast<float>(word_of(fields(fields->first), port.slot));
  Float sum = first;
  for (u32 i = 0; i + 1 < variant_.corners; ++i) {
    const UInt vertex = fields(i == 0 ? fields->second : fields->third);
    const Float w = port.interpolation == ir::Interpolation::Linear
                        ? bit_cast<float>(word_of(vertex, {BuiltIn::Position, 3}))
                        : 1 / triangle_.reciprocal_w_at(step);
    sum = fma(triangle_.weight_at(i, step) * w, bit_cast<float>(word_of(vertex, port.slot)) - first, sum);
  }
  return scalar_of(port, bit_cast<u32>(sum), 0);
}

ir::Value FragmentInputs::read(const ir::Port& port) const {
  if (const std::optional<UInt> word = built_in(port.slot)) return scalar_of(port, *word, 0);
  return read(port, port.point == ir::InterpolationPoint::Centroid ? centroid() : own_offset());
}

ir::Value FragmentInputs::read_at_offset(const ir::Port& port, const Pair<Float>& pixels) const {
  return read(port, Pair<Float>{pixels.x * kSubpixels, pixels.y * kSubpixels});
}

}  // namespace weft::stages

#include "scene.h"

#include <algorithm>
#include <bit>

namespace weft::graphics::oracle {
namespace {

constexpr std::byte kGap{0xa5};
constexpr u32 kGapTexels = 3;

}  // namespace

Canvas::Canvas(const Scene& scene, const image::Format& format, u32 samples)
    : shape{nullptr, &format, scene.width, scene.height, scene.layers, samples} {
  shape.row_pitch = u64{scene.width + kGapTexels} * format.bytes;
  shape.sample_pitch = shape.row_pitch * scene.height;
  shape.layer_pitch = shape.sample_pitch * samples;
  bytes.assign(shape.layer_pitch * scene.layers, kGap);

  constexpr u32 kShades = 13;
  std::array<std::array<std::byte, 16>, kShades> shades{};
  for (u32 shade = 0; shade < kShades; ++shade) {
    image::Texel value;
    for (u32 i = 0; i < 4; ++i) {
      const u32 level = (shade + 5 * i) % kShades;
      value[i] = format.is_integer() ? level % 4 : std::bit_cast<u32>(static_cast<float>(level) / (kShades - 1));
    }
    image::encode_texel(format, value, shades[shade].data());
  }
  for_each_sample(shape, [&](u32 x, u32 y, u32 layer, u32 sample) {
    const u32 shade = x / 3 + y / 2 * 5 + layer + (x / 16 % 2 == 0 ? sample : 0);
    std::copy_n(shades[shade % kShades].data(), format.bytes, texel(x, y, layer, sample));
  });
}

image::Surface Canvas::surface() {
  image::Surface whole = shape;
  whole.data = bytes.empty() ? nullptr : bytes.data();
  return whole;
}

size_t Canvas::offset_of(u32 x, u32 y, u32 layer, u32 sample) const {
  return layer * shape.layer_pitch + sample * shape.sample_pitch + y * shape.row_pitch + u64{x} * shape.format->bytes;
}

bool Canvas::has_clean_gaps() const {
  for (size_t end = shape.row_pitch; end <= bytes.size() && end > 0; end += shape.row_pitch)
    for (size_t at = end - size_t{kGapTexels} * shape.format->bytes; at < end; ++at)
      if (bytes[at] != kGap) return false;
  return true;
}

Frame::Frame(const Scene& scene) {
  for (u32 i = 0; i < kTargetCount; ++i) {
    const Target& target = scene.targets[i];
    if (target.format) targets[i] = Canvas(scene, *target.format, scene.samples);
    if (target.format && target.resolve) resolved[i] = Canvas(scene, *target.format, 1);
  }
}

u32 corner_count(Topology topology) {
  switch (topology) {
    case Topology::Points: return 1;
    case Topology::Lines:
    case Topology::LineStrip:
    case Topology::LinesWithAdjacency:
    case Topology::LineStripWithAdjacency: return 2;
    default: return 3;
  }
}

}  // namespace weft::graphics::oracle

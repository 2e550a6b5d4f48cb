// The reference's blending, logic ops and write masks.
#pragma once

#include "interval.h"

namespace weft::graphics::oracle {

/// The texels between which a renderer's must lie, component by component.
struct Bounds {
  const image::Format& format;
  std::byte* low;
  std::byte* high;

  /// Integers too.
  Color read() const;
  /// Rounds outwards, wherever a renderer may round either way.
  void write(const Color& color, u32 write_mask = 0xf) const;
};

/// A texel's components as numbers.
std::array<double, 4> numbers_of(const image::Format& format, const image::Texel& texel);

/// The range of a value once it has been stored in this format.
Interval quantised(const image::Format& format, Interval value);

/// Returns false where it cannot tell the result.
bool blend(const Blending& state, u32 target, Color source, Color second_source, const Bounds& bounds);

}  // namespace weft::graphics::oracle

// What stamps add to a draw's counters.
#pragma once

#include <bit>
#include <span>

#include "stages/work.h"

namespace weft::graphics {

inline u64 samples_in(std::span<const stages::Stamp> stamps) {
  u64 sum = 0;
  for (const stages::Stamp& stamp : stamps) sum += std::popcount(stamp.coverage);
  return sum;
}

inline u64 fragments_in(std::span<const stages::Stamp> stamps, bool shades_each_sample) {
  if (shades_each_sample) return samples_in(stamps);
  u64 sum = 0;
  for (const stages::Stamp& stamp : stamps)
    for (u32 lane = 0; lane < stages::kStampLanes; ++lane) sum += stamp.touches(lane);
  return sum;
}

}  // namespace weft::graphics

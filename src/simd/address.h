// Addresses in the form that gathers, scatters and scalar accesses take.
#pragma once

#include "simd/gang.h"

namespace weft::simd {

struct Address {
  ir::Value pointer;
  i32 displacement = 0;
  ir::Value offsets;  ///< Of each lane.
};

/// Of one vector, at `base + offset` in the source. The base must not be at Level::Lane.
Address address_of(Gang& gang, ir::Value base, ir::Value offset, u32 part);
/// At `pointer + scalar + steps`, where `scalar` is a word in the new function, or nothing.
Address address_with_steps(Gang& gang, ir::Value pointer, ir::Value scalar, i32 constant, std::span<const i32> steps);

}  // namespace weft::simd

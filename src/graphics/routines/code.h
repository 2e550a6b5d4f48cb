// What the routines are written with.
#pragma once

#include "graphics/routines/routines.h"
#include "lang/bit_sets.h"
#include "stages/stamp.h"

namespace weft::graphics {

using jit::If;
using jit::Var;
using lang::Bool;
using lang::DoWhile;
using lang::Float;
using lang::Floats;
using lang::HostStruct;
using lang::Int;
using lang::Ints;
using lang::lanes_where;
using lang::Long;
using lang::tabulate;
using lang::UInt;
using lang::UInts;
using lang::ULong;
using stages::Coverage;
using stages::kPlanePitch;
using stages::kStampLanes;
using stages::lane_in_stamp;
using stages::launched_work;
using stages::load_at;
using stages::Pair;
using stages::read_at;
using stages::store_at;
using stages::TriangleView;

/// Adding this rounds any place in the guard band to a subpixel, and leaves that in the low bits. Any other place, and
/// a NaN, gives an integer outside the band.
inline constexpr float kSubpixelRounder = 0x1p23F + (kGuardReach + 1 - kGuardCentre) * stages::kSubpixels;
inline Int nearest_subpixel(const Float& place) {
  return bit_cast<i32>(place + kSubpixelRounder) - bit_cast<i32>(Float(kSubpixelRounder));
}

struct Range {
  Int first, last;
};

inline Range extent_of(const Ints& places) {
  Range extent{places[0], places[0]};
  for (const Int& place : std::span(places).subspan(1)) extent = {min(extent.first, place), max(extent.last, place)};
  return extent;
}

/// The pixels along an axis that have a sample within an extent of subpixels, and that lie from `start` up to `end`.
inline Range pixels_in(const Range& extent, const Int& sample_reach, const Int& start, const Int& end) {
  return {max((extent.first + (stages::kSubpixels / 2 - 1 - sample_reach)) >> kSubpixelBits, start),
          min((extent.last - (stages::kSubpixels / 2 + 1 - sample_reach)) >> kSubpixelBits, end - 1)};
}

/// Three corners along an axis, with a parallelogram's fourth opposite the first if it has that many edges.
inline Ints all_corners(const Int& first, const Int& second, const Int& last, u32 edges) {
  return edges == 3 ? Ints{first, second, last} : Ints{first, second, second + last - first, last};
}

/// For each set of lanes, the numbers of its members, four bits each.
inline constexpr auto kMembers = [] {
  std::array<u32, 1 << kStampLanes> members{};
  for (u32 set = 0; set < members.size(); ++set)
    for (u32 lane = kStampLanes; lane-- > 0;)
      if ((set >> lane & 1) != 0) members[set] = members[set] << 4 | lane;
  return members;
}();

/// The shuffle that brings a set of lanes to the front.
inline Int lanes_in_order(const UInt& lanes) {
  const ULong entry = ULong(reinterpret_cast<uintptr_t>(kMembers.data())) + convert<u64>(lanes * sizeof(u32));
  return load_at<Int>(entry, 0) >> lane_in_stamp() * 4;
}

/// A stamp's words in one plane.
template <class V>
V load_stamp(const ULong& planes, const Int& offset) {
  return load_at<V>(planes, offset + lane_in_stamp() * sizeof(u32));
}
template <class V>
void store_stamp(const ULong& planes, const Int& offset, const V& value) {
  store_at(planes, offset + lane_in_stamp() * sizeof(u32), value);
}

}  // namespace weft::graphics

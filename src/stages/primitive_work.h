// What the rasteriser hands to a tessellation or geometry kernel, through abi::Launch::work.
#pragma once

#include <array>
#include <numeric>

#include "stages/vertex_layout.h"

namespace weft::stages {

inline constexpr u32 kMaxPatchSize = 32;
inline constexpr u32 kMaxGeometryInvocations = 32;
inline constexpr u32 kMaxEmittedVertices = 1024;
inline constexpr u32 kMaxEmittedBytes = 1 << 16;  ///< By one invocation.

/// Primitives, or patches, whose vertices have been shaded.
struct PrimitiveWork {
  const std::byte* vertices = nullptr;
  const u32* corners = nullptr;  ///< For each corner, a list with the number of each primitive's vertex record.
  const u32* ids = nullptr;
  /// A control kernel fills a patch's record for each primitive, and a geometry kernel a row of vertex records for each
  /// invocation. Either may go on to the end of its last workgroup.
  std::byte* records = nullptr;
  u8* marks = nullptr;  ///< An EmitMark for each record that a geometry kernel fills.
  u32 corner_count = 0;
  u32 corner_pitch = 0;  ///< From one corner's list to the next.
  u32 count = 0;
  u32 view = 0;
};

enum EmitMark : u8 { kStreamBits = 3, kContinuesStrip = 4, kIsEmitted = 8 };

/// A patch's record has the words that belong to the whole patch, and then a record for each of its vertices.
struct PatchLayout {
  /// The levels come first, outer then inner.
  PatchLayout() : whole(std::vector<ir::Slot>()) {
    for (u32 i = 0; i < 4; ++i) whole.add({ir::BuiltIn::TessLevelOuter, i});
    for (u32 i = 0; i < 2; ++i) whole.add({ir::BuiltIn::TessLevelInner, i});
  }
  u32 bytes() const { return whole.bytes() + vertex_count * vertex.bytes(); }

  VertexLayout whole, vertex;
  u32 vertex_count = 0;
};

/// Points of one patch that fill a vector, so that the patch's record is read by broadcasts.
struct PointRun {
  static constexpr u32 kLanes = 8;

  std::array<float, kLanes> u{}, v{};  ///< Spare lanes repeat a point.
  u32 count = 0;
  u32 patch = 0;  ///< The number of its record.
  u32 id = 0;
};

struct EvaluationWork {
  const PointRun* runs = nullptr;  ///< Padded with empty ones to the end of the last workgroup.
  const std::byte* patches = nullptr;
  std::byte* records = nullptr;  ///< One for each lane.
  u32 view = 0;
};

/// A size of workgroup that fills vectors and subgroups with whole primitives.
inline u32 lanes_for_primitives(u32 invocations, u32 subgroup_size) {
  u32 lanes = std::lcm(invocations, PointRun::kLanes);
  while (lanes < subgroup_size) lanes *= 2;
  return lanes;
}

}  // namespace weft::stages

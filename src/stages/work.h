// What the rasteriser hands to a vertex or fragment kernel, through abi::Launch::work.
#pragma once

#include "stages/samples.h"
#include "stages/vertex_input.h"

namespace weft::stages {

inline constexpr u32 kMaxColorTargets = 8;
inline constexpr u32 kMaxLanes = 64;  ///< A kernel may work on this many invocations past the last that is asked for.

struct VertexWork {
  const u32* vertex_indices = nullptr;
  const u32* instance_indices = nullptr;
  std::byte* records = nullptr;  ///< One for each vertex, as VertexLayout says.
  const VertexBuffer* buffers = nullptr;
  u32 count = 0;
  u32 base_vertex = 0;
  u32 base_instance = 0;
  u32 draw_index = 0;
  u32 view = 0;
};

/// A quantity that is linear in window space. Its slopes are for a step of one subpixel.
struct Plane {
  float origin = 0;  ///< At the triangle's.
  float along_x = 0;
  float along_y = 0;
};

/// A triangle that is ready to rasterise. For a point or a line it is half of a parallelogram, which is covered whole.
///
/// It lies in a *block* of memory with its vertices' records, and all are named by their offsets there. So triangles
/// from many batches can be shaded together.
struct Triangle {
  static constexpr u32 kFacesBack = 1;

  bool faces_back() const { return (provoking & kFacesBack) != 0; }

  Pair<float> origin{};                ///< The first vertex's corner, in whole subpixels.
  std::array<Pair<i32>, 2> corners{};  ///< The other two, clockwise.
  u32 first = 0, second = 0;           ///< Vertices, as are the two below.
  Plane depth;
  u32 third = 0;
  Plane reciprocal_w;
  u32 provoking = 0;  ///< With kFacesBack.
  /// The slopes of the second and third vertices' barycentric weights over w. Both are 0 at the origin.
  std::array<std::array<float, 2>, 2> weight_slopes{};
};

// A tile is kept as planes of words. A plane holds stamps row by row, and a stamp is two quads side by side:
//
//   lanes  0 1 4 5
//          2 3 6 7
inline constexpr u32 kTileSize = 64;
inline constexpr u32 kStampWidth = 4;
inline constexpr u32 kStampHeight = 2;
inline constexpr u32 kStampLanes = kStampWidth * kStampHeight;
inline constexpr u32 kStampBytes = kStampLanes * sizeof(u32);
inline constexpr u32 kTileStamps = kTileSize * kTileSize / kStampLanes;
/// One cache line more than a plane needs, so that a stamp's planes do not all fall in one set of the cache.
inline constexpr u32 kPlanePitch = kTileStamps * kStampBytes + 64;
// A stamp whose first pixel is (x, y) lies at byte `x << kStampXShift | y << kStampYShift` of each plane.
inline constexpr u32 kStampXShift = 3;
inline constexpr u32 kStampYShift = 8;

/// The part of one triangle that lies in one stamp.
struct Stamp {
  static constexpr u64 kEachSample = 0x0101010101010101;  ///< The bits of lane 0.
  static constexpr u64 bits_of_sample(u32 sample) { return u64{0xff} << kStampLanes * sample; }
  static constexpr u64 all_bits(u32 samples) { return ~u64{0} >> kStampLanes * (kMaxSamples - samples); }

  bool covers(u32 lane, u32 sample) const { return (coverage >> (kStampLanes * sample + lane) & 1) != 0; }
  bool touches(u32 lane) const { return (coverage >> lane & kEachSample) != 0; }
  Stamp only(u32 sample) const { return {triangle, offset, coverage & bits_of_sample(sample)}; }
  const Triangle& triangle_in(const std::byte* block) const {
    return *reinterpret_cast<const Triangle*>(block + triangle);
  }

  u32 triangle = 0;
  u32 offset = 0;    ///< In each plane of the tile.
  u64 coverage = 0;  ///< Bit `8 * sample + lane`.
};

/// The centres of a tile's pixels, in subpixels, for each column of stamps and for each row. One load is cheaper than
/// taking a stamp's offset apart and spreading it.
struct alignas(64) TileCentres {
  /// Moves them to the tile whose first pixel is given.
  void move_to(i32 tile_x, i32 tile_y);

  using Lanes = std::array<float, kStampLanes>;
  std::array<Lanes, kTileSize / kStampWidth> x;
  std::array<Lanes, kTileSize / kStampHeight> y;
};

/// What a fragment kernel gives: for each word, a row with a lane for each fragment.
struct alignas(64) FragmentOutputs {
  static constexpr u32 kStamps = 32;
  struct Row {
    std::array<u32, kStamps * kStampLanes + kMaxLanes + 16> lanes;
  };
  using Color = std::array<Row, 4>;

  std::array<Color, kMaxColorTargets> colors;
  Color second_color;  ///< For dual-source blending.
  Row depth, stencil_reference;
  Row coverage;  ///< A bit for each sample.
};

struct FragmentWork {
  const Stamp* stamps = nullptr;  ///< Where each sample is shaded, a stamp covers only one.
  const std::byte* block = nullptr;
  FragmentOutputs* outputs = nullptr;
  const TileCentres* centres = nullptr;
  i32 tile_x = 0;
  i32 tile_y = 0;
  u32 layer = 0;
  u32 view = 0;
  u32 viewport = 0;
};

}  // namespace weft::stages

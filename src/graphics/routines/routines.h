// The fixed-function steps that are generated code. Modes are compiled in, through a key; numbers are data, in a work
// structure.
#pragma once

#include "graphics/routines/shared_routine.h"
#include "graphics/state.h"

namespace weft::graphics {

using stages::FragmentOutputs;
using stages::Stamp;
using stages::Triangle;

/// Window coordinates stay within kGuardReach of kGuardCentre, so that edge functions fit 32 bits within a tile.
inline constexpr float kGuardCentre = kMaxFramebufferExtent / 2.0F;
inline constexpr float kGuardReach = kMaxFramebufferExtent - 1;
/// Clipping stops a little short of that, to leave room for rounding.
inline constexpr float kClipReach = kGuardReach - 127;

/// What set-up is given. It makes a parallelogram of all but a triangle.
enum class Shape : u8 {
  Point,
  Line,
  Triangle,
  Widened,  ///< A corner and the two beside it, clockwise and in the window already.
};

/// The first and last tiles of a triangle's box.
struct TileReach {
  u8 left, top, right, bottom;
};

enum class Mark : u32 { Whole, NeedsClipping, OutOfView };

struct SetUpResult {
  u32 kept = 0;
  u32 needs_clipping = 0;  ///< Whether any triangle does.
};

/// Projects, snaps and culls primitives, and writes those that are left in order.
struct SetUpWork {
  static constexpr u32 kSpareTriangles = stages::kStampLanes + 1;
  /// In `provoking`, for what has been widened from a polygon.
  static constexpr u32 kFacesBack = 1U << 31;

  const std::byte* vertices = nullptr;
  std::array<const u32*, 3> corners{};  ///< For each triangle, numbers of vertex records. Padded with any that exist.
  const u32* provoking = nullptr;
  Triangle* triangles = nullptr;  ///< With room for kSpareTriangles more, as has the next.
  TileReach* reaches = nullptr;
  Mark* marks = nullptr;  ///< For each triangle. Only a whole one is kept.
  SetUpResult* result = nullptr;
  u32 vertex_bytes = 0;
  u32 vertices_in_block = 0;  ///< Where the records will be kept.
  u32 count = 0;

  float line_width = 1;
  u32 point_size_offset = 0;               ///< In a record, or 0 if that has none.
  std::array<float, 3> scale{}, offset{};  ///< To pixels and depth.
  float reach = kClipReach;
  float near = 0, far = 1;  ///< Of z over w.
  Box scissor;
  i32 sample_reach = 0;  ///< How far a sample lies from its pixel's centre along an axis, in subpixels.

  bool keeps_clockwise = true;
  bool keeps_counter_clockwise = true;
  bool front_is_clockwise = false;
  DepthBias bias;
  float depth_unit = 0;  ///< The least difference that the depth attachment resolves, or 0 if it holds floats.
};
const SharedRoutine& set_up_routine(Shape shape, runtime::Engine engine);

enum class DepthFormat : u8 { Unorm16, Unorm24, Float32 };

struct StencilModes {
  Compare compare = Compare::Always;
  StencilOp on_fail = StencilOp::Keep;
  StencilOp on_pass = StencilOp::Keep;
  StencilOp on_depth_fail = StencilOp::Keep;

  bool writes() const { return *this != StencilModes{compare}; }
  auto operator<=>(const StencilModes&) const = default;
};

/// The default tests nothing.
struct TestModes {
  u32 samples = 1;
  DepthFormat format = DepthFormat::Float32;
  Compare compare = Compare::Always;
  bool writes_depth = false;
  bool tests_bounds = false;
  std::array<StencilModes, 2> stencil;  ///< Front, then back.

  bool uses_depth() const { return compare != Compare::Always || writes_depth || tests_bounds; }
  bool uses_stencil() const { return stencil[0] != StencilModes() || stencil[1] != StencilModes(); }
  bool writes_stencil() const { return stencil[0].writes() || stencil[1].writes(); }
  auto operator<=>(const TestModes&) const = default;
};

struct CoverResult {
  u32 triangles = 0;
  u32 stamps = 0;
};

/// The routine's own working memory.
struct alignas(64) CoverScratch {
  static constexpr u32 kRows = 72;
  /// It works on a vector of triangles at a time, and each may cover the tile.
  static constexpr u32 kMostStamps = stages::kStampLanes * stages::kTileStamps;
  using Row = std::array<u32, stages::kStampLanes>;

  std::array<Row, kRows> rows{};
  using List = std::array<u32, kMostStamps + 4 * stages::kStampLanes>;
  List candidates{};
  std::array<List, 2> coverage{};  ///< The words of each candidate's.
};

/// Lists the stamps in which triangles cover some samples of a tile.
struct CoverWork {
  const std::byte* block = nullptr;
  const u32* triangles = nullptr;  ///< At least one, and a vector more can be read.
  Stamp* stamps = nullptr;         ///< With room for a CoverScratch::List more than `enough_stamps`.
  CoverScratch* scratch = nullptr;
  CoverResult* result = nullptr;
  u32 count = 0;
  u32 enough_stamps = 0;  ///< It stops after the vector of triangles that brings it to so many.
  u64 coverable = 0;      ///< The bits of Stamp::coverage that the sample mask leaves.
  i32 tile_x = 0, tile_y = 0;
  Box scissor;                       ///< From the tile's corner.
  i32 sample_reach = 0;              ///< As SetUpWork's. At 0, all of a pixel's samples go by its centre.
  bool scissor_cuts_stamps = false;  ///< Otherwise the triangles' boxes do all that it would.
};
struct CoverKey {
  u32 samples = 1;
  u32 edges = 3;  ///< Or 4, for parallelograms.
  auto operator<=>(const CoverKey&) const = default;
};
const SharedRoutine& cover_routine(const CoverKey& key, runtime::Engine engine);

/// Takes from each stamp's coverage what its shader discarded, if it has run, and what then fails the tests.
struct TestWork {
  std::byte* depth = nullptr;  ///< The tile's planes, one for each sample.
  std::byte* stencil = nullptr;
  float min_depth = 0, max_depth = 1;  ///< What depth is clamped to. Neither has a sign.
  float min_bound = 0, max_bound = 1;
  struct Face {
    i32 compare_mask = 0, write_mask = 0, reference = 0, compared_reference = 0;
  };
  std::array<Face, 2> faces;
  const std::byte* block = nullptr;
  const stages::TileCentres* centres = nullptr;
  const FragmentOutputs* outputs = nullptr;

  Stamp* stamps = nullptr;
  u32* result = nullptr;
  u32 count = 0;  ///< At least 1.
};

/// What becomes of the stamps in which some samples pass.
enum class Passed : u8 {
  AreDropped,
  MoveDown,   ///< Over the others. The result is their count.
  AreMarked,  ///< By their bits in the result, which serves the first 32. The others stay, with no coverage.
};
struct TestKey {
  TestModes tests;
  Passed passed = Passed::AreMarked;
  bool takes_coverage = false;  ///< This and the others are from FragmentOutputs.
  bool takes_depth = false;
  bool takes_stencil_reference = false;
  auto operator<=>(const TestKey&) const = default;
};
const SharedRoutine& test_routine(const TestKey& key, runtime::Engine engine);

/// Runs such a routine, and gives its result.
inline u32 run_tests(const SharedRoutine& routine, TestWork& work, std::span<Stamp> stamps) {
  u32 result = 0;
  work.stamps = stamps.data();
  work.count = stamps.size();
  work.result = &result;
  routine.call(&work);
  work.result = nullptr;
  return result;
}

/// A tile of one colour attachment. Each sample has a plane for each word of the format.
struct ColorPlanes {
  std::byte* planes = nullptr;
  /// With several samples, a byte for each stamp. While it is 0, the first sample's planes stand for all.
  u8* is_split = nullptr;
};

/// Merges shaded stamps into a tile, one after another.
struct BlendWork {
  ColorPlanes tile;
  const Stamp* stamps = nullptr;
  const FragmentOutputs::Color* color = nullptr;
  const FragmentOutputs::Color* second_color = nullptr;
  std::array<float, 4> constants{};
  u32 which = 0;  ///< A bit for each stamp to merge.
};
struct BlendKey {
  const image::Format* format = nullptr;
  u32 samples = 1;
  u8 write_mask = 0xf;
  LogicOp logic_op = LogicOp::Copy;
  BlendEquation color, alpha;

  /// Whether what was in the tile has no bearing on the result.
  bool replaces() const { return *this == BlendKey{format, samples}; }
  auto operator<=>(const BlendKey&) const = default;
};
const SharedRoutine& blend_routine(const BlendKey& key, runtime::Engine engine);

/// Leaves the average of the samples in the first. Its work is a ColorPlanes.
const SharedRoutine& resolve_routine(const image::Format& format, u32 samples, runtime::Engine engine);

}  // namespace weft::graphics

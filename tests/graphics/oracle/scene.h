// A pass and its draws as plain data, for both the renderer and the reference rasteriser.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graphics/draw.h"
#include "graphics/pass.h"

namespace weft::graphics::oracle {

using Float4 = std::array<float, 4>;

/// Chooses among a family of shaders. shaders.cpp spells them in GLSL, and the reference in C++.
struct Program {
  enum class Interpolation : u8 { Perspective, Linear, Flat };
  enum class Location : u8 { Centre, Centroid, Sample };
  enum class Source : u8 { Color, FragCoord, PointCoord, Derivatives };
  enum class Discard : u8 { Never, ByPixel, ByAlpha };
  /// Stages that hand each primitive on as it came.
  enum class Relay : u8 { None, Geometry, Tessellation };

  Interpolation interpolation = Interpolation::Perspective;
  Location location = Location::Centre;
  Source source = Source::Color;
  Discard discard = Discard::Never;
  Relay relay = Relay::None;
  bool clips = false;
  bool culls = false;
  bool picks_viewport = false;  ///< By instance, as the layer is.
  bool picks_layer = false;
  bool reads_facing = false;
  bool reads_primitive_id = false;
  bool writes_depth = false;
  bool writes_mask = false;
  bool tests_early = false;
  bool has_second_source = false;
};

/// The vertex shader's inputs, by location. Each has the vertex buffer of the same number.
enum Input : u32 {
  kPosition,
  kColor,
  kExtra,   ///< Two numbers for clip and cull distances, the point size, and the depth to write.
  kOffset,  ///< For each instance, and added to the position.
  kInputCount,
};

/// What several draws may share.
struct Material {
  Program program;
  State state;
  Viewports viewports;
  VertexInput vertex_input;
};

struct Mesh {
  u32 material = 0;
  std::array<std::vector<std::byte>, kInputCount> buffers;
  std::array<u32, kInputCount> strides{};
  std::vector<std::byte> indices;
  Draw draw;      ///< Its numbers, and none of its pointers.
  Float4 tint{};  ///< A push constant that is added to the colour.
  bool is_counted = false;
};

struct Flush {};

/// Colours come first.
inline constexpr u32 kDepth = kMaxColorTargets, kStencil = kDepth + 1, kTargetCount = kStencil + 1;

struct Target {
  const image::Format* format = nullptr;  ///< Null where the pass has none.
  Load load = Load::Clear;
  bool is_stored = true;
  image::Texel clear_value{};
  std::optional<Resolve> resolve;
};

struct Scene {
  u32 width = 0;
  u32 height = 0;
  u32 layers = 1;
  u32 samples = 1;
  u32 view_mask = 0;
  Rect area;
  std::array<Target, kTargetCount> targets;
  std::vector<Material> materials;
  std::vector<std::variant<Mesh, Clear, Flush>> steps;
};

/// The memory of one attachment, with gaps between its rows that nothing may write.
class Canvas {
 public:
  Canvas() = default;
  /// Filled with a pattern that depends only on the arguments.
  Canvas(const Scene& scene, const image::Format& format, u32 samples);

  image::Surface surface();
  std::byte* texel(u32 x, u32 y, u32 layer, u32 sample) { return &bytes[offset_of(x, y, layer, sample)]; }
  const std::byte* texel(u32 x, u32 y, u32 layer, u32 sample) const { return &bytes[offset_of(x, y, layer, sample)]; }
  bool has_clean_gaps() const;

  image::Surface shape;  ///< With no data.
  std::vector<std::byte> bytes;

 private:
  size_t offset_of(u32 x, u32 y, u32 layer, u32 sample) const;
};

/// What a scene leaves behind.
struct Frame {
  /// As it is before the pass.
  explicit Frame(const Scene& scene);

  std::array<Canvas, kTargetCount> targets, resolved;
  u64 samples_passed = 0;
};

/// Calls `visit(x, y, layer, sample)` for all of a surface.
template <class Visit>
void for_each_sample(const image::Surface& shape, Visit visit) {
  for (u32 layer = 0; layer < shape.layers; ++layer)
    for (u32 y = 0; y < shape.height; ++y)
      for (u32 x = 0; x < shape.width; ++x)
        for (u32 sample = 0; sample < shape.samples; ++sample) visit(x, y, layer, sample);
}

inline bool contains(const Rect& rect, i64 x, i64 y) {
  return x >= rect.x && y >= rect.y && x - rect.x < rect.width && y - rect.y < rect.height;
}

/// Of one primitive: 1, 2 or 3.
u32 corner_count(Topology topology);

}  // namespace weft::graphics::oracle

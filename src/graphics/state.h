// The fixed-function state of a draw. Enumerators have Vulkan's numbers.
#pragma once

#include <algorithm>
#include <span>

#include "image/image.h"
#include "stages/work.h"

namespace weft::graphics {

inline constexpr u32 kMaxViewports = 16;
inline constexpr u32 kMaxFramebufferExtent = 1 << 14;
inline constexpr float kMaxPointSize = 2048;
inline constexpr float kMaxLineWidth = 256;

using abi::Compare;
using stages::kMaxColorTargets;
using stages::kSubpixelBits;
using stages::VertexBuffer;
using stages::VertexBuffers;
using stages::VertexInput;

struct Rect {
  i32 x = 0;
  i32 y = 0;
  u32 width = 0;
  u32 height = 0;
};

/// Pixels from `left` and `top` up to, but not including, `right` and `bottom`.
struct Box {
  i32 left = 0;
  i32 top = 0;
  i32 right = 0;
  i32 bottom = 0;

  /// The part of `rect` that a framebuffer can have.
  static Box of(const Rect& rect) {
    const auto limit = [](i64 at) { return static_cast<i32>(std::clamp<i64>(at, 0, kMaxFramebufferExtent)); };
    return {limit(rect.x), limit(rect.y), limit(i64{rect.x} + rect.width), limit(i64{rect.y} + rect.height)};
  }
  bool is_empty() const { return left >= right || top >= bottom; }
  Box operator&(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  /// The least box that holds both.
  Box operator|(const Box& other) const {
    if (is_empty() || other.is_empty()) return is_empty() ? other : *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  Box moved(i32 x, i32 y) const { return {left + x, top + y, right + x, bottom + y}; }
  bool operator==(const Box&) const = default;
};

struct Viewport {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float min_depth = 0;
  float max_depth = 1;
};

struct Viewports {
  u32 count = 1;
  std::array<Viewport, kMaxViewports> viewports;
  std::array<Rect, kMaxViewports> scissors;
};

enum class Topology : u8 {
  Points,
  Lines,
  LineStrip,
  Triangles,
  TriangleStrip,
  TriangleFan,
  LinesWithAdjacency,
  LineStripWithAdjacency,
  TrianglesWithAdjacency,
  TriangleStripWithAdjacency,
  Patches,
};

struct Assembly {
  Topology topology = Topology::Triangles;
  bool restarts = false;  ///< Whether an index of all ones starts afresh, in lists too.
  bool last_vertex_provokes = false;
  bool domain_origin_is_lower_left = false;
  u32 patch_size = 0;
};

enum class Cull : u8 { None, Front, Back, Both };
enum class FrontFace : u8 { CounterClockwise, Clockwise };
enum class PolygonMode : u8 { Fill, Line, Point };
/// Default is Rectangular.
enum class LineMode : u8 { Default, Rectangular, Bresenham };

struct DepthBias {
  bool is_enabled = false;
  float constant = 0;
  float clamp = 0;
  float slope = 0;
};

struct Stipple {
  bool is_enabled = false;
  u16 pattern = 0xffff;
  u32 factor = 1;
};

struct Rasterization {
  float width_of_lines() const { return line_width > 0 ? std::min(line_width, kMaxLineWidth) : 1; }

  bool discards = false;
  bool clamps_depth = false;
  bool clips_depth = true;
  bool near_is_minus_one = false;  ///< OpenGL's range of clip-space depth.
  Cull cull = Cull::None;
  FrontFace front_face = FrontFace::CounterClockwise;
  PolygonMode polygon_mode = PolygonMode::Fill;
  LineMode line_mode = LineMode::Default;
  u32 stream = 0;
  float line_width = 1;
  Stipple stipple;
  DepthBias bias;
};

struct Multisampling {
  u32 samples = 1;  ///< 1, 2, 4 or 8, and as the pass's attachments have.
  u32 sample_mask = ~0U;
  bool shades_each_sample = false;  ///< A shader may also ask for that itself.
  bool alpha_to_coverage = false;
  bool alpha_to_one = false;
};

enum class StencilOp : u8 { Keep, Zero, Replace, IncrementClamp, DecrementClamp, Invert, IncrementWrap, DecrementWrap };

struct StencilFace {
  StencilOp on_fail = StencilOp::Keep;
  StencilOp on_pass = StencilOp::Keep;
  StencilOp on_depth_fail = StencilOp::Keep;
  Compare compare = Compare::Always;
  u32 compare_mask = ~0U;
  u32 write_mask = ~0U;
  u32 reference = 0;
};

/// A test whose attachment the pass lacks always passes.
struct DepthStencil {
  bool tests_depth = false;
  bool writes_depth = false;  ///< Only where it is tested.
  bool tests_bounds = false;
  bool tests_stencil = false;
  Compare compare = Compare::Always;
  float min_bound = 0;
  float max_bound = 1;
  StencilFace front, back;
};

enum class BlendFactor : u8 {
  Zero,
  One,
  SrcColor,
  OneMinusSrcColor,
  DstColor,
  OneMinusDstColor,
  SrcAlpha,
  OneMinusSrcAlpha,
  DstAlpha,
  OneMinusDstAlpha,
  ConstantColor,
  OneMinusConstantColor,
  ConstantAlpha,
  OneMinusConstantAlpha,
  SrcAlphaSaturate,
  Src1Color,
  OneMinusSrc1Color,
  Src1Alpha,
  OneMinusSrc1Alpha,
};

enum class BlendOp : u8 { Add, Subtract, ReverseSubtract, Min, Max };

enum class LogicOp : u8 {
  Clear,
  And,
  AndReverse,
  Copy,
  AndInverted,
  NoOp,
  Xor,
  Or,
  Nor,
  Equivalent,
  Invert,
  OrReverse,
  CopyInverted,
  OrInverted,
  Nand,
  Set,
};

struct BlendEquation {
  BlendFactor source = BlendFactor::One;
  BlendFactor destination = BlendFactor::Zero;
  BlendOp op = BlendOp::Add;
  auto operator<=>(const BlendEquation&) const = default;
};

struct TargetBlend {
  bool is_enabled = false;
  u8 write_mask = 0xf;  ///< Red is the lowest bit.
  BlendEquation color, alpha;
};

struct Blending {
  bool uses_logic_op = false;
  LogicOp logic_op = LogicOp::Copy;
  std::array<float, 4> constants{};
  std::array<TargetBlend, kMaxColorTargets> targets;
};

struct State {
  Assembly assembly;
  Rasterization rasterization;
  Multisampling multisampling;
  DepthStencil depth_stencil;
  Blending blending;
};

}  // namespace weft::graphics

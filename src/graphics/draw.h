// What can be asked for within a pass.
#pragma once

#include "graphics/draw_times.h"
#include "graphics/state.h"
#include "ir/module.h"

namespace weft::graphics {

class Pipeline;

inline constexpr u32 kMaxStreams = 4;
inline constexpr u32 kMaxFeedbackBuffers = 4;
inline constexpr u32 kMaxFeedbackStride = 2048;

/// An index past `size` reads as 0.
struct IndexBuffer {
  const std::byte* data = nullptr;
  u64 size = 0;
  u32 index_bytes = 0;  ///< 1, 2 or 4; or 0 where the draw has no indices.
};

/// What draws add to.
struct Counters {
  u64 samples_passed = 0;
  u64 input_vertices = 0;
  u64 input_primitives = 0;
  u64 vertex_invocations = 0;
  u64 geometry_invocations = 0;
  u64 geometry_primitives = 0;
  u64 clipper_inputs = 0;
  u64 clipper_outputs = 0;
  u64 fragment_invocations = 0;
  u64 control_patches = 0;
  u64 evaluation_invocations = 0;
  std::array<u64, kMaxStreams> primitives_generated{};
  std::array<u64, kMaxStreams> primitives_needing_capture{};  ///< Those generated while transform feedback was on.
  std::array<u64, kMaxStreams> primitives_captured{};
};

/// Transform feedback appends at `offset`, and moves it on.
struct FeedbackBuffer {
  std::byte* data = nullptr;
  u64 size = 0;
  u64 offset = 0;
};
using FeedbackBuffers = std::array<FeedbackBuffer, kMaxFeedbackBuffers>;

using PushConstants = std::array<std::byte, abi::kMaxPushBytes>;

/// What it points to must last, unchanged, until the next flush. Draws that share state should share its address:
/// that is how the renderer knows that there is nothing new to work out.
struct Draw {
  const Pipeline* pipeline = nullptr;
  const State* state = nullptr;
  const VertexInput* vertex_input = nullptr;
  std::span<const Viewport> viewports;                          ///< At least one.
  const Rect* scissors = nullptr;                               ///< One for each.
  const VertexBuffer* vertex_buffers = nullptr;                 ///< Up to the last that an attribute names.
  std::array<const abi::Binding*, ir::kStageCount> bindings{};  ///< By stage, then as Pipeline::interface() has them.
  const std::byte* push = nullptr;                              ///< At least Pipeline::push_bytes().
  Counters* counters = nullptr;                                 ///< Null unless a query is active.
  FeedbackBuffers* feedback = nullptr;                          ///< Null unless transform feedback is active.
  DrawTimes* times = nullptr;                                   ///< Null unless they are logged.

  IndexBuffer indices;
  u32 first = 0;  ///< Index or vertex.
  u32 count = 0;
  i32 vertex_offset = 0;  ///< Added to each index.
  u32 first_instance = 0;
  u32 instance_count = 1;
  u32 draw_index = 0;
};

/// Clears part of one attachment, whatever the state.
struct Clear {
  image::Format::Aspect aspect = image::Format::Aspect::Color;
  u32 color = 0;  ///< Which colour attachment.
  image::Texel value{};
  Rect rect;
  u32 first_layer = 0;
  u32 layers = 1;
};

}  // namespace weft::graphics

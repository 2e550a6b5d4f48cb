// What the next draw will use.
//
// A draw is pointers to parts, each in its pipeline or in the recording's arena. A part is copied only at a draw that
// finds it changed, so draws that share a part share its address, and the renderer has nothing to work out again.
#pragma once

#include "graphics/draw.h"
#include "vulkan/descriptors/bindings.h"
#include "vulkan/drawing/fixed_function.h"

namespace weft::vulkan {

class GraphicsPipeline;

class DrawState {
 public:
  enum Part : u8 { kState = 1, kViewports = 2, kVertexInput = 4, kVertexBuffers = 8, kPipeline = 16 };

  void bind(const GraphicsPipeline* pipeline);
  void bind_vertex_buffer(u32 binding, std::span<const std::byte> bytes);
  /// For setting dynamic state.
  FixedFunction& change(Part part) {
    changed_ |= part;
    return set_;
  }

  /// With all but its indices and ranges.
  const graphics::Draw& next_draw(BindPoint& bound, Arena& arena);
  /// The pipeline of that draw if it lacks a buffer, which it may yet be given; otherwise null.
  const GraphicsPipeline* lacking_pipeline() const { return lacking_stages_ != 0 ? pipeline_ : nullptr; }

  graphics::IndexBuffer indices;
  graphics::FeedbackBuffers feedback_buffers;

 private:
  void update_fixed_function(Arena& arena);
  void update_bindings(const BindPoint& bound, Arena& arena);

  const GraphicsPipeline* pipeline_ = nullptr;
  FixedFunction set_;
  graphics::VertexBuffers vertex_buffers_;
  u32 changed_ = 0;  ///< Parts.
  u32 lacking_stages_ = 0;
  graphics::Draw last_;
  /// The last copy of each part.
  struct {
    std::span<const graphics::State> state;
    std::span<const graphics::Viewport> viewports;
    std::span<const graphics::Rect> scissors;
    std::span<const graphics::VertexInput> vertex_input;
    std::span<const graphics::VertexBuffer> vertex_buffers;
    std::span<const std::byte> push;
  } kept_;
};

}  // namespace weft::vulkan

// A rasteriser that takes one sample at a time, written from the Vulkan specification. It shares only the texel
// codecs with the renderer.
#pragma once

#include "blending.h"
#include "fragments.h"

namespace weft::graphics::oracle {

/// All that a renderer may make of a scene.
class Reference {
 public:
  explicit Reference(const Scene& scene);

  /// Describes the first few places where the frame is not allowed. Empty if there are none.
  std::string faults_in(const Frame& frame) const;

  /// How many samples of the scene were drawn to, and how many of those came too close to a decision to be checked.
  std::pair<u64, u64> drawn_and_doubtful() const;

 private:
  struct At {
    u32 x, y, layer, sample;
  };
  struct Note {
    bool is_doubtful = false;
    i32 step = -1;  ///< The last that covered it, and the primitive.
    u32 primitive = 0;
  };

  size_t index_of(At at) const;
  Bounds bounds(u32 target, At at);
  bool is_in_pass(At at) const;

  void fill(u32 target, const image::Texel& value, const Rect& rect, u32 layer_mask);
  void clear(const Clear& clear);
  void draw(const Mesh& mesh);
  void rasterise(const Mesh& mesh, const Primitive& primitive, const Shape& shape);
  /// Returns whether the sample counts as having passed.
  Verdict merge(const Material& material, At at, const Shaded& shaded, Interval depth, bool is_front);
  Verdict test(const DepthStencil& state, At at, Interval depth, bool is_front);
  bool write_colors(const Material& material, At at, const Shaded& shaded);
  void resolve(u32 target);

  const Scene& scene_;
  Frame low_, high_;
  std::vector<Note> notes_;
  i32 step_ = 0;
};

}  // namespace weft::graphics::oracle

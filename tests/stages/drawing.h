// Draws with no vertex buffers, straight through graphics::Renderer, and gives all that came of it.
#pragma once

#include <cstring>
#include <map>
#include <string>

#include "graphics/draw.h"

namespace weft::test {

inline constexpr u32 kUntouchedWord = 0xcdcdcdcd;

struct Drawn {
  std::array<std::vector<u32>, graphics::kMaxFeedbackBuffers> buffers;  ///< Up to the offset that each came to.
  std::vector<u32> pixels;                                              ///< Layer by layer.
  std::vector<u32> storage;
  graphics::Counters counters;

  template <class T>
  std::vector<T> captured(u32 buffer = 0) const {
    std::vector<T> values(buffers[buffer].size() * sizeof(u32) / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), buffers[buffer].data(), values.size() * sizeof(T));
    return values;
  }
};

struct Drawing {
  /// Without their `#version`. Any storage buffer is the same four words. A fragment shader gives one `uint`, and
  /// without one nothing is rasterised.
  std::map<ir::Stage, std::string> shaders;
  graphics::Assembly assembly;
  u32 vertices = 0;
  u32 instances = 1;
  std::array<u32, graphics::kMaxFeedbackBuffers> buffer_words{4096, 4096, 4096, 4096};
  u32 extent = 8;  ///< Of the picture, whose second viewport is its lower half.
  u32 layers = 1;
  u32 rasterised_stream = 0;
  bool interprets = true;

  /// Expects the same of each engine, and of one thread and several.
  Drawn draw() const;
};

/// Gives `id`, the vertex's index plus 100 for each instance.
inline const std::string kNumberingShader =
    "layout(location = 0) out int id; void main() { id = gl_VertexIndex + 100 * gl_InstanceIndex; }";

}  // namespace weft::test

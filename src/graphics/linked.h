// What the rasteriser knows of a pipeline.
#pragma once

#include <mutex>

#include "graphics/amplifiers.h"
#include "graphics/front/feedback.h"
#include "graphics/kernel_cache.h"
#include "graphics/pipeline.h"
#include "stages/fragment.h"

namespace weft::graphics {

// Most draws have few vertices, and a vertex shader has work enough to overlap within one vector.
inline constexpr u32 kVertexLanes = 8;
inline constexpr u32 kFragmentLanes = 2 * stages::kStampLanes;

/// The words of a vertex record that fixed-function steps read or write.
struct FixedWords {
  bool has_distances() const { return !clip_distances.empty() || !cull_distances.empty(); }

  std::optional<u32> point_size, layer, viewport;
  std::vector<u32> clip_distances, cull_distances;
  std::optional<u32> primitive_id;  ///< Where the fragment shader reads it, and no shader writes it.
  std::vector<u32> linear;          ///< Those that are interpolated without perspective.
  bool has_flat = false;
  bool is_read_by_fragments = false;  ///< Whether any word is.
};

/// Kernels for the state that is compiled in, each made when it is first asked for.
template <class Key>
class Variants {
 public:
  template <class Make>
  const Kernel& find(const Key& key, Make make) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [known, kernel] : kernels_)
      if (known == key) return *kernel;
    return *kernels_.emplace_back(key, make()).second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<Key, std::shared_ptr<const Kernel>>> kernels_;
};

class Pipeline::Linked {
 public:
  Linked(std::vector<Shader> given, runtime::Engine engine, const Probe* probe);

  const stages::Shader* shader(ir::Stage stage) const;
  const Kernel& vertex_kernel(const VertexInput& input) const;
  /// Only where there is a fragment shader.
  const Kernel& fragment_kernel(const stages::FragmentVariant& variant) const;
  stages::FragmentVariant variant_for(const State& state) const;
  /// Of the primitives that reach the rasteriser.
  u32 corners_of(Topology topology) const;

  const runtime::Engine engine;
  const Probe* const probe;
  stages::VertexLayout layout;        ///< Of the vertices that are rasterised.
  stages::VertexLayout first_layout;  ///< Of those that the vertex shader gives.
  FixedWords words;
  FeedbackLayout feedback;
  std::optional<LinkedTessellation> tessellation;
  std::optional<LinkedGeometry> geometry;
  stages::FragmentTraits traits;
  std::array<u32, ir::kStageCount> push_bytes{};

 private:
  void add_shaders(std::vector<Shader> given);
  const stages::Shader* last_of(std::initializer_list<ir::Stage> candidates) const;
  void lay_out_vertices(const stages::Shader& producer);
  void link_amplifiers();
  KernelMaker maker() const { return {engine, probe}; }
  KernelKey key_of(ir::Stage stage, const stages::VertexLayout& records) const;

  std::array<std::optional<stages::Shader>, ir::kStageCount> shaders_;
  std::array<std::string, ir::kStageCount> identities_;
  Variants<VertexInput> vertex_kernels_;
  Variants<stages::FragmentVariant> fragment_kernels_;
};

}  // namespace weft::graphics

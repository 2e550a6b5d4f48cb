#pragma once

#include "stages/shader.h"
#include "stages/vertex_layout.h"

namespace weft::stages {

/// What of a fragment shader decides when depth can be tested, and what may be left unshaded.
struct FragmentTraits {
  FragmentTraits() = default;
  explicit FragmentTraits(const Shader& shader);

  bool changes_coverage = false;  ///< It discards, or writes a sample mask.
  bool writes_depth = false;
  bool writes_stencil = false;
  bool has_side_effects = false;
  bool asks_for_early_tests = false;
  bool shades_each_sample = false;
  bool reads_coverage = false;  ///< Through its sample mask, or a centroid.
  bool reads_attachments = false;
  u32 color_targets = 0;  ///< A bit for each that it writes.
};

/// The state that is compiled into a fragment kernel.
struct FragmentVariant {
  u32 samples = 1;
  bool shades_each_sample = false;
  bool alpha_to_coverage = false;
  bool alpha_to_one = false;
  u32 corners = 3;  ///< How many vertices its inputs come from.
  bool operator==(const FragmentVariant&) const = default;
};

/// A kernel that interpolates and shades the stamps of a FragmentWork. It gives FragmentOutputs::coverage only where
/// the shader or the variant changes that.
ir::Module fragment_kernel(const Shader& shader, const FragmentVariant& variant, const VertexLayout& layout);

}  // namespace weft::stages

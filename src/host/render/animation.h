// Draws a toy, frame after frame.
#pragma once

#include "host/data/values.h"
#include "host/render/pass.h"
#include "runtime/coverage.h"
#include "spirv/reader.h"

namespace weft::host {

struct RenderSettings {
  image::Extent size{640, 360, 1};
  bool has_floats = false;  ///< Otherwise the picture has a byte for each component, and Shadertoy's is opaque.
  double time = 0;          ///< At frame 0.
  double rate = 30;         ///< Frames in a second.
  std::vector<double> mouse;
  std::vector<Assignment> uniforms;
  bool is_checked = false;  ///< Only a shader that is written for WebGL then has its variables zeroed.
  std::optional<runtime::PrintFilter> print_filter;
  runtime::Coverage* coverage = nullptr;  ///< It must outlast the animation.
};

/// Each shader as IR, which is all of the work that needs glslang.
struct LoadedToy {
  LoadedToy(const Toy& toy, const RenderSettings& settings, const glsl::Options& glsl, spirv::ReadOptions read);

  std::array<std::optional<LoadedPass>, kBufferCount> buffers;
  LoadedPass image;
};

class Animation {
 public:
  /// The specialisation constants of `options` are the image pass's.
  Animation(LoadedToy toy, const RenderSettings& settings, opt::Options options, runtime::Engine engine,
            runtime::Pool& pool);

  /// Goes past frames without drawing their pictures. The buffers' passes still run.
  void skip(u32 frames);
  /// Draws the next frame. Its top row comes first, and it lasts until the next call.
  const image::HostImage& next_frame();
  /// The uniforms that are zero because nothing sets them.
  std::vector<std::string> unset_uniforms();
  /// What the check has found since the last call.
  std::vector<check::Report> take_reports() { return renderer_.take_reports(); }

 private:
  void tell_the_time();
  void draw_buffers();

  RenderSettings settings_;
  FragmentStyle style_;
  image::HostImage picture_;
  FeedbackBuffers buffers_;
  std::deque<RenderPass> passes_;  // the buffers' in order, and then the image's
  graphics::Inspector renderer_;
  u32 frame_ = 0;
};

}  // namespace weft::host

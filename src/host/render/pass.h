// One shader of a toy, compiled, with what it reads.
#pragma once

#include <deque>

#include "host/images/texture.h"
#include "host/render/toy.h"
#include "host/render/uniforms.h"
#include "host/render/whole_screen.h"

namespace weft::host {

/// One of Shadertoy's buffers. Its pass draws into one image while any pass, itself too, reads the last that it drew.
class FeedbackBuffer {
 public:
  explicit FeedbackBuffer(const image::Extent& size);

  const abi::ImageView& latest() const { return view_; }
  void keep_mipmaps() { has_mipmaps_ = true; }
  image::Surface target() const { return back_.surface(0, 0, 1); }
  /// Once the target is drawn.
  void swap();

 private:
  image::HostImage front_, back_;
  std::optional<image::HostImage> levels_;
  abi::ImageView view_;
  bool has_mipmaps_ = false;
};
using FeedbackBuffers = std::array<std::optional<FeedbackBuffer>, kBufferCount>;

struct LoadedPass {
  ir::Module module;
  FragmentStyle style = FragmentStyle::Vulkan;
  bool is_webgl = false;
  std::array<Channel, kChannelCount> channels;
};

class RenderPass {
 public:
  /// `name` is what the user calls a buffer's pass, and is empty for the image's. `buffers` outlives this.
  RenderPass(const LoadedPass& loaded, std::string name, const opt::Options& options, runtime::Engine engine,
             const graphics::Inspection& inspection, runtime::Pool& pool, FeedbackBuffers& buffers);

  Uniforms& uniforms() { return uniforms_; }
  void draw(graphics::Inspector& renderer, const graphics::Attachment& target, bool writes_alpha);

 private:
  using Slot = binding::Descriptors::Slot;

  std::array<Slot, kChannelCount> channel_slots() const;
  void bind_channels(const LoadedPass& loaded, FeedbackBuffers& buffers);
  image::Extent bind_buffer(Slot slot, const std::string& text, std::optional<FeedbackBuffer>& buffer);

  std::string name_;
  WholeScreenPipeline pipeline_;
  binding::Descriptors descriptors_;
  Uniforms uniforms_;
  std::deque<Texture> textures_;
  std::deque<abi::Sampler> samplers_;
  const abi::Binding* bindings_ = nullptr;
};

}  // namespace weft::host

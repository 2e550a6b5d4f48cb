// What happened to one pixel in one pass, in words.
#pragma once

#include <string>
#include <vector>

#include "graphics/draw.h"
#include "graphics/pass.h"
#include "runtime/debugger.h"

namespace weft::graphics {

/// The colour attachments, then depth and stencil.
inline constexpr u32 kDepthNumber = kMaxColorTargets, kStencilNumber = kDepthNumber + 1;
inline constexpr u32 kAttachmentCount = kStencilNumber + 1;

inline const Attachment& attachment_of(const Pass& pass, u32 number) {
  return number == kDepthNumber ? pass.depth : number == kStencilNumber ? pass.stencil : pass.colors[number];
}
inline u32 attachment_number(const Clear& clear) {
  using Aspect = image::Format::Aspect;
  return clear.aspect == Aspect::Color ? clear.color : clear.aspect == Aspect::Depth ? kDepthNumber : kStencilNumber;
}

/// What one primitive did to one sample of the pixel.
struct Fragment {
  enum class Fate : u8 { Passed, Culled, Scissored, Discarded, FailedBounds, FailedStencil, FailedDepth };
  using Values = std::array<image::Texel, kAttachmentCount>;

  u32 serial = 0;  ///< The samples of one fragment have the same, and follow one another.
  u32 layer = 0, sample = 0;
  std::optional<u32> primitive;
  bool faces_back = false;
  Fate fate = Fate::Passed;
  float depth = 0;
  u32 stencil_reference = 0;
  Values before{}, after{};
  std::array<std::optional<image::Texel>, kMaxColorTargets> shaded;
};

class PixelHistory {
 public:
  /// Before the pass has changed anything. `title` names it.
  PixelHistory(const Pass& pass, runtime::Pixel pixel, const std::string& title);

  static bool holds(const Rect& rect, runtime::Pixel pixel);

  void add_clear(const Clear& clear);
  void add_draw(const std::string& name, const State& state, std::span<const Fragment> fragments);
  /// Once all that was drawn is in memory.
  void add_result();
  /// Once the pass has ended. Empty if it did nothing to the pixel.
  std::string finish();

 private:
  std::string value_in(const image::Surface& surface) const;
  void add_fragment(const std::string& name, const State& state, const Fragment& fragment, u32 samples);
  void add_color(u32 number, const TargetBlend& target, const Fragment& fragment);

  const Pass& pass_;
  const runtime::Pixel pixel_;
  const u32 layer_;  // the first, whose values at the start and the end are told
  std::string text_;
  bool is_touched_ = false;
};

}  // namespace weft::graphics

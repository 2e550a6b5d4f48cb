// What a run of draws is drawn to.
#pragma once

#include "graphics/state.h"
#include "image/surface.h"

namespace weft::graphics {

enum class Load : u8 { Keep, Clear, DontCare };
enum class Resolve : u8 { SampleZero, Average, Min, Max };

struct Attachment {
  image::Surface surface;  ///< None where the attachment is unused.
  Load load = Load::Keep;
  bool is_stored = true;               ///< Otherwise memory may be left as it was, or hold anything that was drawn.
  bool is_discarded = false;           ///< If it is not stored, whether even what was there before is then undefined.
  image::Texel clear_value{};          ///< Depth (a float's bits) or stencil is its first word.
  image::Surface resolved;             ///< Where it is resolved to at the end of the pass, if anywhere.
  Resolve resolve = Resolve::Average;  ///< Only colours that are not integers can be averaged.
};

struct Pass {
  Rect area;  ///< Nothing outside it is touched.
  u32 layers = 1;
  u32 view_mask = 0;  ///< Unless it is 0, each draw and clear is repeated in these layers, and no other is touched.
  std::array<Attachment, kMaxColorTargets> colors;
  Attachment depth, stencil;
};

/// Leaves out those that are unused.
template <class Visit>
void for_each_attachment(const Pass& pass, Visit visit) {
  for (const Attachment& color : pass.colors)
    if (color.surface) visit(color);
  if (pass.depth.surface) visit(pass.depth);
  if (pass.stencil.surface) visit(pass.stencil);
}

}  // namespace weft::graphics

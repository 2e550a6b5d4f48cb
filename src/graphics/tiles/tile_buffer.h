// One attachment's part of a tile, in memory of the thread's own. It is read only once something needs what was there,
// and a clear is only a note until then.
#pragma once

#include "graphics/pass.h"
#include "graphics/routines/routines.h"

namespace weft::graphics {

struct TilePlace {
  i32 x = 0, y = 0;  ///< Of its first pixel.
  u32 layer = 0;
  Box pixels;  ///< Those in the pass's area, from (x, y).
};

class TileBuffer {
 public:
  /// Starts on another tile, whose contents are in `surface`. Both arguments must outlive that.
  void begin(const image::Surface& surface, const TilePlace& place);

  void clear(const Box& pixels, const image::Texel& value);
  /// Gives the planes with the tile's contents in them. Depth and stencil planes are always split.
  ColorPlanes open(bool will_write);
  /// Says that every sample is about to be written, so that what is there does not matter.
  void abandon_contents();
  /// One sample's value now, at a pixel of the tile.
  image::Texel texel(u32 x, u32 y, u32 sample);

  /// Writes what has changed to the surface.
  void store();
  /// Must be the last thing done with the tile.
  void resolve(const image::Surface& target, Resolve mode, runtime::Engine engine);

 private:
  using Words = std::array<u32, 4>;
  enum class Contents : u8 { InSurface, Cleared, InPlanes };
  struct alignas(64) Plane {
    std::array<u32, stages::kPlanePitch / sizeof(u32)> words;
  };

  bool is_color() const { return surface_->format->aspect == image::Format::Aspect::Color; }
  Plane* planes_of(u32 sample) { return &planes_[size_t{sample} * words_]; }
  void make_room();
  void split_all();
  void fill_surface(const image::Surface& target) const;

  const image::Surface* surface_ = nullptr;
  const TilePlace* place_ = nullptr;
  u32 words_ = 1;
  Contents contents_ = Contents::InSurface;
  bool has_changed_ = false;
  Words cleared_{};
  std::vector<Plane> planes_;
  std::array<u8, stages::kTileStamps> is_split_{};
};

}  // namespace weft::graphics

// One thread's part of the back end, which draws whole tiles.
//
// Visibility comes before shading. Triangles are covered and tested in order, which leaves a list of stamps. Before
// those are shaded, a walk from the last to the first strikes out each sample that a later opaque stamp covers.
#pragma once

#include "graphics/front/bins.h"
#include "graphics/tiles/tile_buffer.h"

namespace weft::graphics {

/// What all tiles of one flush share.
struct Flush {
  const Pass& pass;
  std::span<const Bin> bins;
  const Watches& watches;
  runtime::Engine engine;
  bool ends_pass;
};

class BackEnd {
 public:
  /// `is_fresh` says that the tile has yet to have the pass's clears.
  void draw_tile(const Flush& flush, i32 column, i32 row, u32 layer, bool is_fresh);

 private:
  static constexpr u32 kDepth = kMaxColorTargets, kStencil = kDepth + 1, kAttachments = kStencil + 1;
  static constexpr u32 kMostListed = 4096;
  static constexpr u32 kMostPendingStamps = 16 * stages::kTileStamps;
  static constexpr u32 kStampsInTurn = 256;  ///< Few enough to stay in the cache from covering to testing.
  static constexpr u32 kSpareStamps = stages::kMaxLanes / stages::kStampLanes;

  /// Stamps of one run, and of those that it goes on in, that wait to be shaded.
  struct Pending {
    const Run* run;
    std::span<Stamp> stamps;
  };

  const Attachment& attachment(u32 number) const;
  void draw_list();
  void clear(const Clear& clear);
  TestWork test_work(const Run& run);
  CoverWork cover_work(const Run& run);
  void cover(const Run& run, std::span<const u32> triangles);
  /// Takes stamps that have had their early tests, and that follow the pending ones.
  void pass_on(const Run& run, std::span<Stamp> stamps);
  void strike_out_hidden();
  void shade_pending();
  /// Each stamp has some coverage, and kSpareStamps more follow the last in memory.
  void shade(const Run& run, std::span<Stamp> stamps);
  void shade_samples(const Run& run, std::span<const Stamp> stamps);
  void shade_chunk(const Run& run, std::span<Stamp> stamps);
  void run_fragment_kernel(const Run& run, std::span<Stamp> stamps);
  void step(const Run& run, std::span<Stamp> stamps);  // in debug/stepping.cpp

  const Flush* flush_ = nullptr;
  TilePlace place_;
  std::array<TileBuffer, kAttachments> buffers_;
  std::vector<const Bin*> reaching_;
  TileList list_;
  abi::Launch launch_;
  std::vector<Pending> pending_;
  u32 pending_stamps_ = 0;
  std::array<Stamp,
             kMostPendingStamps + 2 * size_t{kStampsInTurn} + std::tuple_size_v<CoverScratch::List> + kSpareStamps>
      stamps_;
  CoverScratch cover_scratch_;
  stages::TileCentres centres_;
  FragmentOutputs outputs_{};
};

}  // namespace weft::graphics

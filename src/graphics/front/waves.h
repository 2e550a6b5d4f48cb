// Gathers segments into batches, by count alone, and takes a wave of batches through the front end in parallel.
#pragma once

#include "graphics/budget.h"
#include "graphics/front/front_end.h"
#include "graphics/workspaces.h"
#include "runtime/cost.h"

namespace weft::runtime {
class Pool;
}

namespace weft::graphics {

class Waves {
 public:
  /// `draw_bins` is called when the bins have outgrown the budget. They are dropped afterwards.
  Waves(runtime::Pool& pool, const Budget& budget, const Pass& pass, Watches& watches, std::function<void()> draw_bins);

  /// The command must last until drop_all().
  void add(const Command& command, u32 view);
  /// Runs all that has been added.
  void finish();
  /// In the order that their triangles were drawn.
  std::span<const Bin> bins() const { return bins_; }
  void drop_all();

 private:
  void add_segment(const Segment& segment);
  void add_patches(const Segment& segment);
  void cut_patches();
  void run_wave();
  void write_captures(std::span<Batch> wave);
  void drop_bins();
  /// Calls `run(front_end, item)` for each item, on the pool.
  template <class Item, class Run>
  void for_each(std::span<Item> items, runtime::Cost& cost, Run run);

  runtime::Pool& pool_;
  const Budget budget_;
  const Pass& pass_;
  Watches& watches_;
  std::function<void()> draw_bins_;

  std::vector<Batch> batches_;
  u32 batch_count_ = 0;
  u32 weight_ = 0;
  std::vector<Patches> patches_;
  u32 patches_listed_ = 0, patches_cut_ = 0;
  std::vector<Bin> bins_;

  BlockStore store_;
  Workspaces<FrontEnd> front_ends_;
  runtime::Cost batch_cost_, patch_cost_, capture_cost_;
};

}  // namespace weft::graphics

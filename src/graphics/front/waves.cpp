#include "graphics/front/waves.h"

#include <algorithm>

#include "runtime/threads/pool.h"

namespace weft::graphics {
namespace {

/// What a segment costs beyond its primitives, in primitives.
constexpr u32 kSegmentWeight = 6;
/// Amplified batches can weigh far more than others. Past this on average, a wave has fewer.
constexpr u32 kHeavyBatch = 4 * kBatchPrimitives;
/// A strip of stippled lines is not cut, so that its pattern runs on; but a segment's memory has a limit.
constexpr u32 kMostJoinedLines = 4096;

/// In the primitives or patches that the draw's indices make.
u32 segment_limit(const Plan& plan) {
  if (const auto& tessellation = plan.linked.tessellation)
    return kBatchPrimitives / std::max(plan.state.assembly.patch_size, tessellation->patch.vertex_count);
  return plan.joins_lines && !plan.linked.geometry ? kMostJoinedLines : plan.segment_primitives;
}

}  // namespace

Waves::Waves(runtime::Pool& pool, const Budget& budget, const Pass& pass, Watches& watches,
             std::function<void()> draw_bins)
    : pool_(pool),
      budget_(budget),
      pass_(pass),
      watches_(watches),
      draw_bins_(std::move(draw_bins)),
      batches_(budget.batches_in_wave),
      patches_(budget.batches_in_wave) {}

template <class Item, class Run>
void Waves::for_each(std::span<Item> items, runtime::Cost& cost, Run run) {
  watches_.during([&] {
    pool_.for_each(items.size(), cost, [&](u64 first, u64 end) {
      const auto front_end = front_ends_.borrow(store_);
      for (Item& item : items.subspan(first, end - first)) run(*front_end, item);
    });
  });
}

void Waves::add(const Command& command, u32 view) {
  const bool has_patches = command.plan != nullptr && command.plan->linked.tessellation.has_value();
  if (!has_patches) cut_patches();
  if (command.plan == nullptr) return add_segment({.command = &command, .view = view});
  cut_into_segments(command, view, segment_limit(*command.plan), [this, has_patches](const Segment& segment) {
    has_patches ? add_patches(segment) : add_segment(segment);
  });
}

void Waves::add_segment(const Segment& segment) {
  const Plan* const plan = segment.command->plan;
  const u32 weight = segment.most_primitives * (plan != nullptr ? plan->amplification : 1) + kSegmentWeight;
  if (batch_count_ == 0 || batches_[batch_count_ - 1].weight + weight > kBatchPrimitives + kSegmentWeight) {
    if (batch_count_ == batches_.size() || weight_ > batches_.size() * kHeavyBatch) run_wave();
    Batch& batch = batches_[batch_count_++];
    batch.segments.clear();
    batch.bins.clear();
    batch.captures.clear();
    batch.weight = 0;
  }
  batches_[batch_count_ - 1].segments.push_back(segment);
  batches_[batch_count_ - 1].weight += weight;
  weight_ += weight;
}

void Waves::add_patches(const Segment& segment) {
  if (patches_listed_ == patches_.size()) {
    finish();
    patches_listed_ = patches_cut_ = 0;
  }
  patches_[patches_listed_++].source = segment;
}

// Shades the patches that wait, and adds their segments. Whatever follows them must come after this.
void Waves::cut_patches() {
  if (patches_cut_ == patches_listed_) return;
  const std::span<Patches> waiting = std::span(patches_).first(patches_listed_).subspan(patches_cut_);
  patches_cut_ = patches_listed_;
  for_each(waiting, patch_cost_,
           [this](FrontEnd& front_end, Patches& patches) { front_end.shade_patches(watches_, patches); });
  for (const Patches& patches : waiting) patches.cut([this](const Segment& segment) { add_segment(segment); });
}

void Waves::finish() {
  cut_patches();
  run_wave();
}

void Waves::run_wave() {
  if (batch_count_ == 0) return;
  size_t kept_bytes = 0;
  for (const auto& front_end : front_ends_.all()) kept_bytes += front_end->arena.kept_bytes();
  if (kept_bytes > budget_.kept_bytes) {
    draw_bins_();
    drop_bins();
  }
  const std::span<Batch> wave = std::span(batches_).first(batch_count_);
  for_each(wave, batch_cost_, [this](FrontEnd& front_end, Batch& batch) { front_end.run(pass_, watches_, batch); });
  for (const Batch& batch : wave) bins_.insert(bins_.end(), batch.bins.begin(), batch.bins.end());
  write_captures(wave);
  batch_count_ = weight_ = 0;
}

void Waves::write_captures(std::span<Batch> wave) {
  if (std::ranges::all_of(wave, [](const Batch& batch) { return batch.captures.empty(); })) return;
  for (Batch& batch : wave) batch.captures.place();
  for_each(wave, capture_cost_, [](FrontEnd& /*front_end*/, Batch& batch) { batch.captures.write(); });
}

void Waves::drop_bins() {
  bins_.clear();
  for (const auto& front_end : front_ends_.all()) front_end->arena.forget();
  store_.take_all_back();
}

void Waves::drop_all() {
  drop_bins();
  batch_count_ = weight_ = patches_listed_ = patches_cut_ = 0;
}

}  // namespace weft::graphics

#include "graphics/tiles/back_end.h"

#include "base/prefetch.h"
#include "graphics/tiles/counting.h"

namespace weft::graphics {
namespace {

using stages::kStampLanes;
using stages::kTileSize;

// With no branch, since which ones are empty cannot be predicted.
std::span<Stamp> without_empty(std::span<Stamp> stamps) {
  Stamp* next = stamps.data();
  for (const Stamp stamp : stamps) {
    *next = stamp;
    next += stamp.coverage != 0;
  }
  return {stamps.data(), next};
}

void prefetch_inputs(const Run& run, std::span<const Stamp> stamps) {
  constexpr size_t kStampsAhead = 8;
  const Draw& draw = run.command->draw;
  const Pipeline::Linked& linked = run.command->plan->linked;
  prefetch(draw.push, linked.push_bytes[static_cast<u32>(ir::Stage::Fragment)]);
  __builtin_prefetch(draw.bindings[static_cast<u32>(ir::Stage::Fragment)]);
  if (!linked.words.is_read_by_fragments) return;
  for (const Stamp& stamp : stamps.first(std::min(stamps.size(), kStampsAhead))) {
    const Triangle& triangle = stamp.triangle_in(run.block);
    for (const u32 vertex : {triangle.first, triangle.second, triangle.third})
      __builtin_prefetch(run.block + vertex + linked.layout.bytes() - 1);
  }
}

}  // namespace

const Attachment& BackEnd::attachment(u32 number) const {
  const Pass& pass = flush_->pass;
  return number == kDepth ? pass.depth : number == kStencil ? pass.stencil : pass.colors[number];
}

void BackEnd::draw_tile(const Flush& flush, i32 column, i32 row, u32 layer, bool is_fresh) {
  flush_ = &flush;
  const i32 x = column * static_cast<i32>(kTileSize), y = row * static_cast<i32>(kTileSize);
  place_ = {x, y, layer, Box::of(flush.pass.area).moved(-x, -y) & Box{0, 0, kTileSize, kTileSize}};
  centres_.move_to(x, y);
  pending_.clear();
  pending_stamps_ = 0;
  for (u32 i = 0; i < kAttachments; ++i) {
    const Attachment& given = attachment(i);
    if (!given.surface) continue;
    buffers_[i].begin(given.surface, place_);
    if (is_fresh && given.load == Load::Clear) buffers_[i].clear(place_.pixels, given.clear_value);
  }

  constexpr size_t kBinsAhead = 4;
  reaching_.clear();
  for (const Bin& bin : flush.bins)
    if (bin.reaches(column, row, layer)) reaching_.push_back(&bin);
  for (size_t i = 0, asked = 0; i < reaching_.size();) {
    list_.entries.clear();
    for (list_.size = 0; i < reaching_.size() && list_.size < kMostListed; ++i) {
      for (; asked < std::min(i + kBinsAhead, reaching_.size()); ++asked) reaching_[asked]->prefetch(column, row);
      reaching_[i]->list(column, row, layer, list_);
    }
    draw_list();
  }
  shade_pending();

  for (u32 i = 0; i < kAttachments; ++i) {
    const Attachment& given = attachment(i);
    if (!given.surface) continue;
    if (given.is_stored || !flush.ends_pass) buffers_[i].store();
    if (given.resolved && flush.ends_pass) buffers_[i].resolve(given.resolved, given.resolve, flush.engine);
  }
}

// Another core wrote these triangles, a while ago, so each is asked for well before it is needed.
void BackEnd::draw_list() {
  constexpr u32 kTrianglesAhead = 16, kWorthCovering = 32;
  const std::span<const u32> triangles = list_.triangles;
  const auto last = list_.entries.end();
  for (auto entry = list_.entries.begin(), ahead = entry; entry != last;) {
    const Run& run = *entry->run;
    const u32 first = entry->first;
    u32 count = entry->count;
    while (++entry != last && count < kWorthCovering && run.goes_on_in(*entry->run)) count += entry->count;
    for (; ahead != last && ahead->first < first + count + kTrianglesAhead; ++ahead) {
      prefetch(ahead->run->command, offsetof(Command, draw.indices));
      for (const u32 triangle : triangles.subspan(ahead->first, std::min(ahead->count, kTrianglesAhead)))
        if (ahead->run->block != nullptr) prefetch(ahead->run->block + triangle, sizeof(Triangle));
    }
    run.command->plan != nullptr ? cover(run, triangles.subspan(first, count)) : clear(run.command->clear);
  }
}

void BackEnd::clear(const Clear& clear) {
  using Aspect = image::Format::Aspect;
  const u32 number = clear.aspect == Aspect::Color ? clear.color : clear.aspect == Aspect::Depth ? kDepth : kStencil;
  if (!attachment(number).surface) return;
  if (clear.aspect == Aspect::Color) shade_pending();
  buffers_[number].clear(Box::of(clear.rect).moved(-place_.x, -place_.y) & place_.pixels, clear.value);
}

TestWork BackEnd::test_work(const Run& run) {
  const Plan& plan = *run.command->plan;
  const DepthStencil& state = plan.state.depth_stencil;
  TestWork work{.min_bound = state.min_bound,
                .max_bound = state.max_bound,
                .block = run.block,
                .centres = &centres_,
                .outputs = &outputs_};
  if (plan.tests.uses_depth()) work.depth = buffers_[kDepth].open(plan.tests.writes_depth).planes;
  if (plan.tests.uses_stencil()) {
    work.stencil = buffers_[kStencil].open(plan.tests.writes_stencil()).planes;
    const auto numbers = [](const StencilFace& face) {
      return TestWork::Face{static_cast<u8>(face.compare_mask), static_cast<u8>(face.write_mask),
                            static_cast<u8>(face.reference), static_cast<u8>(face.reference & face.compare_mask)};
    };
    work.faces = {numbers(state.front), numbers(state.back)};
  }
  if (plan.state.rasterization.clamps_depth) {
    const Viewport& viewport = run.command->draw.viewports[run.viewport];
    const auto limited = [](float depth) { return depth > 0 ? std::min(depth, 1.0F) : 0.0F; };
    work.min_depth = limited(std::min(viewport.min_depth, viewport.max_depth));
    work.max_depth = limited(std::max(viewport.min_depth, viewport.max_depth));
  }
  return work;
}

CoverWork BackEnd::cover_work(const Run& run) {
  const Box scissor = run.scissor.moved(-place_.x, -place_.y) & Box{0, 0, kTileSize, kTileSize};
  return {.block = run.block,
          .scratch = &cover_scratch_,
          .coverable = run.command->plan->coverable,
          .tile_x = place_.x,
          .tile_y = place_.y,
          .scissor = scissor,
          .sample_reach = run.sample_reach,
          .scissor_cuts_stamps = (scissor.left | scissor.right) % stages::kStampWidth != 0 ||
                                 (scissor.top | scissor.bottom) % stages::kStampHeight != 0};
}

void BackEnd::cover(const Run& run, std::span<const u32> triangles) {
  const Plan& plan = *run.command->plan;
  const bool is_at_once = plan.shading == Shading::AtOnce;
  const bool tests_here = plan.early_test != nullptr && plan.shading != Shading::Stepped;
  if (is_at_once) shade_pending();
  CoverResult result;
  CoverWork work = cover_work(run);
  work.result = &result;
  // Late tests write depth that the early one can use, so those come in short turns.
  work.enough_stamps = is_at_once ? FragmentOutputs::kStamps : kStampsInTurn;
  while (!triangles.empty()) {
    if (pending_stamps_ >= kMostPendingStamps) shade_pending();
    Stamp* const first = &stamps_[pending_stamps_];
    work.stamps = first;
    while (!triangles.empty() && work.stamps < first + work.enough_stamps) {
      const Stopwatch stopwatch(run.command->draw.times, &DrawTimes::coverage);
      work.triangles = triangles.data();
      work.count = triangles.size();
      plan.cover->call(&work);
      triangles = triangles.subspan(result.triangles);
      if (result.stamps != 0 && tests_here) {
        TestWork tests = test_work(run);
        result.stamps = run_tests(*plan.early_test, tests, {work.stamps, result.stamps});
      }
      work.stamps += result.stamps;
    }
    if (work.stamps != first) pass_on(run, {first, work.stamps});
  }
}

void BackEnd::pass_on(const Run& run, std::span<Stamp> stamps) {
  const Plan& plan = *run.command->plan;
  const Draw& draw = run.command->draw;
  if (plan.shading == Shading::Stepped) return step(run, stamps);
  if (plan.is_counted) {
    if (!plan.counts_late) count(draw, &Counters::samples_passed, samples_in(stamps));
    if (plan.linked.shader(ir::Stage::Fragment) != nullptr)
      count(draw, &Counters::fragment_invocations, fragments_in(stamps, plan.shades_each_sample));
  }
  if (plan.shading == Shading::AtOnce) shade(run, stamps);
  if (plan.shading != Shading::Deferred) return;
  if (pending_.empty() || !pending_.back().run->goes_on_in(run)) pending_.push_back({&run, stamps.first(0)});
  std::span<Stamp>& joined = pending_.back().stamps;
  joined = {joined.data(), joined.size() + stamps.size()};
  pending_stamps_ += stamps.size();
}

void BackEnd::strike_out_hidden() {
  const auto is_opaque = [](const Pending& pending) { return pending.run->command->plan->is_opaque; };
  auto pending = std::find_if(pending_.rbegin(), pending_.rend(), is_opaque);
  if (pending == pending_.rend()) return;
  const u64 whole = Stamp::all_bits(pending->run->command->plan->samples);
  std::array<u64, stages::kTileStamps> hidden{};
  for (; pending != pending_.rend(); ++pending) {
    const u64 hides = is_opaque(*pending) ? whole : 0;
    bool has_lost_any = false;
    for (size_t i = pending->stamps.size(); i-- > 0;) {
      Stamp& stamp = pending->stamps[i];
      u64& here = hidden[stamp.offset / stages::kStampBytes];
      const u64 seen = stamp.coverage & ~here;
      here |= seen & hides;
      stamp.coverage = seen;
      has_lost_any |= seen == 0;
    }
    if (has_lost_any) pending->stamps = without_empty(pending->stamps);
  }
  if (std::ranges::all_of(hidden, [whole](u64 samples) { return samples == whole; }))
    for (u32 i = 0; i < kMaxColorTargets; ++i)
      if (attachment(i).surface) buffers_[i].abandon_contents();
}

void BackEnd::shade_pending() {
  strike_out_hidden();
  for (size_t i = 0; i < pending_.size(); ++i) {
    if (i + 1 < pending_.size()) prefetch_inputs(*pending_[i + 1].run, pending_[i + 1].stamps);
    shade(*pending_[i].run, pending_[i].stamps);
  }
  pending_.clear();
  pending_stamps_ = 0;
}

void BackEnd::shade(const Run& run, std::span<Stamp> stamps) {
  if (stamps.empty()) return;
  const Stopwatch stopwatch(run.command->draw.times, &DrawTimes::shading);
  const Plan& plan = *run.command->plan;
  load_launch(launch_, run.command->draw, ir::Stage::Fragment);
  launch_.debug = flush_->watches.area_of(*plan.fragment);
  if (plan.shades_each_sample) return shade_samples(run, stamps);
  for (size_t done = 0; done < stamps.size(); done += FragmentOutputs::kStamps)
    shade_chunk(run, stamps.subspan(done, std::min<size_t>(stamps.size() - done, FragmentOutputs::kStamps)));
}

void BackEnd::shade_samples(const Run& run, std::span<const Stamp> stamps) {
  std::array<Stamp, FragmentOutputs::kStamps + kSpareStamps> chunk;
  size_t size = 0;
  for (const Stamp& stamp : stamps) {
    for (u32 sample = 0; sample < run.command->plan->samples; ++sample) {
      chunk[size] = stamp.only(sample);
      size += chunk[size].coverage != 0;
      if (size == FragmentOutputs::kStamps) shade_chunk(run, {chunk.data(), std::exchange(size, 0)});
    }
  }
  if (size != 0) shade_chunk(run, {chunk.data(), size});
}

// The kernel may run on past the last stamp, so the places there are lent to empty ones meanwhile.
void BackEnd::run_fragment_kernel(const Run& run, std::span<Stamp> stamps) {
  const stages::FragmentWork work{stamps.data(), run.block, &outputs_, &centres_,   place_.x,
                                  place_.y,      run.layer, run.view,  run.viewport};
  launch_.work = &work;
  std::array<Stamp, kSpareStamps> displaced;
  Stamp* const end = stamps.data() + stamps.size();
  std::copy_n(end, kSpareStamps, displaced.begin());
  std::fill_n(end, kSpareStamps, Stamp{stamps[0].triangle, stamps[0].offset, 0});
  run.command->plan->fragment->run(launch_, stamps.size() * kStampLanes);
  std::copy_n(displaced.begin(), kSpareStamps, end);
}

void BackEnd::shade_chunk(const Run& run, std::span<Stamp> stamps) {
  static_assert(FragmentOutputs::kStamps == 32);
  const Plan& plan = *run.command->plan;
  run_fragment_kernel(run, stamps);
  u32 survivors = ~0U >> (FragmentOutputs::kStamps - stamps.size());
  if (plan.late_test != nullptr) {
    // A deferred draw has had its tests, and by now the tile's depth may have been cleared.
    TestWork tests = plan.shading == Shading::AtOnce
                         ? test_work(run)
                         : TestWork{.block = run.block, .centres = &centres_, .outputs = &outputs_};
    survivors = run_tests(*plan.late_test, tests, stamps);
  }
  if (plan.is_counted && plan.counts_late) count(run.command->draw, &Counters::samples_passed, samples_in(stamps));
  for (u32 i = 0; i < kMaxColorTargets; ++i) {
    if (plan.blends[i] == nullptr) continue;
    const BlendWork blend{buffers_[i].open(true),        stamps.data(), &outputs_.colors[i], &outputs_.second_color,
                          plan.state.blending.constants, survivors};
    plan.blends[i]->call(&blend);
  }
}

}  // namespace weft::graphics

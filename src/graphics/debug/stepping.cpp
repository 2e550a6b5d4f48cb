// The back end of an inspected draw. It runs the same routines as any other, so the picture is the same, but one step
// at a time: covering, early tests, shading, late tests, blending. Nothing is deferred or struck out, and a stamp that
// holds the watched pixel goes through alone, so that what it changes can be seen.
#include <cmath>

#include "graphics/debug/draw_trace.h"
#include "graphics/debug/fragment_checks.h"
#include "graphics/tiles/back_end.h"
#include "graphics/tiles/counting.h"

namespace weft::graphics {
namespace {

class Stepper {
 public:
  Stepper(const Flush& flush, const Run& run, const TilePlace& place, const TestWork& tests,
          std::span<TileBuffer> buffers, FragmentOutputs& outputs)
      : flush_(flush),
        run_(run),
        tests_(tests),
        buffers_(buffers),
        work_{{chunk_.data(), run.block, &outputs, tests.centres, place.x, place.y, run.layer, run.view, run.viewport}},
        checks_(flush.pass, plan_, trace_.marks, work_) {}

  void run(std::span<Stamp> stamps) {
    auto first = stamps.begin();
    for (auto stamp = first; stamp != stamps.end(); ++stamp) {
      const std::optional<u32> lane = watched_lane(*stamp);
      if (!lane) continue;
      draw({std::exchange(first, stamp + 1), stamp});
      draw_watched(*stamp, *lane);
    }
    draw({first, stamps.end()});
    trace_.add(ir::Stage::Fragment, checks_.take_reports());
    trace_.add(std::move(fragments_));
  }

 private:
  using Fate = Fragment::Fate;
  static constexpr u32 kLanes = stages::kStampLanes;
  static constexpr u32 kSpareStamps = stages::kMaxLanes / kLanes;

  void draw(std::span<Stamp> stamps) {
    if (stamps.empty() || trace_.rehearsed != nullptr) return;
    checks_.before_tests(stamps);
    if (plan_.early_test != nullptr) run_tests(*plan_.early_test, tests_, stamps);
    if (plan_.early_tests.writes_depth) checks_.after_depth_writes(stamps);
    note_failures(stamps, plan_.early_tests);
    if (!plan_.counts_late) count(draw_, &Counters::samples_passed, samples_in(stamps));
    if (plan_.linked.shader(ir::Stage::Fragment) != nullptr)
      count(draw_, &Counters::fragment_invocations, fragments_in(stamps, plan_.shades_each_sample));
    if (plan_.fragment == nullptr) return;

    u32 size = 0;
    for (const Stamp& stamp : stamps) {
      for (u32 sample = 0; sample < (plan_.shades_each_sample ? plan_.samples : 1); ++sample) {
        chunk_[size] = plan_.shades_each_sample ? stamp.only(sample) : stamp;
        size += chunk_[size].coverage != 0;
        if (size == FragmentOutputs::kStamps) shade(std::exchange(size, 0));
      }
    }
    if (size != 0) shade(size);
  }

  void shade(u32 size) {
    const std::span stamps(chunk_.data(), size);
    std::fill_n(&chunk_[size], kSpareStamps, Stamp{chunk_[0].triangle, chunk_[0].offset, 0});
    const stages::FragmentWork& work = work_;
    plan_.fragment->run(launch_of(draw_, ir::Stage::Fragment, flush_.watches.area_of(*plan_.fragment), &work),
                        size * kLanes);
    note_outputs(stamps);
    if (plan_.late_test != nullptr) run_tests(*plan_.late_test, tests_, stamps);
    if (plan_.tests.writes_depth && !plan_.early_tests.writes_depth) checks_.after_depth_writes(stamps);
    note_failures(stamps, plan_.tests);
    if (plan_.counts_late) count(draw_, &Counters::samples_passed, samples_in(stamps));
    checks_.before_blending(stamps);
    for (u32 i = 0; i < kMaxColorTargets; ++i) {
      if (plan_.blends[i] == nullptr) continue;
      const BlendWork blend{buffers_[i].open(true),         chunk_.data(),
                            &work_.outputs->colors[i],      &work_.outputs->second_color,
                            plan_.state.blending.constants, ~0U >> (FragmentOutputs::kStamps - size)};
      plan_.blends[i]->call(&blend);
    }
  }

  // The rest follows the watched pixel.

  std::optional<u32> watched_lane(const Stamp& stamp) const {
    for (u32 lane = 0; pixel_ && lane < kLanes; ++lane)
      if (stamp.touches(lane) && pixel_of(stamp, lane, work_.tile_x, work_.tile_y) == *pixel_) return lane;
    return std::nullopt;
  }

  void draw_watched(Stamp stamp, u32 lane) {
    const std::optional<Fate> fate = trace_.rehearsed != nullptr ? fate_in_front_end(stamp) : Fate::Passed;
    if (!fate) return;
    const size_t first = fragments_.size();
    for (u32 sample = 0; sample < plan_.samples; ++sample) {
      if (!stamp.covers(lane, sample)) continue;
      fragments_.push_back(fragment_of(stamp, sample));
      fragments_.back().serial = first;
      fragments_.back().fate = *fate;
    }
    watched_ = std::span(fragments_).subspan(first);
    lane_ = lane;
    draw({&stamp, 1});
    for (Fragment& fragment : std::exchange(watched_, {})) fragment.after = values_at(fragment.sample);
  }

  /// None for what the real draw has.
  std::optional<Fate> fate_in_front_end(const Stamp& stamp) const {
    const Draw& real = *trace_.rehearsed;
    const Cull cull = real.state->rasterization.cull;
    if (plan_.linked.corners_of(plan_.state.assembly.topology) == 3 &&
        (cull == Cull::Both || cull == (faces_back(stamp) ? Cull::Back : Cull::Front)))
      return Fate::Culled;
    if (!PixelHistory::holds(real.scissors[run_.viewport], *pixel_)) return Fate::Scissored;
    return std::nullopt;
  }

  bool faces_back(const Stamp& stamp) const { return stamp.triangle_in(run_.block).faces_back(); }

  Fragment fragment_of(const Stamp& stamp, u32 sample) const {
    const Triangle& triangle = stamp.triangle_in(run_.block);
    const stages::Pair<i32> offset = stages::sample_offset(sample, plan_.samples);
    const auto place = [](u32 pixel, i32 to_sample) {
      constexpr i32 kToCentre = stages::kSubpixels / 2;
      return static_cast<float>(static_cast<i32>(pixel) * stages::kSubpixels + kToCentre + to_sample);
    };
    const float x = place((*pixel_)[0], offset.x) - triangle.origin.x,
                y = place((*pixel_)[1], offset.y) - triangle.origin.y;
    Fragment fragment{.layer = run_.layer,
                      .sample = sample,
                      .faces_back = faces_back(stamp),
                      .stencil_reference = static_cast<u32>(tests_.faces[faces_back(stamp)].reference),
                      .before = values_at(sample)};
    fragment.depth =
        in_depth_range(std::fma(triangle.depth.along_x, x, std::fma(triangle.depth.along_y, y, triangle.depth.origin)));
    const stages::VertexLayout& layout = plan_.linked.layout;
    if (const auto word = layout.find({ir::BuiltIn::PrimitiveId})) {
      const size_t vertex = triangle.provoking & ~Triangle::kFacesBack;
      std::memcpy(&fragment.primitive.emplace(), run_.block + vertex + *word * sizeof(u32), sizeof(u32));
    }
    return fragment;
  }

  float in_depth_range(float depth) const { return std::clamp(depth, tests_.min_depth, tests_.max_depth); }

  Fragment::Values values_at(u32 sample) const {
    Fragment::Values values{};
    for (u32 i = 0; i < kAttachmentCount; ++i)
      if (attachment_of(flush_.pass, i).surface)
        values[i] = buffers_[i].texel((*pixel_)[0] - work_.tile_x, (*pixel_)[1] - work_.tile_y, sample);
    return values;
  }

  /// Which of the stamps has a sample of the watched pixel.
  std::optional<u32> stamp_with(std::span<const Stamp> stamps, const Fragment& fragment) const {
    for (u32 i = 0; i < stamps.size(); ++i)
      if (stamps[i].covers(lane_, fragment.sample)) return i;
    return std::nullopt;
  }

  void note_outputs(std::span<const Stamp> stamps) {
    const FragmentOutputs& outputs = *work_.outputs;
    const stages::FragmentTraits& traits = plan_.linked.traits;
    for (Fragment& fragment : watched_) {
      const std::optional<u32> stamp = stamp_with(stamps, fragment);
      if (!stamp) continue;
      const u32 at = *stamp * kLanes + lane_;
      const bool may_discard = traits.changes_coverage || plan_.state.multisampling.alpha_to_coverage;
      if (may_discard && (outputs.coverage.lanes[at] >> fragment.sample & 1) == 0) {
        fragment.fate = Fate::Discarded;
        continue;
      }
      if (traits.writes_depth) fragment.depth = in_depth_range(std::bit_cast<float>(outputs.depth.lanes[at]));
      if (traits.writes_stencil) fragment.stencil_reference = outputs.stencil_reference.lanes[at];
      for (u32 i = 0; i < kMaxColorTargets; ++i)
        if (const FragmentOutputs::Color& color = outputs.colors[i]; plan_.blends[i] != nullptr)
          fragment.shaded[i] = {color[0].lanes[at], color[1].lanes[at], color[2].lanes[at], color[3].lanes[at]};
    }
  }

  /// The routine says that a sample failed, and the values say which test it was.
  void note_failures(std::span<const Stamp> left, const TestModes& tests) {
    for (Fragment& fragment : watched_) {
      if (fragment.fate != Fate::Passed || stamp_with(left, fragment)) continue;
      const auto stored_depth = std::bit_cast<float>(fragment.before[kDepthNumber][0]);
      const u32 mask = tests_.faces[fragment.faces_back].compare_mask;
      const u32 own = fragment.stencil_reference & mask, stored = fragment.before[kStencilNumber][0] & mask;
      // A comparison's number has a bit for each of less, equal and greater.
      const u32 order = own < stored ? 1 : own == stored ? 2 : 4;
      if (tests.tests_bounds && !(stored_depth >= tests_.min_bound && stored_depth <= tests_.max_bound)) {
        fragment.fate = Fate::FailedBounds;
      } else {
        const bool passes_stencil = (static_cast<u32>(tests.stencil[fragment.faces_back].compare) & order) != 0;
        fragment.fate = passes_stencil ? Fate::FailedDepth : Fate::FailedStencil;
      }
    }
  }

  const Flush& flush_;
  const Run& run_;
  const Plan& plan_ = *run_.command->plan;
  const Draw& draw_ = run_.command->draw;
  DrawTrace& trace_ = *plan_.linked.probe->current();
  const std::optional<runtime::Pixel> pixel_ = plan_.linked.probe->inspection.pixel;
  TestWork tests_;
  const std::span<TileBuffer> buffers_;
  std::array<Stamp, FragmentOutputs::kStamps + kSpareStamps> chunk_;
  SteppedWork work_;
  FragmentChecks checks_;

  std::vector<Fragment> fragments_;
  std::span<Fragment> watched_;  // those of the stamp that is going through alone
  u32 lane_ = 0;
};

}  // namespace

void Plan::plan_steps() {
  if (early_test != nullptr) early_test = &test_routine({early_tests, Passed::AreMarked}, linked.engine);
  shading = Shading::Stepped;
}

void BackEnd::step(const Run& run, std::span<Stamp> stamps) {
  static_assert(kDepth == kDepthNumber && kStencil == kStencilNumber);
  Stepper(*flush_, run, place_, test_work(run), buffers_, outputs_).run(stamps);
}

}  // namespace weft::graphics

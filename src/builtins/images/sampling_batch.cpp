// Filters a batch, to the bits that sampling.cpp gives a vector.
//
// One sample is a chain of well over a hundred cycles, with branches that depend on the data, and it is too long for a
// CPU to overlap with the next. So each link is a short loop over the batch, and each branch a set of vectors:
//
//   choose levels, with a lane for each quad
//   for each of the two levels, and each probe:
//     for each vector that needs it       find the texels and their shares
//     for each that is clear of edges     load pairs of texels, and filter
//     for each other                      wrap, load single texels, and filter
//   blend the levels
#include "builtins/images/batch.h"
#include "builtins/images/sampling.h"
#include "builtins/images/sampling_filter.h"
#include "builtins/images/sampling_lod.h"
#include "lang/bit_sets.h"

namespace weft::builtins {
namespace {

using jit::Var;

/// A bit for each.
using Vectors = UInt;
constexpr u32 kMostVectors = abi::Batch::kMostLanes / Batch::kLanes;
static_assert(kMostVectors == 32 && Batch::kLanes == 8);

/// Where a choice is made for each quad, the vectors' first quads have a run of words, and their second quads the next.
Int quad_of_lane() { return jit::lane_index() >> 2; }
Int run_of_lane() { return quad_of_lane() * (kMostVectors * sizeof(u32)); }

Vectors vector_if(const Bool& condition, const Int& vector) { return convert<u32>(any(condition)) << vector; }

class BatchFilter {
 public:
  explicit BatchFilter(const Batch& batch)
      : batch_(batch),
        routine_(batch.routine),
        modes_(routine_.sampler),
        by_quad_(is_chosen_by_quad(routine_.kind)),
        blends_(routine_.has_levels && modes_.mipmap == abi::Filter::Linear),
        has_probes_(modes_.anisotropy > 1),
        all_(UInt(~0U) >> (kMostVectors - batch.vector_count())) {}

  void write() {
    if (routine_.has_levels || has_probes_ || modes_.minify != modes_.magnify)
      by_quad_ ? choose_for_quads() : choose_for_lanes();
    if (!blends_) {
      take_probes(all_, 0);
    } else {
      iterate(select(blended_ != 0, UInt(2), 1), Ints(), [&](const UInt& step, const Ints& none) {
        take_probes(select(step == 0, all_, blended_), convert<i32>(step));
        return none;
      });
      for_each_sample(blended_, [&](const Sample& sample) { finish(sample, true); });
    }
    if (blends_ || has_probes_) for_each_sample(all_ & ~blended_, [&](const Sample& sample) { finish(sample, false); });
  }

 private:
  /// From Batch::work_row().
  enum Row : u32 {
    kNumber,
    kLevelShare,
    kIsLinear,
    kProbeCount,
    kProbeSteps,
    kOffsets = kProbeSteps + 2,
    kShares = kOffsets + 4,
    kSecondLevel = kShares + 3,
    kColumns = kSecondLevel + 4,
    kRowCount = kColumns + Batch::kLanes,
  };
  static_assert(kRowCount <= abi::Batch::kWorkRows);

  /// One probe in one of the two levels.
  struct Round {
    Int step;
    Float probe;
  };

  /// One vector, in one loop. The parts that the loop does not use are dropped as dead.
  struct Sample {
    Sample(const Batch& batch, const Int& number, const Int& own = Batch::own_word())
        : vector(number),
          place(Batch::place_of(number)),
          args(batch.arguments(place, own)),
          lookup(batch.routine, args, true),
          filter(lookup, batch.routine.kind.results) {}

    Int vector, place;
    std::vector<ir::Value> args;
    Lookup lookup;
    Filter filter;
  };

  u32 row(u32 own) const { return batch_.work_row() + own; }

  template <class Visit>
  void for_each_sample(const Vectors& vectors, Visit visit) const {
    lang::for_each_bit(vectors, [&](const Int& vector) { visit(Sample(batch_, vector)); });
  }

  void record(const Sample& sample, const LevelChoice& choice) const {
    const auto put = [&](u32 own_row, const auto& value) {
      by_quad_ ? batch_.store(row(own_row), sample.vector * sizeof(u32), value,
                              run_of_lane() + (jit::lane_index() & 3) * sizeof(u32))
               : batch_.store(row(own_row), sample.place, value);
    };
    if (routine_.has_levels) put(kNumber, choice.number());
    if (blends_) put(kLevelShare, sample.filter.as_axis_share(choice.share()));
    if (modes_.minify != modes_.magnify) put(kIsLinear, convert<i32>(choice.is_linear));
    if (!has_probes_) return;
    put(kProbeCount, choice.probes->count);
    for (u32 axis = 0; axis < 2; ++axis) put(kProbeSteps + axis, choice.probes->step[axis]);
  }

  template <class V>
  V chosen(u32 own_row, const Sample& sample, bool is_first_lanes = false) const {
    const Int own = is_first_lanes ? Int(0) : by_quad_ ? run_of_lane() : Batch::own_word();
    return batch_.load<V>(row(own_row), by_quad_ ? sample.vector * sizeof(u32) : sample.place, own);
  }

  void choose_for_lanes() {
    batch_.for_each([&](const Int& vector) {
      const Sample sample(batch_, vector);
      const LevelChoice choice = choose_level(sample.lookup);
      record(sample, choice);
      mixed_ |= vector_if(choice.number() != first_lane(choice.number()), vector);
      if (blends_) blended_ |= vector_if(choice.share() > 0, vector);
    });
  }

  // The lanes hold the first quads of four vectors, and then their second quads.
  void choose_for_quads() {
    const Int quads = (jit::lane_index() & 3) * Batch::kVectorBytes + quad_of_lane() * (4 * sizeof(u32));
    const auto choose = [&](const Int& first) {
      const auto corner = [&](u32 i) { return Sample(batch_, first, quads + i * sizeof(u32)); };
      const LevelChoice choice = choose_level(corner(0).lookup, corner(1).lookup, corner(2).lookup);
      record(corner(0), choice);
      const auto in_either_quad = [&](const UInt& lanes) { return ((lanes | lanes >> 4) & 15) << first; };
      mixed_ |= in_either_quad(lang::lanes_where(choice.number() != shuffle(choice.number(), jit::lane_index() ^ 4)));
      if (blends_) blended_ |= in_either_quad(lang::lanes_where(choice.share() > 0));
    };
    batch_.for_each(choose, 4);
    blended_ &= all_;
  }

  Probes probes_of(const Sample& sample) const {
    return {chosen<Float>(kProbeCount, sample),
            tabulate(2, [&](u32 i) { return chosen<Float>(kProbeSteps + i, sample); })};
  }

  Filter::Level shared_level(const Sample& sample, const Round& round) const {
    return sample.filter.shared_level(routine_.has_levels ? chosen<Int>(kNumber, sample, true) + round.step : Int(0));
  }

  Filter::Footprint locate(const Sample& sample, const Filter::Level& level, const Round& round) const {
    const Floats centre = sample.lookup.place();
    const Filter::Axes axes = sample.filter.axes(has_probes_ ? probes_of(sample).place(centre, round.probe) : centre);
    return sample.filter.locate(level, axes,
                                modes_.minify == modes_.magnify ? Bool(true) : chosen<Int>(kIsLinear, sample) != 0);
  }

  void take_probes(const Vectors& vectors, const Int& step) {
    if (!has_probes_) return void(take_round(vectors, {step, 0}));
    Var<UInt> left = vectors;
    Var<Float> probe;
    lang::DoWhile([&] {
      left = take_round(left, {step, probe});
      probe += 1;
      return left != 0;
    });
  }

  /// Gives the vectors that have another probe.
  Vectors take_round(const Vectors& vectors, const Round& round) {
    Var<UInt> awkward = routine_.has_levels ? mixed_ & vectors : UInt(0), off_centre, unfinished;
    bool looks_for_centres = false, has_columns = false;
    for_each_sample(vectors, [&](const Sample& sample) {
      const Filter::Footprint footprint = locate(sample, shared_level(sample, round), round);
      const Ints offsets = sample.filter.row_offsets(footprint);
      for (u32 i = 0; i < offsets.size(); ++i) batch_.store(row(kOffsets + i), sample.place, offsets[i]);
      batch_.store_rows(row(kShares), sample.place, footprint.shares);
      awkward |= vector_if(sample.filter.reaches_edge(footprint), sample.vector);
      looks_for_centres = sample.filter.is_often_at_centres();
      has_columns = sample.filter.has_columns();
      if (looks_for_centres) off_centre |= vector_if(footprint.is_off_centre(), sample.vector);
      if (has_probes_) unfinished |= vector_if(probes_of(sample).count > round.probe + 1, sample.vector);
    });

    const auto filter_each = [&](const Vectors& which, auto way) {
      for_each_sample(which, [&](const Sample& sample) { keep(sample, round, way(sample)); });
    };
    const Vectors clear = vectors & ~awkward, between_texels = looks_for_centres ? clear & off_centre : clear;
    if (has_columns) for_each_sample(between_texels, [&](const Sample& sample) { store_columns(sample, round); });
    filter_each(between_texels, [&](const Sample& sample) { return inside(sample, round); });
    if (looks_for_centres)
      filter_each(clear & ~off_centre, [&](const Sample& sample) {
        return sample.filter.at_centre(shared_level(sample, round), offsets_of(sample)[0]);
      });
    filter_each(awkward, [&](const Sample& sample) {
      const Filter::Level level = routine_.has_levels ? sample.filter.level(chosen<Int>(kNumber, sample), round.step)
                                                      : sample.filter.shared_level(0);
      return sample.filter.anywhere(locate(sample, level, round));
    });
    return unfinished;
  }

  // A sample's columns are a vector. They come back from memory transposed, with a lane for each sample again.
  void store_columns(const Sample& sample, const Round& round) const {
    for (u32 lane = 0; lane < Batch::kLanes; ++lane) {
      const Int own = lane * sizeof(u32);
      const Float share = batch_.load<Float>(row(kShares + 1), sample.place, own);
      batch_.store(row(kColumns), sample.place * Batch::kLanes,
                   sample.filter.columns(shared_level(sample, round), offsets_of(sample, own), share),
                   Batch::own_word() + lane * Batch::kVectorBytes);
    }
  }
  Floats load_columns(const Sample& sample) const {
    return tabulate(Batch::kLanes, [&](u32 i) {
      return batch_.load<Float>(row(kColumns), sample.place * Batch::kLanes,
                                jit::lane_index() * Batch::kVectorBytes + i * sizeof(float));
    });
  }

  Ints offsets_of(const Sample& sample, const Int& own = Batch::own_word()) const {
    return tabulate(sample.filter.row_offset_count(),
                    [&](u32 i) { return batch_.load<Int>(row(kOffsets + i), sample.place, own); });
  }

  Floats inside(const Sample& sample, const Round& round) const {
    const Filter& filter = sample.filter;
    const auto shares = [&] { return batch_.load_rows(row(kShares), sample.lookup.call.axis_count(), sample.place); };
    if (!filter.has_columns()) {
      const Ints offsets = offsets_of(sample);
      return filter.inside(shared_level(sample, round), offsets, shares());
    }
    const Floats columns = load_columns(sample);
    return unless_nan(filter.across(columns, shares()[0]), [&] {
      return filter.inside_carefully(shared_level(sample, round), offsets_of(sample), shares());
    });
  }

  // The first level's values wait in the rows of the results, of which there are at least as many.
  void keep(const Sample& sample, const Round& round, const Floats& values) const {
    const Filter& filter = sample.filter;
    if (!blends_ && !has_probes_) return batch_.give(sample.place, filter.finish(values));
    const Int place = sample.place + round.step * ((row(kSecondLevel) - batch_.result_row()) * abi::Batch::kRowBytes);
    const auto mean = [&] {
      const Floats before = batch_.load_rows(batch_.result_row(), values.size(), place);
      return filter.blend(before, values, probes_of(sample).share(round.probe));
    };
    batch_.store_rows(batch_.result_row(), place,
                      branch(has_probes_ ? round.probe > 0 : Bool(false), mean, [&] { return values; }));
  }

  void finish(const Sample& sample, bool is_blended) const {
    const Filter& filter = sample.filter;
    const auto level = [&](u32 first_row) { return batch_.load_rows(first_row, filter.value_count(), sample.place); };
    Floats values = level(batch_.result_row());
    if (is_blended) values = filter.mix(values, level(row(kSecondLevel)), chosen<Float>(kLevelShare, sample));
    batch_.give(sample.place, filter.finish(values));
  }

  const Batch& batch_;
  const RoutineClass& routine_;
  const abi::Sampler& modes_;
  const bool by_quad_, blends_, has_probes_;
  const Vectors all_;
  Var<UInt> mixed_;    // the vectors whose lanes are in different levels
  Var<UInt> blended_;  // those that need a second level
};

}  // namespace

void filter_batch(const Batch& batch) { BatchFilter(batch).write(); }

}  // namespace weft::builtins

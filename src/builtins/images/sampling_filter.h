// Filters within levels.
//
// There are several ways, for what all lanes have in common, but each gives a lane the same bits, so no result depends
// on which lanes run together. Where no edge is in reach, only the loads differ: two neighbours come in one.
#pragma once

#include "builtins/images/lookup.h"
#include "builtins/images/sampling_axis.h"
#include "builtins/images/sampling_cube.h"
#include "builtins/images/taps.h"

namespace weft::builtins {

/// `values`, or if any lane of them is a NaN, which is rare, what `again` gives.
template <class Again>
Floats unless_nan(const Floats& values, Again again) {
  if (values.empty()) return values;
  const auto rarely = [&] {
    lang::builder().emit(ir::Op::Cold, ir::Type::Void);
    return again();
  };
  Bool has_nan = false;
  for (size_t i = 0; i < values.size(); i += 2)
    has_nan |= lang::emit<Bool>(ir::Op::Funord, values[i], values[std::min(i + 1, values.size() - 1)]);
  return branch(any(has_nan), rarely, [&] { return values; });
}

/// Its values are the reader's, or the outcome of the depth comparison.
class Filter {
 public:
  /// One level of the layer, or the cube, that is sampled. A texel is `origin` + its index past `base`.
  struct Level {
    std::vector<Side> sides;
    Ints strides;
    ULong base;  ///< The view's.
    Int origin;
    bool is_shared;  ///< By all lanes.
  };
  using Axes = std::vector<SampledAxis>;

  /// The texels around a sample in one level.
  struct Footprint {
    Level level;
    Axes axes;
    Ints first;  ///< Along each axis, and not yet wrapped.
    Floats shares;

    Int texel(u32 tap, u32 axis) const { return first[axis] + (tap >> axis & 1); }
    Bool is_off_centre() const;
  };

  /// `channels` has a bit for each that is wanted.
  Filter(const Lookup& lookup, u32 channels);

  /// The level that is `step` past `number`, or else the last.
  Level level(const Int& number, const Int& step = 0) const;
  /// Likewise, for numbers that all lanes share.
  Level shared_level(const Int& number) const;
  Axes axes(const Floats& place) const;
  Footprint locate(const Level& level, const Axes& axes, const Bool& is_linear) const {
    return locate(level, axes, is_linear, call_.offset);
  }
  /// Whether a pair of neighbours in the footprint may not lie together in memory, or its rows a pitch apart.
  Bool reaches_edge(const Footprint& footprint) const;
  /// For one that does not: the bytes from its level's base to the first texel of each row, or of the first row alone.
  Ints row_offsets(const Footprint& footprint) const;
  u32 row_offset_count() const { return wraps_rows_ ? 1U << (call_.axis_count() - 1) : 1; }

  Floats anywhere(const Footprint& footprint) const;
  /// These two are for a footprint that reaches no edge. The second is for shares of 0.
  Floats inside(const Level& level, const Ints& row_offsets, const Floats& shares) const;
  Floats at_centre(const Level& level, const Int& offset) const;
  /// Two texels of four halves widen to one vector as they are loaded. So inside() is quicker in two steps: columns()
  /// for each sample in turn, with a lane for each of those eight components, and then across().
  bool has_columns() const { return blends_down_first_ && reader_.word_count() == 2; }
  Float columns(const Level& level, const Ints& row_offsets, const Float& share) const;
  Floats across(std::span<const Float> columns, const Float& share) const;
  /// What stands for inside() or across() where an infinite tap may have made those give a NaN.
  Floats inside_carefully(const Level& level, const Ints& row_offsets, const Floats& shares) const;
  /// Whether that is worth looking for: an image with one level is often copied texel for texel.
  bool is_often_at_centres() const;
  Floats nearest(const Footprint& footprint) const { return one_tap(footprint, true); }

  /// The values of each texel that a linear filter would read, with x counting fastest.
  std::vector<Floats> taps(const Level& level, const Axes& axes) const;
  /// Those of the first such texel, moved by `offset`.
  Floats first_tap(const Level& level, const Axes& axes, ir::Args offset) const;

  /// Between two levels or probes. A share is less than 1, and 0 gives the bits of `first`.
  Floats blend(const Floats& first, const Floats& second, const Float& share) const {
    return mix(first, second, as_axis_share(share));
  }
  /// The same, in two steps.
  Float as_axis_share(const Float& share) const;
  Floats mix(const Floats& first, const Floats& second, const Float& axis_share) const;
  /// The four channels that the shader sees.
  Floats finish(const Floats& values) const;
  u32 value_count() const { return reader_.value_count(); }

 private:
  using Taps = std::vector<UInts>;  // each one's words

  bool is_often_under_pixels() const;
  SampledAxis::Modes modes_along(u32 axis) const;
  Footprint locate(const Level& level, const Axes& axes, const Bool& is_linear, ir::Args offset) const;
  std::pair<ULong, Int> row_of(const Level& level, const Ints& row_offsets, u32 row) const;
  Taps load_inside(const Level& level, const Ints& row_offsets) const;
  Taps load_wrapped(const Footprint& footprint) const;
  Taps load_across_faces(const Footprint& footprint) const;
  Bool is_border(const Footprint& footprint, u32 tap) const;
  Floats values_of(const UInts& words, const Bool& is_border) const;
  Floats one_tap(const Footprint& footprint, bool is_nearest) const;

  std::vector<Floats> with_corner_filled(const Footprint& footprint, std::vector<Floats> taps) const;
  Floats combine(const std::vector<Floats>& taps, const Floats& shares) const;
  Floats weighted(std::span<const Floats> taps, const Floats& shares) const;
  Floats combine_slice(std::span<const Floats> taps, const Floats& shares) const;
  Bool has_weight(u32 tap, const Floats& shares) const;

  const Lookup& lookup_;
  const ImageCall& call_;
  const abi::Sampler& modes_;
  TapReader reader_;
  bool compares_;
  bool may_be_infinite_;
  Shares shares_;
  bool blends_down_first_;  // as small floats do in two dimensions
  bool wraps_rows_;         // so that only the left and right edges count
  Int layer_origin_;        // of a cube's first face
  Int face_origin_;         // from there
};

}  // namespace weft::builtins

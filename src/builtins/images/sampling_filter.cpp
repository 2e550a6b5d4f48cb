#include "builtins/images/sampling_filter.h"

#include "builtins/math/float_format.h"

namespace weft::builtins {
namespace {

using abi::Compare;
using abi::Reduction;

Bool passes(Compare compare, const Float& reference, const Float& depth) {
  switch (compare) {
    case Compare::Never: return false;
    case Compare::Less: return reference < depth;
    case Compare::Equal: return reference == depth;
    case Compare::LessOrEqual: return reference <= depth;
    case Compare::Greater: return reference > depth;
    case Compare::NotEqual: return reference != depth;
    case Compare::GreaterOrEqual: return reference >= depth;
    default: return true;
  }
}

Float extreme(Reduction reduction, const Float& a, const Float& b) {
  return reduction == Reduction::Min ? smaller(a, b) : larger(a, b);
}

Int origin_of_layer(const ImageCall& call) {
  if (call.image.is_arrayed == 0) return 0;
  const u32 layers_each = call.is_cube() ? 6 : 1;
  const Float last = convert<float>(convert<i32>(call.view(call.view->layers) / layers_each)) - 1;
  const Int layer = small_integer(smaller(max(lang::wrap<Float>(call.coordinates.back()), 0), last));
  return layer * (call.view.number(call.view->layer_pitch) * layers_each);
}

Shares shares_for(const RoutineClass& routine, const TapReader& reader) {
  if (reader.is_packed()) return Shares::Packed;
  // Whole floats are data more often than pictures.
  const bool is_data = !routine.kind.compares() && routine.format().encoding == image::Encoding::Float32;
  return routine.kind.op == ir::Op::ImageSample && !is_data ? Shares::Rounded : Shares::Exact;
}

Float weight_of(u32 tap, const Floats& shares) {
  const auto along = [&](u32 axis) { return (tap >> axis & 1) != 0 ? shares[axis] : 1 - shares[axis]; };
  return shares.size() == 1 ? along(0) : along(0) * along(1);
}

Floats either(const Bool& condition, const Floats& yes, const Floats& no) {
  return tabulate(yes.size(), [&](u32 i) { return select(condition, yes[i], no[i]); });
}

Float lerp(const Float& first, const Float& second, const Float& share) { return fma(second - first, share, first); }

/// Never minus zero. A NaN may only mean that a tap is infinite.
Float last_lerp(const Float& left, const Float& right, const Float& share) { return lerp(left, right, share) + 0.0; }

Floats down_then_across(std::span<const Floats> taps, const Floats& shares) {
  return tabulate(taps[0].size(), [&](u32 i) {
    const Float left = lerp(taps[0][i], taps[2][i], shares[1]);
    return last_lerp(left, lerp(taps[1][i], taps[3][i], shares[1]), shares[0]);
  });
}

}  // namespace

Bool Filter::Footprint::is_off_centre() const {
  UInt bits = 0;
  for (const Float& share : shares) bits |= bit_cast<u32>(share);
  return bits != 0;
}

Filter::Filter(const Lookup& lookup, u32 channels)
    : lookup_(lookup),
      call_(lookup.call),
      modes_(lookup.modes()),
      reader_(lookup.routine, channels),
      compares_(!call_.compare.empty()),
      may_be_infinite_(reader_.has_infinities() && !compares_),
      shares_(shares_for(lookup.routine, reader_)),
      blends_down_first_(may_be_infinite_ && shares_ == Shares::Rounded && call_.axis_count() == 2 &&
                         modes_.reduction == Reduction::Average),
      // Most of a small level is edge.
      wraps_rows_(lookup.routine.has_levels && !modes_.is_seamless && modes_.wrap[1] != abi::Wrap::ClampToBorder &&
                  modes_.wrap[2] != abi::Wrap::ClampToBorder && !modes_along(1).has_no_edge()),
      layer_origin_(origin_of_layer(call_)),
      face_origin_(lookup.face ? lookup.face->number() * call_.view.number(call_.view->layer_pitch) : Int(0)) {}

Filter::Level Filter::level(const Int& number, const Int& step) const {
  const HostStruct<abi::ImageView>& view = call_.view;
  const Ints extent =
      call_.level_extent(known(step) == 0U ? number : min(number + step, view.number(view->levels) - 1));
  const auto side = [&](u32 axis) { return Side{extent[axis] - 1, convert<float>(extent[axis])}; };
  return {tabulate(extent.size(), side), call_.strides(extent), view(view->data),
          layer_origin_ + face_origin_ + view.element(view->level_offsets, number + step), false};
}

Filter::Level Filter::shared_level(const Int& number) const {
  const HostStruct<abi::ImageView>& view = call_.view;
  const HostStruct<abi::ViewLevel> shape(
      view.address_of(view->level_shapes) + convert<u64>(convert<u32>(number) * sizeof(abi::ViewLevel)),
      view->level_shapes[0]);
  const auto side = [&](u32 axis) { return Side{shape.number(shape->last[axis]), shape(shape->extent[axis])}; };
  const Int offset = known(number) == 0U ? Int(0) : shape.number(shape->offset);
  return {tabulate(call_.axis_count(), side),
          {1, shape.number(shape->row_pitch), shape.number(shape->slice_pitch)},
          view(view->data),
          layer_origin_ + face_origin_ + offset,
          true};
}

SampledAxis::Modes Filter::modes_along(u32 axis) const {
  const RoutineClass& routine = lookup_.routine;
  const bool has_offset = !call_.offset.empty() || !call_.offsets.empty();
  return {modes_.wrap[axis],
          modes_.is_unnormalized,
          has_offset,
          shares_,
          routine.kind.op == ir::Op::ImageGather || modes_.is_seamless,
          routine.view.margin,
          routine.view.is_long_row != 0};
}

Filter::Axes Filter::axes(const Floats& place) const {
  return tabulate(place.size(), [&](u32 axis) { return SampledAxis(modes_along(axis), place[axis]); });
}

Filter::Footprint Filter::locate(const Level& level, const Axes& axes, const Bool& is_linear, ir::Args offset) const {
  Footprint footprint{level, axes};
  for (u32 axis = 0; axis < axes.size(); ++axis) {
    const AxisPlace linear = axes[axis].linear(level.sides[axis]);
    const Int first = select(is_linear, linear.first, axes[axis].nearest(level.sides[axis]));
    footprint.first.push_back(offset.empty() ? first : first + lang::wrap<Int>(offset[axis]));
    footprint.shares.push_back(select(is_linear, linear.share, 0));
  }
  return footprint;
}

Bool Filter::reaches_edge(const Footprint& footprint) const {
  Bool reaches = false;
  for (u32 axis = 0; axis < (wraps_rows_ ? 1 : footprint.axes.size()); ++axis)
    if (!modes_along(axis).has_no_edge())
      reaches |= unsigned_greater_equal(footprint.first[axis], footprint.level.sides[axis].last);
  return reaches;
}

Ints Filter::row_offsets(const Footprint& footprint) const {
  const Level& level = footprint.level;
  const Ints first = tabulate(footprint.axes.size(), [&](u32 axis) {
    return footprint.axes[axis].first_of_pair(footprint.first[axis], level.sides[axis]);
  });
  if (!wraps_rows_) return {reader_.offset_of(level.origin + linear_index(first, level.strides))};
  return tabulate(row_offset_count(), [&](u32 row) {
    Int index = level.origin + first[0];
    for (u32 axis = 1; axis < footprint.axes.size(); ++axis)
      index += footprint.axes[axis].wrapped(footprint.first[axis], row >> (axis - 1) & 1, level.sides[axis]) *
               level.strides[axis];
    return reader_.offset_of(index);
  });
}

/// A base, and the offset from it.
std::pair<ULong, Int> Filter::row_of(const Level& level, const Ints& row_offsets, u32 row) const {
  if (wraps_rows_) return {level.base, row_offsets[row]};
  Int step = 0;
  for (u32 axis = 1; axis < level.sides.size(); ++axis)
    if ((row >> (axis - 1) & 1) != 0) step += level.strides[axis];
  // Where the lanes share a pitch, every row is reached by the same offsets.
  if (level.is_shared) return {reader_.moved(level.base, step), row_offsets[0]};
  return {level.base, row_offsets[0] + reader_.offset_of(step)};
}

Filter::Taps Filter::load_inside(const Level& level, const Ints& row_offsets) const {
  Taps taps;
  for (u32 row = 0; row < 1U << (level.sides.size() - 1); ++row) {
    const auto [base, offset] = row_of(level, row_offsets, row);
    const UInts words = reader_.load_pair(base, offset);
    taps.emplace_back(words.begin(), words.begin() + reader_.word_count());
    taps.emplace_back(words.begin() + reader_.word_count(), words.end());
  }
  return taps;
}

Filter::Taps Filter::load_wrapped(const Footprint& footprint) const {
  const Level& level = footprint.level;
  return tabulate(1U << footprint.axes.size(), [&](u32 tap) {
    const Ints at = tabulate(footprint.axes.size(), [&](u32 axis) {
      return footprint.axes[axis].wrapped(footprint.first[axis], tap >> axis & 1, level.sides[axis]);
    });
    return reader_.load(level.base, reader_.offset_of(level.origin + linear_index(at, level.strides)));
  });
}

Filter::Taps Filter::load_across_faces(const Footprint& footprint) const {
  const Level& level = footprint.level;
  const Int& last = level.sides[0].last;
  const auto rims = tabulate(2, [&](u32 axis) {
    return lookup_.face->rim(axis, footprint.first[axis] >= 0, last, level.strides[1],
                             call_.view.number(call_.view->layer_pitch));
  });
  return tabulate(4, [&](u32 tap) {
    const Ints at = tabulate(2, [&](u32 axis) { return clamp(footprint.texel(tap, axis), 0, last); });
    Int index = face_origin_ + linear_index(at, level.strides);
    for (u32 axis = 0; axis < 2; ++axis)
      index = select(footprint.texel(tap, axis) == at[axis], index, rims[axis].start + at[1 - axis] * rims[axis].step);
    return reader_.load(level.base, reader_.offset_of(level.origin - face_origin_ + index));
  });
}

Bool Filter::is_border(const Footprint& footprint, u32 tap) const {
  Bool is_outside = false;
  for (u32 axis = 0; axis < footprint.axes.size(); ++axis)
    is_outside |= footprint.axes[axis].is_border(footprint.texel(tap, axis), footprint.level.sides[axis]);
  return is_outside;
}

Floats Filter::values_of(const UInts& words, const Bool& is_border) const {
  Floats values = either(is_border, reader_.border(modes_.border, lookup_.sampler), reader_.decode(words));
  if (!compares_) return values;
  const Float asked = lang::wrap<Float>(call_.compare[0]);
  const Float reference = lookup_.routine.format().encoding == image::Encoding::Unorm ? saturate(asked) : asked;
  return tabulate(values.size(), [&](u32 i) {
    return select(passes(modes_.compare, reference, reader_.scaled(i, values)), Float(1), 0);
  });
}

Floats Filter::one_tap(const Footprint& footprint, bool is_nearest) const {
  const Level& level = footprint.level;
  const Ints at = tabulate(footprint.axes.size(), [&](u32 axis) {
    const Int& first = footprint.first[axis];
    return is_nearest ? footprint.axes[axis].wrapped_nearest(first, level.sides[axis])
                      : footprint.axes[axis].wrapped(first, 0, level.sides[axis]);
  });
  const Int index = level.origin + linear_index(at, level.strides);
  return values_of(is_often_under_pixels() ? reader_.load_nearby(level.base, index, level.strides[1])
                                           : reader_.load(level.base, reader_.offset_of(index)),
                   is_border(footprint, 0));
}

// A cube has no texel past a corner. The mean of the three that meet there stands for it.
std::vector<Floats> Filter::with_corner_filled(const Footprint& footprint, std::vector<Floats> taps) const {
  const auto is_corner = tabulate(4, [&](u32 tap) {
    const Int& last = footprint.level.sides[0].last;
    return unsigned_greater(footprint.texel(tap, 0), last) && unsigned_greater(footprint.texel(tap, 1), last);
  });
  const auto others = tabulate(3, [&](u32 tap) { return either(is_corner[tap], taps[3], taps[tap]); });
  const Floats mean = blend(blend(others[0], others[1], 0.5), others[2], 1.0 / 3);
  return tabulate(4, [&](u32 tap) { return either(is_corner[tap], mean, taps[tap]); });
}

/// Within its slice. A rounded share is less than 1.
Bool Filter::has_weight(u32 tap, const Floats& shares) const {
  return tap % 4 == 0 && shares_ != Shares::Exact ? Bool(true) : weight_of(tap % 4, shares) != 0;
}

Floats Filter::combine_slice(std::span<const Floats> taps, const Floats& shares) const {
  // Two steps between differences need no weights, and keep a value that all the taps have.
  if (modes_.reduction == Reduction::Average && !may_be_infinite_) {
    const auto row = [&](u32 y) { return mix(taps[2 * y], taps[2 * y + 1], shares[0]); };
    const Floats upper = row(0);
    return taps.size() == 2 ? upper : mix(upper, row(1), shares[1]);
  }
  if (!blends_down_first_) return weighted(taps, shares);
  const Floats sums = weighted(taps, shares), quick = down_then_across(taps, shares);
  return tabulate(quick.size(), [&](u32 i) { return select(is_nan(quick[i]), sums[i], quick[i]); });
}

Floats Filter::weighted(std::span<const Floats> taps, const Floats& shares) const {
  return tabulate(value_count(), [&](u32 i) {
    const bool is_sum = modes_.reduction == Reduction::Average;
    Float total = is_sum ? 0 : modes_.reduction == Reduction::Min ? kInfinity : -kInfinity;
    for (u32 tap = 0; tap < taps.size(); ++tap)
      total = is_sum ? fma(weight_of(tap, shares), taps[tap][i], total)
                     : select(has_weight(tap, shares), extreme(modes_.reduction, total, taps[tap][i]), total);
    return total;
  });
}

Floats Filter::combine(const std::vector<Floats>& taps, const Floats& shares) const {
  if (shares.size() < 3) return combine_slice(taps, shares);
  const Floats front = combine_slice(std::span(taps).first(4), shares);
  return mix(front, combine_slice(std::span(taps).last(4), shares), shares[2]);
}

Floats Filter::inside(const Level& level, const Ints& row_offsets, const Floats& shares) const {
  if (!blends_down_first_) return inside_carefully(level, row_offsets, shares);
  const Taps taps = load_inside(level, row_offsets);
  const auto values = tabulate(taps.size(), [&](u32 tap) { return reader_.decode(taps[tap]); });
  return unless_nan(down_then_across(values, shares), [&] { return inside_carefully(level, row_offsets, shares); });
}

Float Filter::columns(const Level& level, const Ints& row_offsets, const Float& share) const {
  const Floats rows = tabulate(2, [&](u32 row) {
    const auto [base, offset] = row_of(level, row_offsets, row);
    return TapReader::load_half_each(base, offset);
  });
  return lerp(rows[0], rows[1], share);
}

Floats Filter::across(std::span<const Float> columns, const Float& share) const {
  const Floats left = reader_.wanted_of(columns.first(4)), right = reader_.wanted_of(columns.last(4));
  return tabulate(left.size(), [&](u32 i) { return last_lerp(left[i], right[i], share); });
}

// In these two, a tap of no weight is taken as zeros, so that it cannot bring an infinity or a NaN.
Floats Filter::inside_carefully(const Level& level, const Ints& row_offsets, const Floats& shares) const {
  const Taps taps = load_inside(level, row_offsets);
  const auto values = [&](u32 tap) {
    return values_of(TapReader::or_zeros(may_be_infinite_ ? has_weight(tap, shares) : Bool(true), taps[tap]), false);
  };
  return combine(tabulate(taps.size(), values), shares);
}

Floats Filter::anywhere(const Footprint& footprint) const {
  if (known(reaches_edge(footprint)) == 0U) return inside(footprint.level, row_offsets(footprint), footprint.shares);
  const Taps taps = modes_.is_seamless ? load_across_faces(footprint) : load_wrapped(footprint);
  std::vector<Floats> values =
      tabulate(taps.size(), [&](u32 tap) { return values_of(taps[tap], is_border(footprint, tap)); });
  if (modes_.is_seamless) values = with_corner_filled(footprint, values);
  for (u32 tap = 0; may_be_infinite_ && tap < values.size(); ++tap)
    values[tap] = either(has_weight(tap, footprint.shares), values[tap], Floats(value_count(), Float(0)));
  return combine(values, footprint.shares);
}

bool Filter::is_often_under_pixels() const {
  return call_.image.dim == ir::Dim::D2 && !lookup_.routine.has_levels && lookup_.routine.kind.shares_loads() &&
         reader_.word_count() == 1;
}

bool Filter::is_often_at_centres() const {
  return shares_ != Shares::Exact && call_.image.dim == ir::Dim::D2 && !lookup_.routine.has_levels;
}

Floats Filter::at_centre(const Level& level, const Int& offset) const {
  const Floats values = values_of(
      is_often_under_pixels()
          ? reader_.load_nearby(level.base, bit_cast<i32>(bit_cast<u32>(offset) / lookup_.routine.format().bytes),
                                level.strides[1])
          : reader_.load(level.base, offset),
      false);
  // The sum of four taps is never minus zero.
  const bool is_sum = may_be_infinite_ && modes_.reduction == Reduction::Average;
  return tabulate(values.size(), [&](u32 i) { return is_sum ? values[i] + 0.0 : values[i]; });
}

std::vector<Floats> Filter::taps(const Level& level, const Axes& axes) const {
  const Footprint footprint = locate(level, axes, true);
  const auto flat = [](const Taps& taps) {
    UInts words;
    for (const UInts& tap : taps) words.insert(words.end(), tap.begin(), tap.end());
    return words;
  };
  const UInts words = branch(
      none(reaches_edge(footprint)), [&] { return flat(load_inside(level, row_offsets(footprint))); },
      [&] { return flat(modes_.is_seamless ? load_across_faces(footprint) : load_wrapped(footprint)); });
  return tabulate(4, [&](u32 tap) {
    const auto own = words.begin() + tap * reader_.word_count();
    return values_of({own, own + reader_.word_count()}, is_border(footprint, tap));
  });
}

Floats Filter::first_tap(const Level& level, const Axes& axes, ir::Args offset) const {
  return one_tap(locate(level, axes, true, offset), false);
}

Floats Filter::mix(const Floats& first, const Floats& second, const Float& share) const {
  return tabulate(first.size(), [&](u32 i) -> Float {
    if (shares_ == Shares::Packed)
      return bit_cast<float>(
          lang::emit<UInt>(ir::Op::Mix2x16, bit_cast<u32>(first[i]), bit_cast<u32>(second[i]), bit_cast<u32>(share)));
    if (modes_.reduction != Reduction::Average)
      return select(share > 0, extreme(modes_.reduction, first[i], second[i]), first[i]);
    // The difference of two infinities is a NaN.
    if (!may_be_infinite_) return lerp(first[i], second[i], share);
    return select(share > 0, fma(second[i], share, first[i] * (1 - share)), first[i]);
  });
}

Float Filter::as_axis_share(const Float& share) const {
  if (shares_ != Shares::Packed) return share;
  return bit_cast<float>((bit_cast<u32>(fma(share, 0x7fff, 0x1p23)) & 0x7fff) * 0x00010001);
}

Floats Filter::finish(const Floats& values) const {
  return compares_ ? reader_.swizzle(values) : reader_.channels(values);
}

}  // namespace weft::builtins

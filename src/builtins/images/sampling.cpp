// Samples one vector. A sample is a blend of two levels, and the second is read only if a lane needs it. In each, it is
// the mean of its probes. Mostly all lanes are in the same level, whose sizes and address are then scalars.
#include "builtins/images/sampling.h"

#include "builtins/images/sampling_filter.h"
#include "builtins/images/sampling_lod.h"

namespace weft::builtins {
namespace {

using Levels = std::vector<Filter::Level>;

/// Gives `number`, which all lanes share, by counting up to it. The CPU predicts where the loop ends, and so can start
/// on the level's texels while it is still working out the logarithm that chose the level.
Int predicted(const Int& number) {
  return iterate(convert<u32>(number) + 1, Ints{0},
                 [](const UInt& i, const Ints&) { return Ints{convert<i32>(i)}; })[0];
}

/// Each level's values in turn. One branch serves both levels, so that the CPU can overlap them.
Floats filtered(const Filter& filter, const Levels& levels, const Floats& place, const Bool& is_linear) {
  const Filter::Axes axes = filter.axes(place);
  const auto footprints = tabulate(levels.size(), [&](u32 i) { return filter.locate(levels[i], axes, is_linear); });
  const auto each = [&](auto way) {
    Floats values;
    for (const Filter::Footprint& footprint : footprints) std::ranges::copy(way(footprint), std::back_inserter(values));
    return values;
  };
  if (known(is_linear) == 0U) return each([&](const auto& footprint) { return filter.nearest(footprint); });

  const auto inside = [&](const Filter::Footprint& footprint) {
    const Ints offsets = filter.row_offsets(footprint);
    return branch(
        filter.is_often_at_centres() ? Bool(any(footprint.is_off_centre())) : Bool(true),
        [&] { return filter.inside(footprint.level, offsets, footprint.shares); },
        [&] { return filter.at_centre(footprint.level, offsets[0]); });
  };
  Bool reaches_edge = false;
  for (const Filter::Footprint& footprint : footprints) reaches_edge |= filter.reaches_edge(footprint);
  return branch(
      none(reaches_edge), [&] { return each(inside); },
      [&] { return each([&](const auto& footprint) { return filter.anywhere(footprint); }); });
}

Floats level_of(const Filter& filter, const Floats& values, u32 level) {
  return {values.begin() + level * filter.value_count(), values.begin() + (level + 1) * filter.value_count()};
}

Floats means_of_probes(const Filter& filter, const Levels& levels, const LevelChoice& choice, const Floats& place) {
  const Probes& probes = *choice.probes;
  const UInt most = convert<u32>(Int(first_lane(reduce_max(small_integer(probes.count)))));
  return iterate(most, Floats(levels.size() * filter.value_count(), Float(0)), [&](const UInt& i, const Floats& means) {
    const Float number = convert<float>(convert<i32>(i));
    const Floats probe = filtered(filter, levels, probes.place(place, number), choice.is_linear);
    return branch(
        i == 0, [&] { return Floats(probe); }, [&] { return filter.blend(means, probe, probes.share(number)); });
  });
}

Floats across_levels(const Lookup& lookup, const Filter& filter, const LevelChoice& choice) {
  const Floats place = lookup.place();
  const auto sample = [&](u32 count, auto level) {
    const Levels levels = tabulate(count, level);
    const Floats values = choice.probes ? means_of_probes(filter, levels, choice, place)
                                        : filtered(filter, levels, place, choice.is_linear);
    return count == 1 ? values : filter.blend(level_of(filter, values, 0), level_of(filter, values, 1), choice.share());
  };
  if (!lookup.routine.has_levels) return sample(1, [&](u32) { return filter.shared_level(0); });

  const auto in_any_level = [&] {
    const bool blends = lookup.modes().mipmap == abi::Filter::Linear;
    const Int number = choice.number(), common = first_lane(number);
    const auto shared = [&] {
      const Int first = predicted(common);
      const auto level = [&](u32 i) { return filter.shared_level(first + i); };
      return branch(
          blends ? Bool(any(choice.share() > 0 && lookup.is_active)) : Bool(false), [&] { return sample(2, level); },
          [&] { return sample(1, level); });
    };
    return branch(none(number != common && lookup.is_active), shared,
                  [&] { return sample(blends ? 2 : 1, [&](u32 i) { return filter.level(number, i); }); });
  };
  if (choice.probes) return in_any_level();
  const auto magnified = [&] {
    return filtered(filter, {filter.shared_level(0)}, place, lookup.modes().magnify == abi::Filter::Linear);
  };
  return branch(none(!choice.is_magnified && lookup.is_active), magnified, in_any_level);
}

}  // namespace

Floats sample_image(const Lookup& lookup) {
  const LevelChoice choice = choose_level(lookup);
  const Filter filter(lookup, lookup.routine.kind.results);
  return filter.finish(across_levels(lookup, filter, choice));
}

Floats gather_image(const Lookup& lookup) {
  const ImageCall& call = lookup.call;
  const u32 channel = call.image.component % 4;
  const Filter filter(lookup, 1 << channel);
  const Filter::Level level = filter.shared_level(0);
  const Filter::Axes axes = filter.axes(lookup.place());
  if (!call.offsets.empty())
    return tabulate(4, [&](u32 i) {
      return filter.finish(filter.first_tap(level, axes, call.offsets.subspan(2 * i, 2)))[channel];
    });
  // Anticlockwise from the lower left.
  constexpr u32 kOrder[] = {2, 3, 1, 0};
  const std::vector<Floats> taps = filter.taps(level, axes);
  return tabulate(4, [&](u32 i) { return filter.finish(taps[kOrder[i]])[channel]; });
}

Floats query_lod(const Lookup& lookup) {
  const LevelChoice choice = choose_level(lookup);
  return {choice.level, choice.lod};
}

}  // namespace weft::builtins

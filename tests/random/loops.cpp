// Loops that are sure to end: each has a counter that rises towards a bound.
#include <algorithm>

#include "generator.h"

namespace weft::test {

/// Returns the counter's first value, with the bound that holds for it in the body.
Generator::Known Generator::plan_counter(Construct& loop, u32 trips) {
  Known first = bounded(b.word(0), true, 0), bound = number(1 + random_.below(trips));
  loop.step = b.word(1);
  const u32 way = random_.below(3);
  if (way == 0) bound = index_below(pick_index(loop.wants_uniform), trips + 1);
  if (way == 1) {  // each invocation starts at its own index
    first = pick_index(loop.wants_uniform);
    const u32 step = random_.pick(std::array{3U, 8U, 16U, invocations(), invocations() * group_count()});
    loop.step = number(step).value;
    bound = number(step * trips - random_.below(step));
  }
  loop.bound = random_.one_in(3) && recipe_.hides_uniformity ? plus(bound.value, varying_zero()) : bound.value;
  loop.stops = random_.one_in(3) && first.most >> 30 == 0 ? Op::Ige : Op::Uge;
  loop.tests_last = random_.one_in(4);
  const u64 most = std::max<u64>(bound.most, 1) - 1;
  return bounded(first.value, first.is_uniform, loop.tests_last ? std::max(first.most, most) : most);
}

void Generator::exit_past_bound(const Construct& loop, Value counter, const Values& values) {
  const Value stops = b.alu(loop.stops, {counter, loop.bound});
  const Construct target = scope_.open[loop.leaves];
  if (target.value == loop.value) return b.exit_if(stops, loop.value, values);
  b.begin_if(stops);
  may_have_returned_ = true;
  exit_from(target);
  b.end();
}

void Generator::repeat(const Construct& loop) {
  const ir::ValueRange params = b.function().params(loop.value);
  const std::vector<Slot>& slots = loop.slots;
  Values values = pick_for(loop);
  const bool rotates = random_.one_in(slots.size() > 4 ? 2 : 6);
  for (u32 i = 0; i < slots.size(); ++i) {
    if (slots[i].step) {
      values[i] = plus(params[1 + i], slots[i].step);
    } else if (rotates && !random_.one_in(6)) {  // takes the next param that is like it, which makes cycles of moves
      u32 other = (i + 1) % slots.size();
      while (slots[other] != slots[i]) other = (other + 1) % slots.size();
      values[i] = params[1 + other];
    }
  }
  // Here a param and its next value both have to cross a barrier.
  if (random_.one_in(4) && is_uniform_here()) {
    barrier();
    observe(params[random_.below(params.size())]);
  }
  const Value next = plus(params[0], loop.step);
  if (loop.tests_last) exit_past_bound(loop, next, values);
  values.insert(values.begin(), next);
  b.repeat(loop.value, values);
}

void Generator::add_loop(const Statement& statement) {
  constexpr u32 kMostTripsInAll = 30;
  const u32 wanted_trips = random_.one_in(6) ? 2 + random_.below(18) : 3;
  const u32 trips = std::clamp(kMostTripsInAll / trips_here_, 2U, wanted_trips);
  Construct loop = random_construct();
  std::vector<Known> params{plan_counter(loop, trips)};
  for (const Slot& slot : loop.slots) params.push_back({pick(slot.type, slot.is_uniform).value, slot.is_uniform});
  if (random_.one_in(2)) {
    const Known start = pick_index(), step = pick_index(true);
    loop.slots.push_back({Type::I32, false, step.value});
    params.push_back(bounded(start.value, false, start.most + step.most * (trips + 1)));
  }

  Values values;
  for (const Known& param : params) values.push_back(param.value);
  loop.value = b.begin_loop(values, random_.pick(std::array<ir::Flags, 4>{ir::kDontUnroll, ir::kUnroll}));
  scope_.open.push_back(loop);
  const Construct& outer = jump_target();
  const bool leaves_outer = random_.one_in(5) && !outer.is_guard && !outer.only_repeats;
  loop.leaves = scope_.open.back().leaves = &(leaves_outer ? outer : scope_.open.back()) - scope_.open.data();
  if (random_.one_in(5)) add_to_log(b.word(1));
  const size_t known_outside = scope_.known.size();
  for (u32 i = params.size(); i-- > 0;) {
    params[i].value = values[i] = b.function().params(loop.value)[i];
    params[i].tag = random_.bits();
    scope_.known.push_back(params[i]);
  }
  if (!loop.tests_last) exit_past_bound(loop, values[0], {values.begin() + 1, values.end()});

  const u32 trips_outside = std::exchange(trips_here_, trips_here_ * trips);
  add_region(statement.bodies[0], [&] {
    for (const Known& param : params)
      if (random_.one_in(4)) observe(param.value);
    end_region();
  });
  trips_here_ = trips_outside;
  scope_.known.resize(known_outside);
  close_construct();
}

// Each invocation goes along a row of its own, for a number of trips that the compiler cannot see.
void Generator::add_walk() {
  const Memory &input = memory_for(Use::Input, Type::Void, random_.below(6)), &own = pick_own_memory();
  const bool reaches_own = random_.one_in(3);
  const u32 pitch = reaches_own ? own.slots : 4 + random_.below(10), end = pitch - random_.below(2);
  const Known row = index_below(pick_index(), input.length / pitch);
  const u32 skew = random_.one_in(4) ? random_.below(7) : 0;  // the counter starts this far below zero
  const Value start = b.alu(Op::Imul, {row.value, number(pitch).value}), bound = opaque(end - skew);

  const Value loop = b.begin_loop({number(random_.below(2) - skew).value}), counter = b.function().params(loop)[0];
  b.exit_if(b.alu(skew != 0 || random_.one_in(2) ? Op::Ige : Op::Uge, {counter, bound}), loop);
  add_region({}, [&] {
    const size_t known_outside = scope_.known.size();
    const Known column = bounded(affine(counter, 1, skew), true, pitch - 1);
    const u32 unused = recipe_.setting.guards_start ? 0 : input.length - (row.most + 1) * pitch;
    access_records(
        input,
        bounded(affine(plus(start, column.value), 1, unused), row.is_uniform, unused + row.most * pitch + column.most),
        1, Mix::Loads);
    if (reaches_own) access_records(own, own_index(own, column), 1, random_.one_in(4) ? Mix::Both : Mix::Stores);
    observe(scope_.known[known_outside].value);
    b.repeat(loop, {affine(counter, 1, 1)});
  });
  b.end();
}

}  // namespace weft::test

// Unrolls from the outside in, so that an inner loop is counted with the constants of each outer trip.
#include <algorithm>

#include "opt/loops/trip_counter.h"
#include "opt/simplifier.h"

namespace weft::opt {
namespace {

using namespace ir;

/// Once a function has grown by this many instructions, its other loops stay.
constexpr u32 kMaxUnrollGrowth = 100'000;
constexpr u32 kLeastGrowthForGpus = 24;

class Unroller : public Simplifier, TripCounter::Surroundings {
 public:
  Unroller(const Function& source, RuleBuilder& builder, TripCounter& counter, u32 most_growth)
      : Simplifier(source, builder), counter_(counter), room_(most_growth) {}

 private:
  u32 trips_to_peel(Value loop) override {
    // An inner loop's growth was part of the forecast for the outer.
    const bool is_forecast = loop < forecast_end_;
    const u32 trips = b.function().size() < in.size() + kMaxUnrollGrowth
                          ? counter_.trips_to_unroll(loop, is_forecast ? kMaxUnrollGrowth : room_, this)
                          : 0;
    if (trips != 0 && !is_forecast) {
      room_ -= std::min(room_, counter_.growth());
      forecast_end_ = end_of(in, loop);
    }
    return trips != 0 ? trips : Simplifier::trips_to_peel(loop);
  }

  TripCounter::Known known(Value value) override { return b.function().constant(map(value)); }

  TripCounter& counter_;
  u32 room_;
  Value forecast_end_{0};
};

}  // namespace

bool unroll_loops(const Module& module, Function& function, const Rules& rules) {
  std::vector<Value> loops;
  for (u32 i = 0; i < function.region_count(); ++i) {
    const RegionInfo& region = function[Region(i)];
    if (region.last && function[region.owner].op == Op::Loop) loops.push_back(region.owner);
  }
  if (loops.empty()) return false;

  TripCounter counter(module, function);
  const u32 room = rules && rules->is_for_gpu ? std::max(function.size() / 2, kLeastGrowthForGpus) : ~0U;
  for (const Value loop : loops) {
    if (counter.trips_to_unroll(loop, room) == 0) continue;
    rebuild<Unroller>(function, rules, counter, room);
    return true;
  }
  return false;
}

}  // namespace weft::opt

// Unrolls from the outside in, so that an inner loop is counted with the constants of each outer trip.
#include "opt/simplifier.h"
#include "opt/trip_counter.h"

namespace weft::opt {
namespace {

using namespace ir;

/// Once a function has grown by this many instructions, its other loops stay.
constexpr u32 kMaxUnrollGrowth = 100'000;

class Unroller : public Simplifier, TripCounter::Surroundings {
 public:
  Unroller(const Function& source, RuleBuilder& builder, TripCounter& counter)
      : Simplifier(source, builder), counter_(counter) {}

 private:
  u32 trips_to_peel(Value loop) override {
    const u32 trips = b.function().size() < in.size() + kMaxUnrollGrowth ? counter_.trips_to_unroll(loop, this) : 0;
    return trips != 0 ? trips : Simplifier::trips_to_peel(loop);
  }

  TripCounter::Known known(Value value) override { return b.function().constant(map(value)); }

  TripCounter& counter_;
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
  for (const Value loop : loops) {
    if (counter.trips_to_unroll(loop) == 0) continue;
    rebuild<Unroller>(function, rules, counter);
    return true;
  }
  return false;
}

}  // namespace weft::opt

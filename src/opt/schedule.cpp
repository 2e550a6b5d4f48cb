// Global code motion, after Click. A value may stand anywhere between the region of its deepest operand and the
// region that holds all its uses. It takes the deepest of those that lie in the fewest loops.
#include "opt/paths.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

class Placement {
 public:
  Placement(const Module& module, const Function& function)
      : function_(function), floors_(function.size()), homes_(function.size()) {
    std::vector<Value> order;
    order.reserve(function.size());
    for_each_instruction(function, [&](Value value) {
      order.push_back(value);
      const Inst& inst = function[value];
      if (inst.results.empty() && can_speculate(module, function, inst)) floors_[value] = deepest_operand(inst);
    });
    for (size_t i = order.size(); i-- > 0;) place(order[i]);
    for (const Value value : order)
      if (homes_[value] && !stays(value)) arrivals.add(anchor_of(value), value);
    arrivals.seal(function.size());
  }

  bool stays(Value value) const { return homes_[value] == function_[value].region; }

  Groups<Value> arrivals;  // what moves to just before each instruction

 private:
  Region deepest_operand(const Inst& inst) const {
    Region deepest = Function::kBody;
    for (const Value arg : inst.args) {
      const Region floor = floors_[arg] ? floors_[arg] : function_[arg].region;
      if (function_[floor].depth > function_[deepest].depth) deepest = floor;
    }
    return deepest;
  }

  /// Users are placed first, and leave in `homes_` the region that holds them all.
  void place(Value value) {
    Region& home = homes_[value];
    if (!floors_[value]) {
      home = function_[value].region;
    } else if (home) {
      while (function_[home].loop_depth > function_[floors_[value]].loop_depth) home = function_[home].parent;
    } else {
      return;
    }
    for (const Value arg : function_[value].args)
      if (floors_[arg]) homes_[arg] = homes_[arg] ? common_region(homes_[arg], home) : home;
  }

  Region common_region(Region region, Region other) const {
    const Value within = function_[other].first;
    while (within < function_[region].first || within > function_[region].last) region = function_[region].parent;
    return region;
  }

  /// A value sinks to the start of a region, and rises to just before the construct that it leaves.
  Value anchor_of(Value value) const {
    const Region home = homes_[value];
    if (function_[home].depth > function_[function_[value].region].depth) return function_[home].first;
    while (function_[value].region != home) value = parent_of(function_, value);
    return value;
  }

  const Function& function_;
  Table<Value, Region> floors_;  // the outermost region in which a value may stand; none if it is pinned
  Table<Value, Region> homes_;   // none if nothing uses it
};

class Scheduler : public Rewriter {
 public:
  Scheduler(const Function& source, Builder& builder, const Placement& placement)
      : Rewriter(source, builder), placement_(placement) {}

 private:
  void rewrite(Value value) override {
    for (const Value arrival : placement_.arrivals[value]) move_here(arrival);
    b.location = in[value].location;
    if (placement_.stays(value)) copy(value);
  }

  void move_here(Value value) {
    Inst inst = in[value];
    b.location = inst.location;
    if (has(inst.op, kPure)) return copy(value);
    inst.args = map(inst.args);
    inst.flags |= kInvariant;  // so that equal loads merge
    bind(value, b.emit(inst));
  }

  const Placement& placement_;
};

}  // namespace

bool schedule(const Module& module, Function& function) {
  if (function.region_count() == 1) return false;
  const Placement placement(module, function);
  if (placement.arrivals.empty()) return false;
  rebuild<Scheduler>(function, {}, placement);
  return true;
}

}  // namespace weft::opt

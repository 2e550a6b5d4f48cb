// A `get` is covered by the last assignment that is sure to have run before it. The local is live from there to
// the `get`, and on to the end of any loop between them. Only assignments within such a range need carrying.
#include "opt/carried_locals.h"

#include <algorithm>

namespace weft::opt {
namespace {

using namespace ir;

struct Assignment {
  Value inst;  // the `set`, or the local itself
  Value local;
  u32 hidden = 0;  // the assignment that covered before this one did
  u32 live_until = 0;
};

class LiveRanges {
 public:
  explicit LiveRanges(const Function& function) : function_(function), covers_(function.size()) {
    walk(Function::kBody);
  }

  std::vector<Assignment> assignments;  // in program order

 private:
  void walk(Region region) {
    const size_t outer_count = covering_.size();
    for (const Value value : function_.instructions(region)) {
      const Inst& inst = function_[value];
      if (inst.op == Op::Local) assign(value, value);
      if (inst.op == Op::Set) assign(value, inst.local());
      if (inst.op == Op::Get) read(value, inst.local());
      if (inst.op == Op::Loop) loops_.push_back(value);
      for (const Region inner : inst.regions()) walk(inner);
      if (inst.op == Op::Loop) loops_.pop_back();
    }
    for (; covering_.size() > outer_count; covering_.pop_back()) {
      const Assignment& ended = assignments[covering_.back()];
      covers_[ended.local] = ended.hidden;
    }
  }

  void assign(Value inst, Value local) {
    covering_.push_back(assignments.size());
    assignments.push_back({inst, local, std::exchange(covers_[local], covering_.back())});
  }

  void read(Value get, Value local) {
    Assignment& cover = assignments[covers_[local]];
    const u32 depth = function_[function_[cover.inst].region].loop_depth;
    const Value until = depth < loops_.size() ? end_of(function_, loops_[depth]) : get;
    cover.live_until = std::max(cover.live_until, until.index);
  }

  const Function& function_;
  Table<Value, u32> covers_;  // of each local, as an index into `assignments`
  std::vector<u32> covering_;
  std::vector<Value> loops_;
};

}  // namespace

CarriedLocals::CarriedLocals(const Function& function) : function_(function) {
  if (!has_locals(function)) return;
  struct SoFar {
    Value last_assignment;
    u32 live_until = 0;
  };
  Table<Value, SoFar> locals(function.size());
  const LiveRanges ranges(function);
  for (const Assignment& assignment : ranges.assignments) {
    SoFar& local = locals[assignment.local];
    // A construct that holds the last assignment too has been seen to.
    for (Value construct = parent_of(function, assignment.inst);
         construct > local.last_assignment && end_of(function, construct).index <= local.live_until;
         construct = parent_of(function, construct)) {
      const Region body = function[construct].body();
      if (function[construct].op == Op::Loop) params_.add(body, assignment.local);
      if (end_of(function, construct).index < local.live_until) results_.add(body, assignment.local);
    }
    local = {assignment.inst, std::max(local.live_until, assignment.live_until)};
  }
  results_.seal(function.region_count());
  params_.seal(function.region_count());
}

}  // namespace weft::opt

// Questions about a function's control flow. Ids rise in program order, so a construct spans a range of them.
#pragma once

#include "ir/function.h"
#include "opt/groups.h"

namespace weft::opt {

inline bool is_workgroup_barrier(const ir::Inst& inst) {
  if (inst.op == ir::Op::CallRoutine) return inst.as<ir::RoutineCall>().serves_batch != 0;
  return inst.op == ir::Op::Barrier && inst.as<ir::Fence>().execution >= ir::Scope::Workgroup;
}

/// The last instruction within `construct`.
inline ir::Value end_of(const ir::Function& function, ir::Value construct) {
  const IdRange<ir::Region> regions = function[construct].regions();
  return function[regions[regions.size() - 1]].last;
}

/// The construct that holds `value`.
inline ir::Value parent_of(const ir::Function& function, ir::Value value) {
  return function[function[value].region].owner;
}

/// Whether `region` ends by jumping to `target` with `op`.
inline bool ends_with(const ir::Function& function, ir::Region region, ir::Op op, ir::Value target) {
  const ir::Inst& last = function[function[region].last];
  return last.op == op && last.target() == target;
}

/// Whether `region` does nothing but leave its construct.
inline bool is_bare_exit(const ir::Function& function, ir::Region region) {
  return function[region].first == function[region].last &&
         ends_with(function, region, ir::Op::Exit, function[region].owner);
}

/// Calls `visit` on each instruction that can be reached, in program order.
template <class Visit>
void for_each_instruction(const ir::Function& function, const Visit& visit, ir::Region region = ir::Function::kBody) {
  for (const ir::Value value : function.instructions(region)) {
    visit(value);
    for (const ir::Region inner : function[value].regions()) for_each_instruction(function, visit, inner);
  }
}

/// The terminators that name each construct.
class Jumps {
 public:
  explicit Jumps(const ir::Function& function);

  std::span<const ir::Value> exits(ir::Value construct) const { return exits_[function_[construct].body()]; }
  std::span<const ir::Value> repeats(ir::Value loop) const { return repeats_[function_[loop].body()]; }

 private:
  const ir::Function& function_;
  Groups<ir::Region> exits_, repeats_;
};

}  // namespace weft::opt

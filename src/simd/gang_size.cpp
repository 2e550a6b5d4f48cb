// Several vectors in flight hide latency and share the scalar work, for as long as their values fit in registers.
#include <algorithm>
#include <bit>

#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// The most registers that one vector's data needs at once in the deepest loops.
u32 hot_pressure(const Function& function, const Shapes& shapes) {
  const Table<Value, Value> last_users = find_last_users(function);
  u32 deepest = 0;
  for (const Value value : function.values()) deepest = std::max(deepest, function[function[value].region].loop_depth);

  std::vector<i32> changes(function.size() + 1);
  for (const Value value : function.values()) {
    const bool is_hot = function[function[value].region].loop_depth == deepest;
    if (!is_hot || !last_users[value] || shapes[value].is_index) continue;
    const i32 registers = bit_width(function.type(value)) == 64 ? 2 : 1;
    changes[value.index] += registers;
    changes[last_users[value].index] -= registers;
  }
  i32 live = 0, most = 0;
  for (const i32 change : changes) most = std::max(most, live += change);
  return most;
}

}  // namespace

u32 choose_gang_size(const Module& module, const Shapes& shapes, const Target& target) {
  // Past this many instructions, more vectors cost more compile time and cache than they gain.
  constexpr u32 kCodeBudget = 4000;
  const Function& function = module.main();
  const u32 count = module.invocation_count();
  const u32 pressure = hot_pressure(function, shapes);

  u32 vectors = 4 * pressure <= target.registers ? 4 : pressure <= target.registers ? 2 : 1;
  if (contains(function, [](const Inst& inst) { return inst.op == Op::AtomicAt; })) vectors = 1;
  const auto wastes_lanes = [&](u32 size) {
    return (count + size - 1) / size * size > count + count / 8 + target.lanes - 1;
  };
  while (vectors > 1 && (vectors * function.size() > kCodeBudget || wastes_lanes(vectors * target.lanes))) vectors /= 2;
  if (const char* forced = getenv("WEFT_K")) vectors = atoi(forced);

  const auto needs_whole_subgroup = [](const Inst& inst) {
    return has(inst.op, kConvergent) && !is_workgroup_barrier(inst);
  };
  const u32 least = contains(function, needs_whole_subgroup) ? std::min(module.subgroup_size, std::bit_ceil(count)) : 0;
  return std::max(vectors * target.lanes, least);
}

}  // namespace weft::simd

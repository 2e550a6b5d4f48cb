// Finds the loops that could cause SIMT-induced deadlock (ElTantawy and Aamodt, "MIMD Synchronization on SIMT
// Architectures", MICRO 2016): those with a branch that depends on an atomic or coherent read within the loop.
//
//   while (atomicCompSwap(lock, 0, 1) != 0) {}    // the lane that wins waits here for the rest of its gang,
//   ...                                           // and they wait for it
//   atomicExchange(lock, 0);
#include "simd/analysis/spin_loops.h"

#include <algorithm>

#include "opt/structure.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

bool polls_memory(const Inst& inst) {
  if (inst.op == Op::Atomic) return inst.as<Atomic>().kind != AtomicKind::Store;
  // A load of no variable's memory looks at the clock.
  const bool is_shaders_load = inst.op == Op::Load || (inst.op == Op::LoadAt && inst.as<Access>().object);
  return is_shaders_load && (inst.flags & kVolatile) != 0;
}

// The first subgroup has no earlier one to wait for, and could not count on a later one running.
bool is_for_first_subgroup(const Function& function, Region region, u32 subgroup_size) {
  const Inst& owner = function[function[region].owner];
  if (owner.op != Op::If || region != owner.body()) return false;
  const Inst& test = function[owner.condition()];
  if (test.op != Op::Ieq && test.op != Op::Ult && test.op != Op::Ilt) return false;
  const Inst& id = function[test.left()];
  const u64 end = function.constant(test.right()).value_or(subgroup_size + 1) + (test.op == Op::Ieq ? 1 : 0);
  if (id.op == Op::LocalIndex) return end <= subgroup_size;
  return id.op == Op::Udiv && function[id.left()].op == Op::LocalIndex &&
         function.is_constant(id.right(), subgroup_size) && end == 1;
}

// For each region, the outermost loop around it, unless only the first subgroup gets there.
Table<Region, Value> find_outermost_loops(const Function& function, u32 subgroup_size) {
  Table<Region, Value> loops(function.region_count());
  Table<Region, u8> is_exempt(function.region_count());
  for (const Region region : IdRange<Region>{Region(1), function.region_count() - 1}) {
    const RegionInfo& own = function[region];
    is_exempt[region] = is_exempt[own.parent] != 0 || is_for_first_subgroup(function, region, subgroup_size);
    if (is_exempt[region] != 0) continue;
    loops[region] = loops[own.parent] || function[own.owner].op != Op::Loop ? loops[own.parent] : own.owner;
  }
  return loops;
}

}  // namespace

bool may_spin(const Function& function, u32 subgroup_size) {
  if (!function.contains(polls_memory)) return false;
  const Table<Region, Value> loops = find_outermost_loops(function, subgroup_size);
  // For each value, the last loop that has a poll on which it depends.
  Table<Value, u32> sources(function.size());
  for (const Value value : function.values()) {
    const Inst& inst = function[value];
    const Value loop = loops[inst.region];
    if (!loop) continue;
    for (const Value arg : inst.args) sources[value] = std::max(sources[value], sources[arg]);
    if (polls_memory(inst)) sources[value] = loop.index;
    if (sources[value] != loop.index) continue;
    // What goes into the next trip or through memory is not followed. Only a sum of floats is surely no flag.
    const auto may_be_flag = [&](Value arg) { return sources[arg] == loop.index && !is_float(function.type(arg)); };
    if (inst.op == Op::If || (inst.op == Op::Repeat && std::ranges::any_of(inst.args, may_be_flag))) return true;
    const ValueRange receivers = function.receivers(value);
    for (u32 i = 0; i < receivers.size(); ++i)
      sources[receivers[i]] = std::max(sources[receivers[i]], sources[inst.args[i]]);
  }
  return false;
}

}  // namespace weft::simd

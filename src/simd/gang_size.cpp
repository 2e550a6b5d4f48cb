// Several vectors in flight hide latency and share the scalar work, for as long as their values fit in registers.
#include <algorithm>
#include <bit>

#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kOpsEachCycle = 3;

// Of one trip of a loop, leaving out its inner loops, for one vector.
struct Workload {
  u32 loop_depth = 0;
  u32 ops = 0;
  u32 latency = 0;  // of the longest chain, in cycles
  u32 carried = 0;  // registers that pass from one trip to the next
  u32 pressure = 0;

  u64 weight() const { return u64{std::max(ops, kOpsEachCycle * latency)} << 3 * std::min(loop_depth, 8U); }
};

u32 latency_of(const Inst& inst) {
  switch (inst.op) {
    case Op::Fdiv:
    case Op::Fsqrt: return 14;
    case Op::LoadAt:
    case Op::PackHalf:
    case Op::UnpackHalf: return 6;
    case Op::Bitcast: return 0;
    case Op::Sdot4x8:
    case Op::Udot4x8:
    case Op::Sudot4x8: return 7;
    default: return is_float(inst.type) || inst.op == Op::Imul || is_subgroup_op(inst.op) ? 4 : 1;
  }
}

Workload find_hottest_loop(const Function& function, const Shapes& shapes) {
  Table<Region, Region> loops(function.region_count(), Function::kBody);
  for (u32 i = 1; i < function.region_count(); ++i) {
    const RegionInfo& region = function[Region(i)];
    loops[Region(i)] = function[region.owner].op == Op::Loop ? Region(i) : loops[region.parent];
  }
  const Table<Value, Value> last_users = find_last_users(function);
  Table<Region, Workload> workloads(function.region_count());
  Table<Value, u32> ready_at(function.size());
  Table<Value, u32> freed(function.size());
  Table<Region, u32> live(function.region_count());

  for (const Value value : function.values()) {
    const Inst& inst = function[value];
    const Region loop = loops[inst.region];
    Workload& work = workloads[loop];
    work.loop_depth = function[loop].loop_depth;
    live[loop] -= freed[value];
    if (inst.op == Op::Loop && shapes.flow(value).parks) workloads[inst.body()].carried += 1 + inst.results.size();
    // Comparisons of indices mostly end in scalar registers.
    const bool is_data = shapes[value].level == Level::Lane && (inst.type != Type::Bool || !shapes[value].is_index);
    if (!is_data && inst.op != Op::StoreAt) continue;

    const u32 registers = bit_width(inst.type) == 64 ? 2 : 1;
    for (const Value arg : inst.args)
      if (loops[function[arg].region] == loop) ready_at[value] = std::max(ready_at[value], ready_at[arg]);
    work.latency = std::max(work.latency, ready_at[value] += latency_of(inst));
    (inst.op == Op::Param ? work.carried : work.ops) += registers;
    if (const Value user = last_users[value]) {
      work.pressure = std::max(work.pressure, live[loop] += registers);
      if (loops[function[user].region] == loop) freed[user] += registers;
    }
  }
  return *std::max_element(workloads.begin(), workloads.end(),
                           [](const Workload& a, const Workload& b) { return a.weight() < b.weight(); });
}

}  // namespace

u32 least_gang_size(const Module& module, const Target& target) {
  const auto needs_whole_subgroup = [](const Inst& inst) {
    return has(inst.op, kConvergent) && !is_workgroup_barrier(inst);
  };
  if (!module.main().contains(needs_whole_subgroup)) return target.lanes;
  return std::max(target.lanes, std::min(module.subgroup_size, std::bit_ceil(module.invocation_count())));
}

u32 choose_gang_size(const Module& module, const Shapes& shapes, const Target& target) {
  constexpr u32 kSmallBody = 40;     // so few ops that the scalar work around them counts
  constexpr u32 kLongChain = 48;     // so many cycles that a param's trip through memory hardly shows
  constexpr u32 kCodeBudget = 2400;  // past this, more vectors cost more compile time and cache than they gain
  const Function& function = module.main();
  const u32 count = module.invocation_count(), row = module.local_size()[0];
  const Workload work = find_hottest_loop(function, shapes);
  // Within one row of a tile, whatever the row's number selects is loaded once for the whole gang.
  const bool keeps_to_rows = row < count && row >= 2 * target.lanes && function.contains(is_workgroup_barrier);

  // The CPU overlaps short independent trips by itself, so for those no spill pays.
  const bool overlaps_anyway = work.ops <= kSmallBody && work.carried == 0;
  const u32 room = overlaps_anyway ? target.registers - 2 : 3 * target.registers;

  const auto pays = [&](u32 vectors) {
    const u32 size = vectors * target.lanes, idle_lanes = (size - count % size) % size;
    const bool has_idle_cycles = vectors * work.ops <= 4 * kOpsEachCycle * work.latency / 3;
    const bool params_fit = vectors * work.carried < target.registers + (vectors == 2 ? 1 : 0);
    const bool is_second_cheap = vectors == 2 && (work.ops <= kSmallBody || 2 * work.pressure < target.registers);
    return (has_idle_cycles || is_second_cheap) && (params_fit || work.latency >= kLongChain) &&
           vectors * work.pressure <= room && vectors * function.size() <= kCodeBudget &&
           idle_lanes < target.lanes + count / 16 && (!keeps_to_rows || size <= row);
  };
  const u32 vectors = pays(4) ? 4 : pays(2) ? 2 : 1;
  return std::max(vectors * target.lanes, least_gang_size(module, target));
}

}  // namespace weft::simd

// Chooses the interleave count, as LLVM's loop vectoriser does, from the hottest loop's bounds on resources and on
// latency (Rau, "Iterative Modulo Scheduling", MICRO 1994). Several vectors in flight hide latency and share the scalar
// work, for as long as their values fit in registers.
//
//   z = z * z + c:   7 ops and a chain of 13 cycles, at 3 ops a cycle, leave room for 4 vectors
#include <algorithm>
#include <bit>

#include "simd/control/row_walks.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// Of one trip of a loop, leaving out its inner loops, for one vector.
struct Workload {
  u32 loop_depth = 0;
  u32 ops = 0;
  u32 latency = 0;  // of the longest chain, in cycles
  u32 carried = 0;  // registers that pass from one trip to the next
  u32 pressure = 0;

  // Each loop is taken to have eight trips.
  u64 weight(const Costs& costs) const {
    return u64{std::max(ops, costs.ops_per_cycle * latency)} << 3 * std::min(loop_depth, 8U);
  }
};

u32 latency_of(const Inst& inst, const Costs& costs) {
  switch (inst.op) {
    case Op::Fdiv:
    case Op::Fsqrt: return costs.division_latency;
    case Op::LoadAt: return costs.load_latency;
    case Op::PackHalf:
    case Op::UnpackHalf: return costs.half_conversion_latency;
    case Op::Bitcast: return 0;
    case Op::Imul: return costs.multiply_latency;
    case Op::Sdot4x8:
    case Op::Udot4x8:
    case Op::Sudot4x8: return costs.dot_product_latency;
    default: return is_subgroup_op(inst.op) ? costs.shuffle_latency : is_float(inst.type) ? costs.float_latency : 1;
  }
}

Workload find_hottest_loop(const Function& function, const Shapes& shapes, const Costs& costs) {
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
    if (inst.op == Op::Loop && shapes.flow(value).reconverges)
      workloads[inst.body()].carried += 1 + inst.results.size();
    // Comparisons of indices mostly end in scalar registers.
    const bool is_data = shapes[value].level == Level::Lane && (inst.type != Type::Bool || !shapes[value].is_index);
    if (!is_data && inst.op != Op::StoreAt) continue;

    const u32 registers = bit_width(inst.type) == 64 ? 2 : 1;
    for (const Value arg : inst.args)
      if (loops[function[arg].region] == loop) ready_at[value] = std::max(ready_at[value], ready_at[arg]);
    work.latency = std::max(work.latency, ready_at[value] += latency_of(inst, costs));
    (inst.op == Op::Param ? work.carried : work.ops) += registers;
    if (const Value user = last_users[value]) {
      work.pressure = std::max(work.pressure, live[loop] += registers);
      if (loops[function[user].region] == loop) freed[user] += registers;
    }
  }
  return *std::max_element(workloads.begin(), workloads.end(),
                           [&](const Workload& a, const Workload& b) { return a.weight(costs) < b.weight(costs); });
}

// A vector, or a subgroup if its invocations work together.
u32 least_gang_size(const Module& module, const Target& target) {
  const auto needs_whole_subgroup = [](const Inst& inst) {
    return has(inst.op, kConvergent) && !is_workgroup_barrier(inst);
  };
  if (!module.main().contains(needs_whole_subgroup)) return target.lanes;
  return std::max(target.lanes, std::min(module.subgroup_size, std::bit_ceil(module.invocation_count())));
}

// Whether a gang of so many vectors is quicker than one of fewer.
bool pays(u32 vectors, const Workload& work, const Module& module, const Target& target, bool has_barriers) {
  const Costs& costs = target.costs;
  const u32 size = vectors * target.lanes, count = module.invocation_count(), row = module.local_size()[0];
  const bool is_second = vectors == 2;

  // A third more than fills the cycles is allowed, since some of the ops will turn out to be shared.
  const bool has_idle_cycles = vectors * work.ops <= 4 * costs.ops_per_cycle * work.latency / 3;
  const bool shares_scalar_work = is_second && (work.ops <= costs.small_body || 2 * work.pressure < target.registers);
  const bool params_fit = vectors * work.carried < target.registers + (is_second ? 1 : 0);
  // The CPU overlaps short independent trips by itself, so for those no spill pays. Others can afford a few.
  const bool overlaps_anyway = work.ops <= costs.small_body && work.carried == 0;
  const bool values_fit = vectors * work.pressure <= (overlaps_anyway ? target.registers - 2 : 3 * target.registers);
  const bool code_fits = vectors * module.main().size() <= costs.code_budget;
  const bool fills_last_gang = (size - count % size) % size < target.lanes + count / 16;
  // Within one row of a tile, whatever the row's number selects is loaded once for the whole gang.
  const bool spans_rows_of_tile = has_barriers && row < count && row >= 2 * target.lanes && size > row;

  return (has_idle_cycles || shares_scalar_work) && (params_fit || work.latency >= costs.long_chain) && values_fit &&
         code_fits && fills_last_gang && !spans_rows_of_tile;
}

}  // namespace

void plan_gangs(Module& module, GangPlan& plan) {
  const Target& target = plan.target;
  Function& function = module.main();
  const bool has_barriers = function.contains(is_workgroup_barrier);
  // Phases need SSA, and a gang that may spin can be narrower than a vector.
  const u32 narrowest_gang = plan.may_spin ? std::min(target.lanes, module.subgroup_size) : target.lanes;
  if (has_barriers && module.invocation_count() > narrowest_gang) simplify_gang(module, plan);

  const Shapes shapes = Shapes::of_gang(function, target.lanes, target.lanes, module.subgroup_size);
  const Workload work = find_hottest_loop(function, shapes, target.costs);
  u32 vectors = std::min(target.costs.max_vectors, kMaxGang / target.lanes);
  const u32 unpacked = module.invocation_count() / plan.packed_groups;
  while (plan.packs_whole_gangs && unpacked % (vectors * target.lanes) != 0) vectors /= 2;
  while (vectors > 1 && !pays(vectors, work, module, target, has_barriers)) vectors /= 2;
  // Rows are often a power of two apart, and a set of the cache holds only so many.
  if (unroll_row_walks(function, shapes, target.costs)) vectors = 1;

  const u32 least = least_gang_size(module, target);
  // A subgroup cannot wait for another that runs in step with it.
  plan.gang_size = plan.may_spin ? std::min(least, module.subgroup_size) : std::max(least, vectors * target.lanes);
}

}  // namespace weft::simd

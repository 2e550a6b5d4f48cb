// The machine's subgroup ops, in the orders that ir/ops/invocation.def states.
#include <algorithm>

#include "interp/machine.h"

namespace weft::interp {
namespace {

struct Subgroup {
  const Action& action;
  u32 size;
  u64 mask;  // of the active lanes
  const u64 *values, *sources;

  using Results = std::array<u64, 64>;

  bool is_active(u32 lane) const { return (mask >> lane & 1) != 0; }

  u64 ballot() const {
    u64 votes = 0;
    for (u32 lane = 0; lane < size; ++lane)
      if (is_active(lane)) votes |= values[lane] << lane;
    return action.inst->imm < 2 ? static_cast<u32>(votes >> 32 * action.inst->imm) : 0;
  }

  void shuffle(Results& results) const {
    for (u32 lane = 0; lane < size; ++lane) {
      if (!is_active(lane)) continue;
      const u32 source = sources[lane] & (size - 1);
      results[lane] = is_active(source) ? values[source] : 0;
    }
  }

  // A reduction is the last lane of the inclusive scan: the same pairs meet in the same order.
  void combine(Results& results) const {
    const auto reduction = action.inst->as<ir::Reduction>();
    const u32 cluster = reduction.cluster == 0 ? size : std::min<u32>(reduction.cluster, size);
    const u64 identity = identity_of(reduction.op, action.type);
    Results scan;
    for (u32 lane = 0; lane < size; ++lane) scan[lane] = is_active(lane) ? values[lane] : identity;
    for (u32 step = 1; step < cluster; step *= 2)
      for (u32 lane = 0; lane < size; ++lane)
        if ((lane & step) != 0)
          scan[lane] = evaluate(reduction.op, action.type, action.type, {scan[(lane & -step) - 1], scan[lane]});
    for (u32 lane = 0; lane < size; ++lane) {
      if (action.op == ir::Op::Reduce) results[lane] = scan[lane | (cluster - 1)];
      if (action.op == ir::Op::InclusiveScan) results[lane] = scan[lane];
      if (action.op == ir::Op::ExclusiveScan) results[lane] = (lane & (cluster - 1)) == 0 ? identity : scan[lane - 1];
    }
  }

  void run(u64* out) const {
    Results results;
    switch (action.op) {
      case ir::Op::Ballot: std::fill_n(results.begin(), size, ballot()); break;
      case ir::Op::ReadFirst: std::fill_n(results.begin(), size, values[std::countr_zero(mask)]); break;
      case ir::Op::Shuffle: shuffle(results); break;
      default: combine(results);
    }
    for (u32 lane = 0; lane < size; ++lane)
      if (is_active(lane)) out[lane] = results[lane];
  }
};

}  // namespace

void Machine::run_subgroup(const Action& action) {
  const u32 size = plan_.module.subgroup_size;
  for (u32 first = 0; first < plan_.invocations; first += size) {
    const Subgroup subgroup{action, size, active_.set().subgroup(first, size), row(action.args.front()) + first,
                            row(action.args.back()) + first};
    if (subgroup.mask != 0) subgroup.run(results_of(action) + first);
  }
}

}  // namespace weft::interp

// Every id becomes arithmetic on the local index, whose shape the vectoriser then follows. Workgroups that would
// leave lanes empty are first laid side by side (thread coarsening across blocks), as one that is `pack` times as wide.
//
//   workgroups of 2 x 2, packed 4 wide:    local index   0 1 | 2 3 | 4 5 | 6 7       group_id.x = first + index % 8 / 2
//                                                        8 9 | ...                   local_id.x = index % 2
#include <array>
#include <numeric>

#include "ir/rewriter.h"
#include "ir/routine.h"
#include "simd/analysis/spin_loops.h"
#include "simd/gangs/batches.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// Whether it may be how an invocation learns of another's progress.
bool may_wait(const Inst& inst) {
  return inst.op == Op::Atomic || inst.op == Op::AtomicAt || (inst.flags & kVolatile) != 0 ||
         (is_access(inst.op) && inst.as<Access>().is_coherent != 0);
}

// Whether invocations of two workgroups could tell that they share a vector.
bool ties_workgroup_together(const Module& module, const Inst& inst) {
  if (inst.op == Op::Variable) return module.variables[VariableId(inst.imm)].storage == Storage::Shared;
  if (calls_routine(inst.op)) return inst.op == Op::CallRoutine || inst.as<RoutineCall>().uses_quads != 0;
  return has(inst.op, kConvergent) || may_wait(inst);
}

class IdLowering : public Rewriter {
 public:
  IdLowering(const Module& module, const GangPlan& plan, Builder& builder)
      : Rewriter(module.main(), builder),
        size_(module.local_size()),
        pack_(plan.packed_groups),
        subgroup_(module.subgroup_size) {
    if (pack_ == 1 || plan.packs_whole_gangs) return;
    const Value groups_left = b.alu(Op::Isub, {b.emit(Op::GroupEnd, Type::I32), first_group(0)});
    const Value width = times(b.alu(Op::Umin, {groups_left, b.word(pack_)}), size_[0]);
    b.exit_if(b.alu(Op::Uge, {packed_id(0), width}), Function::kBlock);
  }

 private:
  void rewrite(Value value) override {
    const auto axis = static_cast<u32>(in[value].imm);
    switch (in[value].op) {
      case Op::LocalId: return bind(value, local_id(axis));
      case Op::LocalIndex: return bind(value, local_index());
      case Op::GlobalId: return bind(value, global_id(axis));
      case Op::GroupId: return bind(value, group_id(axis));
      case Op::SubgroupId: return bind(value, over(local_index(), subgroup_));
      case Op::SubgroupLane: return bind(value, modulo(local_index(), subgroup_));
      default: return copy(value);
    }
  }

  Value plus(Value x, Value y) { return b.alu(Op::Iadd, {x, y}); }
  Value times(Value x, u32 factor) { return b.alu(Op::Imul, {x, b.word(factor)}); }
  Value over(Value x, u32 divisor) { return divisor == 1 ? x : b.alu(Op::Udiv, {x, b.word(divisor)}); }
  Value modulo(Value x, u32 divisor) { return b.alu(Op::Umod, {x, b.word(divisor)}); }
  Value first_group(u32 axis) { return b.emit(Op::GroupId, Type::I32, {}, axis); }
  Value packed_index() { return b.emit(Op::LocalIndex, Type::I32); }

  Value packed_id(u32 axis) {
    const std::array<u32, 3> size{size_[0] * pack_, size_[1], size_[2]};
    if (size[axis] == 1) return b.word(0);
    const u32 below = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
    const Value rows = over(packed_index(), below);
    return below * size[axis] == size[0] * size[1] * size[2] ? rows : modulo(rows, size[axis]);
  }
  Value local_id(u32 axis) { return axis == 0 && pack_ > 1 ? modulo(packed_id(0), size_[0]) : packed_id(axis); }
  Value global_id(u32 axis) {
    const Value start = times(first_group(axis), size_[axis]);
    return plus(start, packed_id(axis));
  }
  Value group_id(u32 axis) {
    const Value first = first_group(axis);
    return axis == 0 && pack_ > 1 ? plus(first, over(packed_id(0), size_[0])) : first;
  }
  Value local_index() {
    if (pack_ == 1) return packed_index();
    const Value row_start = times(over(packed_index(), size_[0] * pack_), size_[0]);
    return plus(row_start, local_id(0));
  }

  std::array<u32, 3> size_;
  u32 pack_;
  u32 subgroup_;
};

bool sees_seams(const Inst& inst) {
  return inst.op == Op::LocalIndex || ((inst.op == Op::LocalId || inst.op == Op::GroupId) && inst.imm == 0);
}

u32 groups_to_pack(const Module& module, const Target& target) {
  const Function& function = module.main();
  const u32 count = module.invocation_count(), width = module.local_size()[0];
  if (count == width && count >= target.costs.max_vectors * target.lanes) return 1;
  if (function.contains([&](const Inst& inst) { return ties_workgroup_together(module, inst); })) return 1;

  // Workgroups with narrow rows nearly always have neighbours, and if the shader cannot see where they meet, packing
  // them costs nothing. Rows that are narrower than a vector make gathers of everything.
  const bool can_widen = width > 1 && !function.contains(sees_seams);
  // A shader that does little with each word waits for memory, which is far quicker in long runs.
  const auto is_loop = [](const Inst& inst) { return inst.op == Op::Loop; };
  if (can_widen && width == target.lanes && width < count && function.size() <= target.costs.light_shader &&
      !function.contains(is_loop))
    return target.costs.streamed_vectors;
  if (count % target.lanes == 0 && (!can_widen || width % target.lanes == 0)) return 1;
  const u32 pack = target.lanes / std::gcd(target.lanes, width);
  return count * pack % (2 * target.lanes) == 0 ? pack : 2 * pack;
}

// Rows of whole subgroups keep their lanes when they are laid end to end, so only memory can tie them together. A
// workgroup's number would no longer be uniform, and it may be what chooses the image.
u32 groups_in_a_batch(const Module& module, const Target& target) {
  const auto keeps_apart = [&](const Inst& inst) {
    return is_workgroup_barrier(inst) || (inst.op == Op::GroupId && inst.imm == 0) ||
           (inst.op == Op::Variable && ties_workgroup_together(module, inst));
  };
  const u32 count = module.invocation_count();
  if (count != module.local_size()[0] || count % std::max(target.lanes, module.subgroup_size) != 0) return 1;
  return module.main().contains(keeps_apart) ? 1 : abi::Batch::kMostLanes / count;
}

void plan_packing(const Module& module, GangPlan& plan) {
  const u32 count = module.invocation_count();
  // A lock that is held across a call would never be let go.
  if (count % abi::Batch::kLanesAtOnce == 0 && count <= abi::Batch::kMostLanes &&
      module.main().contains(has_batch_twin) && !module.main().contains(may_wait)) {
    const u32 pack = plan.options.runs_one_group ? 1 : groups_in_a_batch(module, plan.target);
    plan.may_batch = count * pack >= plan.target.costs.least_batch;
    plan.packed_groups = pack;
    plan.packs_whole_gangs = plan.may_batch && pack > 1;
  }
  if (!plan.may_batch) plan.packed_groups = plan.options.runs_one_group ? 1 : groups_to_pack(module, plan.target);
}

}  // namespace

bool fills_vectors(const Module& module, const Target& target) {
  const Function& main = module.main();
  if (module.subgroup_size < target.lanes && main.contains([](const Inst& inst) { return is_subgroup_op(inst.op); }))
    return false;
  const auto stops_packing = [&](const Inst& inst) {
    return sees_seams(inst) || ties_workgroup_together(module, inst);
  };
  return module.local_size()[0] % target.lanes == 0 || !main.contains(stops_packing);
}

void lower_ids(Module& module, GangPlan& plan) {
  plan_packing(module, plan);
  Builder builder = Rewriter::builder_like(module.main());
  module.main() = IdLowering(module, plan, builder).run();
  module.workgroup_size[0] = module.literal(module.local_size()[0] * plan.packed_groups);
  plan.may_spin = module.invocation_count() > module.subgroup_size && may_spin(module.main(), module.subgroup_size);
}

}  // namespace weft::simd

// Every id becomes arithmetic on the local index, whose shape the vectoriser then follows.
#include <numeric>

#include "ir/rewriter.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// Whether invocations of two workgroups could tell that they share a vector.
bool ties_workgroup_together(const Module& module, const Inst& inst) {
  if (inst.op == Op::Variable) return module.variables[VariableId(inst.imm)].storage == Storage::Shared;
  if (is_access(inst.op) && inst.as<Access>().is_coherent != 0) return true;
  return has(inst.op, kConvergent) || inst.op == Op::Atomic || inst.op == Op::AtomicAt || (inst.flags & kVolatile) != 0;
}

class IdLowering : public Rewriter {
 public:
  IdLowering(const Module& module, u32 pack, Builder& builder)
      : Rewriter(module.main(), builder), size_(module.local_size()), pack_(pack), subgroup_(module.subgroup_size) {
    if (pack == 1) return;
    const Value groups_left = b.alu(Op::Isub, {b.emit(Op::GroupEnd, Type::I32), first_group(0)});
    const Value width = times(b.alu(Op::Umin, {groups_left, b.word(pack)}), size_[0]);
    b.exit_if(b.alu(Op::Uge, {packed_id(0), width}), Function::kBlock);
  }

 private:
  void rewrite(Value value) override {
    const auto axis = static_cast<u32>(in[value].imm);
    switch (in[value].op) {
      case Op::LocalId: return bind(value, local_id(axis));
      case Op::LocalIndex: return bind(value, local_index());
      case Op::GlobalId: return bind(value, plus(times(first_group(axis), size_[axis]), packed_id(axis)));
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
  Value group_id(u32 axis) {
    return axis == 0 && pack_ > 1 ? plus(first_group(0), over(packed_id(0), size_[0])) : first_group(axis);
  }
  Value local_index() {
    if (pack_ == 1) return packed_index();
    return plus(times(over(packed_index(), size_[0] * pack_), size_[0]), local_id(0));
  }

  std::array<u32, 3> size_;
  u32 pack_;
  u32 subgroup_;
};

}  // namespace

u32 groups_to_pack(const Module& module, const Target& target) {
  constexpr u32 kLightShader = 400;  // in instructions
  const Function& function = module.main();
  const u32 count = module.invocation_count(), width = module.local_size()[0];
  if (count == width && count >= 4 * target.lanes) return 1;
  if (function.contains([&](const Inst& inst) { return ties_workgroup_together(module, inst); })) return 1;

  // Workgroups with narrow rows nearly always have neighbours, and if the shader cannot see where they meet, packing
  // them costs nothing. Rows that are narrower than a vector make gathers of everything.
  const auto sees_seams = [](const Inst& inst) {
    return inst.op == Op::LocalIndex || ((inst.op == Op::LocalId || inst.op == Op::GroupId) && inst.imm == 0);
  };
  const bool can_widen = width > 1 && !function.contains(sees_seams);
  // A shader that does little with each word waits for memory, which is far quicker in long runs.
  const auto is_loop = [](const Inst& inst) { return inst.op == Op::Loop; };
  if (can_widen && width == target.lanes && width < count && function.size() <= kLightShader &&
      !function.contains(is_loop))
    return 8;
  if (count % target.lanes == 0 && (!can_widen || width % target.lanes == 0)) return 1;
  const u32 pack = target.lanes / std::gcd(target.lanes, width);
  return count * pack % (2 * target.lanes) == 0 ? pack : 2 * pack;
}

void lower_ids(Module& module, u32 pack) {
  Builder builder = Rewriter::builder_like(module.main());
  module.main() = IdLowering(module, pack, builder).run();
  module.workgroup_size[0] = module.literal(module.local_size()[0] * pack);
}

}  // namespace weft::simd

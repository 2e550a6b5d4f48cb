// Fixes everything that is known at pipeline creation.
#include <algorithm>
#include <bit>
#include <optional>

#include "base/fail.h"
#include "ir/evaluate.h"
#include "opt/paths.h"
#include "opt/rebuild.h"
#include "opt/rounding.h"

namespace weft::opt {
namespace {

using namespace ir;

void fix_spec_values(Module& module, std::span<const SpecOverride> overrides) {
  for (SpecValue& value : module.spec_values) {
    if (value.op == Op::Spec) {
      for (const SpecOverride& given : overrides)
        if (given.constant_id == value.constant_id)
          value.bits = value.type == Type::Bool ? given.bits != 0 : given.bits & all_ones(value.type);
    } else if (value.op != Op::Const) {
      const auto operand = [&](int i) { return value.args[i] ? module.spec_values[value.args[i]].bits : 0; };
      const Type source = module.spec_values[value.args[0]].type;
      value.bits = evaluate(value.op, source, value.type, {operand(0), operand(1), operand(2)});
    }
    value.op = Op::Const;
    value.args = {};
  }
}

void check_sizes(const Module& module) {
  if (!std::has_single_bit(module.subgroup_size) || module.subgroup_size < 4 || module.subgroup_size > 64)
    fail_unsupported("the subgroup size is {}, and must be 4, 8, 16, 32 or 64", module.subgroup_size);
  const std::array<u32, 3> size = module.local_size();
  if (module.invocation_count() == 0) fail_invalid("the workgroup, {} x {} x {}, is empty", size[0], size[1], size[2]);
  if (module.invocation_count() > kMaxInvocations)
    fail_limit("the workgroup, {} x {} x {}, is past the limit of {} invocations", size[0], size[1], size[2],
               kMaxInvocations);
}

struct MemoryUse {
  u64 shared = 0;
  u64 own = 0;  // of one invocation
};

MemoryUse memory_use(const Module& module) {
  Table<VariableId, u8> is_used(module.variables.size());
  for (const Function& function : module.functions)
    for (const Value value : function.values())
      if (info(function[value].op).imm == Imm::Variable) is_used[VariableId(function[value].imm)] = 1;

  Table<DataTypeId, Layout> layouts;
  MemoryUse use;
  u64 aliased = 0;
  for (const VariableId id : module.variables.ids()) {
    const Variable& variable = module.variables[id];
    const bool is_shared = variable.storage == Storage::Shared;
    if (is_used[id] == 0 || !variable.table.empty() || (!is_shared && !is_private(variable.storage))) continue;
    if (layouts.empty()) layouts = module.layouts();
    const u64 size = layouts[variable.type].size;
    if (is_shared && variable.is_aliased) {
      aliased = std::max(aliased, size);
    } else {
      (is_shared ? use.shared : use.own) += size;
    }
  }
  use.shared += aliased;
  return use;
}

bool is_only_for_gpus(Op op) { return op == Op::F2fRounded || op == Op::SameRef || op == Op::Distance; }

std::optional<u64> specialised_value(const Module& module, const Inst& inst) {
  const bool is_compute = module.stage == Stage::Compute;
  switch (inst.op) {
    case Op::Spec: return module.spec_values[SpecId(inst.imm)].bits;
    case Op::SubgroupSize: return module.subgroup_size;
    case Op::SubgroupCount: return (module.invocation_count() + module.subgroup_size - 1) / module.subgroup_size;
    case Op::LocalId: return is_compute && module.local_size()[inst.imm] == 1 ? std::optional<u64>(0) : std::nullopt;
    case Op::LocalIndex: return is_compute && module.invocation_count() == 1 ? std::optional<u64>(0) : std::nullopt;
    default: return std::nullopt;
  }
}

class Specialiser : public Rewriter {
 public:
  Specialiser(const Function& source, Builder& builder, const Module& module)
      : Rewriter(source, builder), module_(module) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (const auto bits = specialised_value(module_, inst)) return bind(value, b.constant(inst.type, *bits));
    switch (inst.op) {
      case Op::F2fRounded: return bind(value, narrow_with(b, inst.as<Rounding>(), inst.type, map(inst.operand())));
      case Op::SameRef: return bind(value, b.alu(Op::Ieq, {address(inst.left()), address(inst.right())}));
      case Op::Distance: return bind(value, distance(inst));
      default: return copy(value);
    }
  }

  Value address(Value ref) { return b.emit(Op::Address, Type::I64, {map(ref)}); }

  Value distance(const Inst& inst) {
    const auto step = inst.as<Step>();
    if (layouts_.empty()) layouts_ = module_.layouts();
    const Value stride = b.constant(Type::I64, step.index != 0 ? step.index : layouts_[step.parent].size);
    const Value count = b.alu(Op::Idiv, {b.alu(Op::Isub, {address(inst.left()), address(inst.right())}), stride});
    return inst.type == Type::I64 ? count : b.alu(Op::I2i, inst.type, {count});
  }

  const Module& module_;
  Table<DataTypeId, Layout> layouts_;
};

}  // namespace

void check_private_memory(const Module& module) {
  if (const u64 bytes = memory_use(module).own; bytes > kMaxPrivateBytes)
    fail_limit("each invocation has {} bytes of private memory, past the limit of {}", bytes, kMaxPrivateBytes);
}

void specialise(Module& module, const Options& options) {
  fix_spec_values(module, options.spec_overrides);
  module.subgroup_size = options.subgroup_size;
  check_sizes(module);
  if (const u64 bytes = memory_use(module).shared; bytes > kMaxSharedBytes)
    fail_limit("the shader has {} bytes of shared memory, past the limit of {}", bytes, kMaxSharedBytes);
  group_in_quads(module);
  for (Function& function : module.functions) {
    function.lowered = {};  // that was for a GPU
    if (function.contains(
            [&](const Inst& inst) { return is_only_for_gpus(inst.op) || specialised_value(module, inst).has_value(); }))
      rebuild<Specialiser>(function, {}, module);
  }
}

Rules rules_for(const Module& module, const Options& options, rules::Set set) {
  rules::Options chosen{.set = set, .is_for_gpu = module.subgroup_size == 0, .hits = options.rule_hits};
  if (!chosen.is_for_gpu && module.stage == ir::Stage::Compute)
    chosen.dimensions = {module.local_size(), module.subgroup_size};
  return chosen;
}

}  // namespace weft::opt

// Fixes everything that is known at pipeline creation.
#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "ir/fail.h"
#include "opt/rebuild.h"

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

void check_memory(const Module& module) {
  Table<VariableId, u8> is_used(module.variables.size());
  for (const Function& function : module.functions)
    for (const Value value : function.values())
      if (info(function[value].op).imm == Imm::Variable) is_used[VariableId(function[value].imm)] = 1;

  const Table<DataTypeId, Layout> layouts = module.layouts();
  u64 shared = 0;
  u64 aliased = 0;
  u64 own = 0;
  for (const VariableId id : module.variables.ids()) {
    const Variable& variable = module.variables[id];
    if (is_used[id] == 0 || !variable.table.empty()) continue;
    const u64 size = layouts[variable.type].size;
    if (variable.storage == Storage::Private || variable.storage == Storage::Temporary) own += size;
    if (variable.storage == Storage::Shared && variable.is_aliased) aliased = std::max(aliased, size);
    if (variable.storage == Storage::Shared && !variable.is_aliased) shared += size;
  }
  if (shared + aliased > kMaxSharedBytes)
    fail_limit("the shader has {} bytes of shared memory, past the limit of {}", shared + aliased, kMaxSharedBytes);
  if (own > kMaxPrivateBytes)
    fail_limit("each invocation has {} bytes of private memory, past the limit of {}", own, kMaxPrivateBytes);
}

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
    if (const auto bits = specialised_value(module_, in[value])) return bind(value, b.constant(in.type(value), *bits));
    copy(value);
  }

  const Module& module_;
};

}  // namespace

void specialise(Module& module, const Options& options) {
  fix_spec_values(module, options.spec_overrides);
  module.subgroup_size = options.subgroup_size;
  check_sizes(module);
  check_memory(module);
  for (Function& function : module.functions) {
    function.lowered = {};  // that was for a GPU
    if (function.contains([&](const Inst& inst) { return specialised_value(module, inst).has_value(); }))
      rebuild<Specialiser>(function, {}, module);
  }
}

}  // namespace weft::opt

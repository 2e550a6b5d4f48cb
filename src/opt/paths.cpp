#include "opt/paths.h"

#include <algorithm>

namespace weft::opt {

u32 length_of(const ir::Module& module, ir::DataTypeId type) {
  const ir::SpecId length = module.types[type].length;
  if (!length || module.spec_values[length].op != ir::Op::Const) return 0;
  return static_cast<u32>(std::min<u64>(module.spec_values[length].bits, ~0U));
}

bool is_in_bounds(const ir::Module& module, const ir::Function& function, ir::Value ref) {
  for (; is_step(function[ref].op); ref = function[ref].ref()) {
    const ir::Inst& step = function[ref];
    if (step.op == ir::Op::Element &&
        function.constant(step.index()).value_or(~0U) >= length_of(module, step.as<ir::Step>().parent))
      return false;
  }
  return variable_of(module, function[ref]) != nullptr;
}

bool can_speculate(const ir::Module& module, const ir::Function& function, const ir::Inst& inst) {
  // On a GPU that reads a descriptor, which may be valid only behind the shader's own test.
  if (inst.op == ir::Op::ArrayLength) return module.subgroup_size != 0;
  if (has(inst.op, ir::kPure)) return true;
  if ((inst.flags & ir::kVolatile) != 0) return false;
  if (inst.op == ir::Op::LoadAt)
    return inst.as<ir::Access>().space == ir::Space::Constant && function.constant(inst.offset());
  if (inst.op != ir::Op::Load) return false;
  const ir::Variable* variable = variable_of(module, function[root_of(function, inst.ref())]);
  return variable != nullptr && variable->storage == ir::Storage::Push && is_in_bounds(module, function, inst.ref());
}

ScalarCounts::ScalarCounts(const ir::Module& module) : module_(module) {
  using Kind = ir::DataType::Kind;
  counts_.reserve(module.types.size());
  first_offsets_.reserve(module.types.size());
  for (const ir::DataTypeId id : module.types.ids()) {
    const ir::DataType& type = module.types[id];
    first_offsets_.add(offsets_.size());
    u64 count = kMany;
    if (type.kind == Kind::Scalar || type.kind == Kind::Address) {
      count = 1;
    } else if (type.kind == Kind::Struct) {
      count = 0;
      for (const ir::Member& member : type.members) {
        offsets_.push_back(std::min<u64>(count, kMany));
        count += counts_[member.type];
      }
    } else if (const u64 length = length_of(module, id); length != 0) {
      count = length * counts_[type.element];
    }
    counts_.add(std::min<u64>(count, kMany));
  }
}

bool ScalarCounts::is_selectable(ir::DataTypeId array) const {
  constexpr u32 kFew = 4;
  return of(array) != kMany && length_of(module_, array) <= kFew && of(module_.types[array].element) <= kFew;
}

}  // namespace weft::opt

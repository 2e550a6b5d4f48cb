#include "check/scalars.h"

namespace weft::check {

Scalars::Scalars(const ir::Module& module, const ir::Function& function)
    : places_(function.size()), needs_memory_(function.size()), accessed_(function.size()) {
  using ir::Op;
  const Table<ir::DataTypeId, ir::Layout> layouts = module.layouts();
  const auto distance_of = [&](const ir::Inst& inst) -> std::optional<u32> {
    const auto step = inst.as<ir::Step>();
    if (inst.op == Op::Member) return layouts[step.parent].offsets[step.index];
    if (inst.op != Op::Element) return std::nullopt;
    const std::optional<u64> index = function.constant(inst.args[1]);
    const ir::SpecId length = module.types[step.parent].length;
    if (!index || !length || *index >= module.value_of(length)) return std::nullopt;
    return *index * layouts[step.parent].stride;
  };

  for (const ir::Value value : function.values()) {
    const ir::Inst& inst = function[value];
    if (inst.op == Op::Temporary) places_[value] = {value};
    for (size_t i = 0; i < inst.args.size(); ++i) {
      const Scalar from = places_[inst.args[i]];
      if (!from.temporary) continue;
      if (i == 0 && (inst.op == Op::Load || inst.op == Op::Store)) {
        accessed_[from.temporary].emplace(from.offset, inst.op == Op::Load ? inst.type : function.type(inst.args[1]));
      } else if (const std::optional<u32> distance = distance_of(inst)) {
        places_[value] = {from.temporary, from.offset + *distance};
      } else {
        needs_memory_[from.temporary] = 1;
      }
    }
  }
}

}  // namespace weft::check

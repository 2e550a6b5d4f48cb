#include "stages/shader.h"

#include <algorithm>

#include "opt/passes.h"
#include "opt/paths.h"

namespace weft::stages {
namespace {

using ir::Op;

/// Null where the access goes through a pointer.
const ir::Variable* variable_reached(const ir::Module& module, const ir::Inst& access) {
  const ir::Function& function = module.main();
  return opt::variable_of(module, function[opt::root_of(function, access.ref())]);
}

bool has_built_in(std::span<const ir::Port> ports, ir::BuiltIn built_in) {
  return std::ranges::any_of(ports, [&](const ir::Port& port) { return port.slot.built_in == built_in; });
}

}  // namespace

bool depends_on_subgroup(const ir::Inst& inst) {
  switch (inst.op) {
    case Op::SubgroupSize:
    case Op::SubgroupLane: return true;
    case Op::Call:
    case Op::Barrier:
    case Op::Ddx:
    case Op::Ddy:
    case Op::ImageSample:
    case Op::ImageLod: return false;
    default: return has(inst.op, ir::kConvergent);
  }
}

bool is_written(const Shader& shader, const ir::Port& port) {
  const ir::Function& main = shader.module.main();
  return main.contains([&](const ir::Inst& inst) {
    if (inst.op != Op::Store) return false;
    ir::Value first_step = inst.ref();
    while (opt::is_step(main[first_step].op) && opt::is_step(main[main[first_step].ref()].op))
      first_step = main[first_step].ref();
    const ir::Inst& root = main[opt::root_of(main, first_step)];
    return root.op == Op::Variable && ir::VariableId(root.imm) == port.variable &&
           (main[first_step].op != Op::Member || main[first_step].as<ir::Step>().index == port.path[0]);
  });
}

bool loads_through_pointer(const ir::Module& module, const ir::Inst& inst) {
  return inst.op == Op::Load && variable_reached(module, inst) == nullptr;
}

bool is_side_effect(const ir::Module& module, const ir::Inst& inst) {
  if (inst.op != Op::Store)
    return inst.op == Op::Atomic || inst.op == Op::AtomicAt || inst.op == Op::ImageStore || inst.op == Op::Printf;
  const ir::Variable* variable = variable_reached(module, inst);
  return variable == nullptr || variable->storage == ir::Storage::Buffer;
}

Shader::Shader(ir::Module source, opt::Options given, u32 lanes)
    : module(std::move(source)), options(std::move(given)) {
  for (const ir::Function& function : module.functions) uses_subgroups |= function.contains(depends_on_subgroup);
  if (uses_subgroups) {
    lanes = std::max(lanes, options.subgroup_size);
  } else {
    options.subgroup_size = 8;
  }
  // Helper invocations extrapolate their inputs, so even a correct shader may index far past a buffer.
  options.robust |= module.stage == ir::Stage::Fragment;
  module.workgroup_size = {module.literal(lanes), module.literal(1), module.literal(1)};
  opt::specialise(module, options);
  opt::inline_calls(module, opt::Inlining::Everything);
  inputs = ports_of(module, ir::Storage::Input);
  outputs = ports_of(module, ir::Storage::Output);
  has_side_effects = module.main().contains([&](const ir::Inst& inst) { return is_side_effect(module, inst); });
}

bool Shader::reads(ir::BuiltIn built_in) const { return has_built_in(inputs, built_in); }
bool Shader::writes(ir::BuiltIn built_in) const { return has_built_in(outputs, built_in); }

}  // namespace weft::stages

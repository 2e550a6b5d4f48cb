#include "spirv/writer/write.h"

#include <algorithm>

#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

/// A compute entry point's size.
struct Workgroup {
  u32 function;
  std::array<u32, 3> defaults;
  std::array<u32, 3> ids{};  // zeros where all three are literals
};

Workgroup workgroup_of(Declarations& declarations) {
  const ir::Module& module = declarations.module;
  Workgroup group{declarations.function(module.entry), module.local_size()};
  const auto is_literal = [&](ir::SpecId size) { return !size || module.spec_values[size].op == ir::Op::Const; };
  if (std::ranges::all_of(module.workgroup_size, is_literal)) return group;
  for (u32 axis = 0; axis < 3; ++axis) {
    const ir::SpecId size = module.workgroup_size[axis];
    group.ids[axis] = size ? declarations.spec_value(size) : declarations.out.word(1);
  }
  return group;
}

// The WorkgroupSize built-in needs no feature, where LocalSizeId does, but it holds for every entry point.
void write_workgroups(Assembler& out, std::span<const Workgroup> groups) {
  if (groups.empty()) return;
  const bool is_one_size = std::ranges::all_of(groups, [&](const Workgroup& g) { return g.ids == groups[0].ids; });
  for (const Workgroup& group : groups) {
    if (is_one_size || group.ids[0] == 0) {
      out.execution_modes.add(spv::OpExecutionMode, {group.function, spv::ExecutionModeLocalSize}, group.defaults);
    } else {
      out.execution_modes.add(spv::OpExecutionModeId, {group.function, spv::ExecutionModeLocalSizeId}, group.ids);
    }
  }
  if (!is_one_size || groups[0].ids[0] == 0) return;
  const u32 type = out.vector_type(out.scalar_type(ir::Type::I32), 3);
  const u32 size = out.new_id();
  out.globals.add(spv::OpSpecConstantComposite, {type, size}, groups[0].ids);
  out.decorate(size, {spv::DecorationBuiltIn, spv::BuiltInWorkgroupSize});
}

void write_entry_point(Declarations& declarations) {
  constexpr u32 kModels[] = {spv::ExecutionModelGLCompute, spv::ExecutionModelVertex, spv::ExecutionModelFragment};
  const ir::Module& module = declarations.module;
  Assembler& out = declarations.out;
  const u32 function = declarations.function(module.entry);
  std::vector<u32> rest = words_of(module.main().name);
  rest.insert(rest.end(), declarations.interface().begin(), declarations.interface().end());
  out.entry_points.add(spv::OpEntryPoint, {kModels[static_cast<u32>(module.stage)], function}, rest);
  for (const ir::Decoration& mode : module.preamble.execution_modes)
    out.execution_modes.add(spv::OpExecutionMode, {function}, mode);
}

}  // namespace

std::vector<u32> write(std::span<const ir::Module> modules) {
  if (modules.empty()) fail_invalid("there is no entry point");
  Assembler out(modules[0].preamble);
  std::vector<Workgroup> groups;
  for (const ir::Module& module : modules) {
    Declarations declarations(out, module);
    for (const ir::FunctionId id : module.functions.ids()) FunctionWriter(declarations, id).run();
    write_entry_point(declarations);
    if (module.stage == ir::Stage::Compute) groups.push_back(workgroup_of(declarations));
  }
  write_workgroups(out, groups);
  return out.finish();
}

}  // namespace weft::spirv

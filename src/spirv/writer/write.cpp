#include "spirv/writer/write.h"

#include <algorithm>

#include "spirv/writer/function_writer.h"
#include "spirv/writer/reflection.h"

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

void write_execution_mode(Assembler& out, u32 function, const ir::Decoration& mode) {
  if (mode[0] != kExecutionModeFPFastMathDefault)
    return out.execution_modes.add(spv::OpExecutionMode, {function}, mode);
  const ir::Type type = ir::float_type(mode.at(1));
  if (out.is_native(type))
    out.execution_modes.add(spv::OpExecutionModeId, {function, mode[0], out.scalar_type(type), out.word(mode.at(2))});
}

WrittenEntry write_entry_point(Declarations& declarations) {
  const ir::Module& module = declarations.module;
  Assembler& out = declarations.out;
  const u32 function = declarations.function(module.entry);
  std::vector<u32> rest = words_of(module.main().name);
  rest.insert(rest.end(), declarations.interface().begin(), declarations.interface().end());
  out.entry_points.add(spv::OpEntryPoint, {kExecutionModels[static_cast<u32>(module.stage)], function}, rest);
  for (const ir::Decoration& mode : module.preamble.execution_modes) write_execution_mode(out, function, mode);
  return {module.main().name, kExecutionModels[static_cast<u32>(module.stage)], function};
}

}  // namespace

std::vector<u32> write(std::span<const ir::Module> modules, std::span<const u32> source) {
  if (modules.empty()) fail_invalid("there is no entry point");
  Assembler out(modules[0].preamble);
  std::vector<Workgroup> groups;
  std::vector<WrittenEntry> entries;
  for (const ir::Module& module : modules) {
    Declarations declarations(out, module);
    for (const ir::FunctionId id : module.functions.ids()) FunctionWriter(declarations, id).run();
    entries.push_back(write_entry_point(declarations));
    if (module.stage == ir::Stage::Compute) groups.push_back(workgroup_of(declarations));
  }
  write_workgroups(out, groups);
  if (!source.empty()) copy_reflection(out, source, entries);
  return out.finish();
}

}  // namespace weft::spirv

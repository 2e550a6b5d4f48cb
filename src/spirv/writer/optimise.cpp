// From SPIR-V to SPIR-V.
#include <algorithm>

#include "opt/passes.h"
#include "opt/pipeline.h"
#include "spirv/writer/assembler.h"
#include "spirv/writer/write.h"

namespace weft::spirv {
namespace {

/// Vulkan has these only on 32 bits.
bool is_word_only(ir::Op op) {
  return op == ir::Op::BitCount || op == ir::Op::BitfieldReverse || op == ir::Op::FindLsb || op == ir::Op::UfindMsb ||
         op == ir::Op::IfindMsb || op == ir::Op::UbitfieldExtract || op == ir::Op::IbitfieldExtract ||
         op == ir::Op::BitfieldInsert;
}

/// Marks as lowered each op that the module's capabilities do not allow, so that no rule brings one in. The moves and
/// conversions that it already has stay.
void forbid_new_capabilities(ir::Module& module) {
  std::array<bool, ir::kTypeCount> is_allowed{};
  for (u32 type = 0; type < ir::kTypeCount; ++type)
    is_allowed[type] = has_arithmetic(module.preamble, static_cast<ir::Type>(type));
  ir::OpSet present;
  for (const ir::Function& function : module.functions)
    for (const ir::Value value : function.values())
      present.insert(function[value].op, function.source_type(function[value].args), function.type(value));

  ir::OpSet forbidden;
  for (u32 number = 0; number < ir::kOpCount; ++number) {
    const auto op = static_cast<ir::Op>(number);
    if (!ir::has(op, ir::kAlu) || op == ir::Op::Bcsel) continue;
    forbidden.insert_if(op, [&](ir::Type source, ir::Type result) {
      const bool is_legal = is_allowed[static_cast<u32>(source)] && is_allowed[static_cast<u32>(result)] &&
                            (source == ir::Type::I32 || !is_word_only(op));
      return !is_legal && !present.contains(op, source, result);
    });
  }
  for (ir::Function& function : module.functions) function.lowered.merge(forbidden);
}

void drop_lowered_capabilities(ir::Preamble& preamble, const opt::Lowerings& lowerings) {
  std::erase_if(preamble.capabilities, [&](u32 capability) {
    const bool is_for_doubles = capability == spv::CapabilityFloat64 ||
                                capability == spv::CapabilityAtomicFloat64AddEXT ||
                                capability == spv::CapabilityAtomicFloat64MinMaxEXT;
    const bool is_for_longs = capability == spv::CapabilityInt64 || capability == spv::CapabilityInt64Atomics;
    return (lowerings.soft_fp64 && is_for_doubles) || (lowerings.soft_int64 && is_for_longs);
  });
  std::erase_if(preamble.execution_modes, [&](const ir::Decoration& mode) {
    const bool is_float_control =
        mode[0] >= spv::ExecutionModeDenormPreserve && mode[0] <= spv::ExecutionModeRoundingModeRTZ;
    return lowerings.soft_fp64 && is_float_control && mode.back() == 64;
  });
}

ir::Module optimise_entry_point(std::span<const u32> words, const EntryPoint& entry, const OptimiseOptions& options) {
  // Whether to fuse stays the GPU's choice.
  ir::Module module = read(words, {.entry_point = entry.name,
                                   .fast_math = options.fast_math,
                                   .fuses = false,
                                   .keeps_unused = true,
                                   .stage = entry.stage});
  // The source's functions take pointers, whose types the IR does not keep. Soft routines, which take values, come
  // later.
  opt::inline_calls(module, opt::Inlining::Everything);
  forbid_new_capabilities(module);
  opt::optimise(module, options.passes);
  if (options.lowerings.empty()) return module;

  for (ir::Function& function : module.functions) function.lowered = {};
  opt::lower_for_target(module, options.lowerings);
  drop_lowered_capabilities(module.preamble, options.lowerings);
  forbid_new_capabilities(module);
  opt::optimise(module, options.passes);
  return module;
}

}  // namespace

std::vector<u32> optimise(std::span<const u32> words, const OptimiseOptions& options) {
  std::vector<ir::Module> modules;
  for (const EntryPoint& entry : entry_points(words))
    if (options.entry_point.empty() || options.entry_point == entry.name)
      modules.push_back(optimise_entry_point(words, entry, options));
  if (modules.empty()) fail_invalid("there is no entry point '{}'", options.entry_point);
  return write(modules);
}

}  // namespace weft::spirv

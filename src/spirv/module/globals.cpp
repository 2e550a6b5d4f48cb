#include "spirv/module/globals.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "spirv/function/fast_math.h"
#include "spirv/module/capabilities.h"
#include "spirv/opcodes.h"

namespace weft::spirv {
namespace {

// In scalars. A value that is boxed is copied by a loop, which is slower but smaller.
constexpr u32 kMaxUnboxed = 1024, kMaxUnboxedForGpus = 128;

std::optional<ir::Stage> supported_stage(u32 execution_model) {
  const u32* const found = std::ranges::find(kExecutionModels, execution_model);
  if (found == std::end(kExecutionModels)) return std::nullopt;
  return static_cast<ir::Stage>(found - kExecutionModels);
}

}  // namespace

ir::Stage stage_of(Instruction entry_point) {
  if (const std::optional<ir::Stage> stage = supported_stage(entry_point[1])) return *stage;
  fail_unsupported("the entry point '{}' is not a compute, vertex, tessellation, geometry or fragment shader",
                   entry_point.string(3));
}

Globals::Globals(Index& module_index, const ReadOptions& read_options)
    : index(module_index),
      options(read_options),
      types(index, module, options.is_for_gpu ? kMaxUnboxedForGpus : kMaxUnboxed),
      variables_(index.variables.size()),
      traits_(index.variables.size()),
      function_ids_(index.functions.size()) {
  module.preamble.version = index.binary.version();
  module.types.reserve(16);
  module.spec_values.reserve(16);
  module.variables.reserve(8);
  default_flags_.fill(options.fast_math ? ir::kAllLiberties : 0);
  choose_entry_point();
  for (const Instruction instruction : index.globals) read_or_postpone(index.current = instruction);
  index.current = {};
  if (!index.missing_capabilities.empty() &&
      std::ranges::count(module.preamble.capabilities, spv::CapabilityShader) == 0)
    fail_unsupported("{}", describe_missing(index.missing_capabilities));
  orders_zeros_ = !options.is_for_gpu && std::ranges::any_of(module.preamble.capabilities, [](u32 capability) {
    return capability == kCapabilityFloatControls2 || capability == spv::CapabilitySignedZeroInfNanPreserve;
  });

  // These name constants, which come after them.
  for (const Instruction instruction : index.globals)
    if (instruction.opcode() == spv::OpExecutionMode || instruction.opcode() == spv::OpExecutionModeId)
      read_execution_mode(index.current = instruction);
  index.current = entry_point;
  if (module.stage == ir::Stage::Compute) require(bool{module.workgroup_size[0]}, "there is no workgroup size");
  find_rivals();
  module.entry = function(entry_point[2]);
  add_captured_outputs();
}

void Globals::choose_entry_point() {
  std::string names;
  u32 match_count = 0;
  for (const Instruction in : index.globals) {
    if (in.opcode() != spv::OpEntryPoint) continue;
    index.current = in;
    if (++entry_point_count_ > 1) names += ", ";
    names += in.string(3);
    if (!options.entry_point.empty() && options.entry_point != in.string(3)) continue;
    if (options.stage && options.stage != supported_stage(in[1])) continue;
    entry_point = in;
    ++match_count;
  }
  index.current = {};
  require(entry_point_count_ != 0, "there is no entry point");
  if (match_count > 1) fail_invalid("name one of the module's entry points: {}", names);
  if (match_count == 0)
    fail_invalid("there is no entry point '{}' of the stage that is wanted; the module has: {}", options.entry_point,
                 names);
  module.stage = stage_of(entry_point);
}

// What Weft cannot read may be for another entry point.
void Globals::read_or_postpone(Instruction in) {
  try {
    read(in);
  } catch (const Error& error) {
    const Definition* const result = index.result_of(in);
    const bool may_wait = index.missing_capabilities.empty()
                              ? error.kind() == Error::Kind::Unsupported && result != nullptr
                              : error.kind() != Error::Kind::Limit;
    const bool is_workgroup_size = result != nullptr && in.opcode() != spv::OpVariable &&
                                   index.decoration(*result, spv::DecorationBuiltIn) != nullptr;
    if (!may_wait || is_workgroup_size) throw;
    if (result != nullptr) index.postpone(*result, error.what());
  }
}

void Globals::read(Instruction in) {
  ir::Preamble& preamble = module.preamble;
  switch (in.opcode()) {
    case spv::OpCapability:
      has_non_uniform_indices |= in[1] == spv::CapabilityShaderNonUniform;
      has_compute_derivatives |= in[1] == spv::CapabilityComputeDerivativeGroupLinearNV ||
                                 in[1] == spv::CapabilityComputeDerivativeGroupQuadsNV;
      return preamble.capabilities.push_back(in[1]);
    case spv::OpExtension: preamble.extensions.emplace_back(in.string(1)); return;
    case spv::OpMemoryModel:
      preamble.addressing_model = in[1];
      preamble.memory_model = in[2];
      return;
    case spv::OpSource: return in.size() > 4 ? sources.add_text(in[3], in.string(4)) : void();
    case spv::OpSourceContinued: return sources.continue_text(in.string(1));
    case spv::OpExtInst: return read_extended(in);
    case spv::OpTypeArray: return types.add(in, constants.spec_id(in[3]));
    case spv::OpTypeForwardPointer: return types.add(in);
    case spv::OpVariable: return read_variable(in);
    case spv::OpNop:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpString:
    case spv::OpSourceExtension:
    case spv::OpModuleProcessed:
    case spv::OpExtInstImport:
    case spv::OpEntryPoint:
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId:
    case kOpExtInstWithForwardRefsKHR: return;
    default: break;
  }
  if (Types::is_type(in.opcode())) return types.add(in);
  if (!Constants::is_constant(in.opcode())) fail_unsupported("this instruction is not supported outside a function");
  constants.add(in);
  const Annotation* const built_in = index.decoration(index[in[2]], spv::DecorationBuiltIn);
  if (built_in != nullptr && built_in->literal() == spv::BuiltInWorkgroupSize) read_workgroup_size(index[in[2]]);
}

void Globals::read_extended(Instruction in) {
  if (instruction_set(in[3]) != InstructionSet::DebugInfo) return;
  const auto text = [&](u32 at) { return index[in[at]].instruction.string(2); };
  if (in[4] == NonSemanticShaderDebugInfo100DebugSource && in.size() > 6) sources.add_text(in[5], text(6));
  if (in[4] == NonSemanticShaderDebugInfo100DebugSourceContinued) sources.continue_text(text(5));
}

void Globals::read_workgroup_size(const Definition& constant) {
  const TypeInfo& type = types.of(constant);
  require(type.scalar == ir::Type::I32 && type.count == 3, "the workgroup size is not three 32-bit integers");
  if (module.stage != ir::Stage::Compute) return;
  for (u32 axis = 0; axis < 3; ++axis)
    module.workgroup_size[axis] = constants.spec_id(constants.scalars(constant)[axis]);
}

void Globals::read_execution_mode(Instruction in) {
  if (in[1] != entry_point[2]) return;
  if (!index.missing_capabilities.empty() && !is_supported_execution_mode(in[2]))
    fail_unsupported("the entry point has the execution mode numbered {}", in[2]);
  switch (in[2]) {
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId:
      // A constant that is the WorkgroupSize built-in takes precedence.
      if (module.workgroup_size[0]) return;
      for (u32 axis = 0; axis < 3; ++axis) {
        const u32 operand = in[3 + axis];
        const ir::SpecId size =
            in.opcode() == spv::OpExecutionMode ? module.literal(operand) : constants.spec_id(operand);
        require(operand != 0 && module.spec_values[size].type == ir::Type::I32, "a workgroup size is not positive");
        module.workgroup_size[axis] = size;
      }
      return;
    case kExecutionModeFPFastMathDefault: {
      const ir::Type type = types[in[3]].scalar;
      const auto mode = static_cast<u32>(constants.literal(in[4]));
      require(ir::is_float(type), "FPFastMathDefault is for a type that is not a float");
      default_flags_[static_cast<u32>(type)] = flags_of_fast_math(mode);
      return module.preamble.execution_modes.push_back({in[2], ir::bit_width(type), mode});
    }
    case spv::ExecutionModeSignedZeroInfNanPreserve:
      default_flags_[static_cast<u32>(ir::float_type(in[3]))] &= ir::kRealAlgebra;
      break;
    default: break;
  }
  if (in.opcode() == spv::OpExecutionMode)
    module.preamble.execution_modes.emplace_back(in.from(2).begin(), in.from(2).end());
}

ir::FunctionId Globals::function(u32 id) {
  const Definition& definition = index[id];
  if (definition.opcode() != spv::OpFunction || definition.entry == kNone) fail_invalid("%{} is not a function", id);
  ir::FunctionId& known = function_ids_[definition.entry];
  if (!known) {
    known = ir::FunctionId(functions.size());
    functions.push_back(&index.functions[definition.entry]);
  }
  return known;
}

InstructionSet Globals::instruction_set(u32 id) {
  Definition& definition = index[id];
  if (definition.opcode() != spv::OpExtInstImport) fail_invalid("%{} is not an instruction set", id);
  if (definition.entry == kNone) {
    const std::string_view name = definition.instruction.string(2);
    InstructionSet set = InstructionSet::Ignored;
    if (name == "GLSL.std.450") {
      set = InstructionSet::Glsl;
    } else if (name == "NonSemantic.DebugPrintf") {
      set = InstructionSet::Printf;
    } else if (name == "NonSemantic.Shader.DebugInfo.100") {
      set = InstructionSet::DebugInfo;
    } else if (!name.starts_with("NonSemantic.") && name != "OpenCL.DebugInfo.100" && name != "DebugInfo") {
      fail_unsupported("the instruction set {} is not supported", name);
    }
    definition.entry = static_cast<u32>(set);
  }
  return static_cast<InstructionSet>(definition.entry);
}

}  // namespace weft::spirv

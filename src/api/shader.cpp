#include "weft/shader.h"

#include <algorithm>

#include "access.h"
#include "base/float_mode.h"
#include "binding/constants.h"
#include "binding/descriptors.h"
#include "engine.h"
#include "glsl/compile.h"
#include "kernel_state.h"
#include "numbers.h"
#include "opt/options.h"
#include "runtime/debugger.h"
#include "spirv/reader.h"
#include "spirv/writer/write.h"

namespace weft {

struct Shader::State {
  std::vector<u32> words;
  SourceOptions options;
  ir::Module module;
};

namespace {

glsl::Options glsl_options(const SourceOptions& options) {
  return {.defines = options.defines, .include_folders = options.include_folders, .debug_info = options.debug_info};
}

ir::Module read_module(std::span<const u32> words, const SourceOptions& options, bool keeps_variables = false) {
  const FloatMode mode;  // Folding computes on this CPU.
  spirv::ReadOptions chosen{.entry_point = options.entry_point, .fast_math = options.fast_math, .keeps_unused = true};
  chosen.keeps_variables = keeps_variables;
  return spirv::read(words, chosen);
}

opt::SpecOverride override_for(const ir::Module& module, const CompileOptions::Constant& given) {
  const ir::SpecValue& spec = binding::find_constant(module, given.name);
  return {spec.constant_id, api::bits_as(given.value, binding::type_of(spec), given.name)};
}

Binding::Kind kind_of(const ir::Variable& variable, const ir::DataType& type) {
  if (variable.storage == ir::Storage::Buffer) return Binding::Kind::StorageBuffer;
  if (variable.storage == ir::Storage::Uniform) return Binding::Kind::UniformBuffer;
  return type.kind == ir::DataType::Kind::Sampler ? Binding::Kind::Sampler : Binding::Kind::Image;
}

Binding describe_binding(const binding::Descriptors& descriptors, ir::VariableId id) {
  const ir::Variable& variable = descriptors.module.variables[id];
  const binding::DataTypes& types = descriptors.types;
  const ir::DataTypeId type = descriptors.type_of(id);
  const std::string name = descriptors.name_of({id});
  return {.name = name.substr(0, name.find('[')),
          .type = types.describe(type),
          .kind = kind_of(variable, types[type]),
          .set = variable.set,
          .binding = variable.binding,
          .count = descriptors.is_array(id) ? static_cast<u32>(types.element_count(variable.type, 0)) : 1,
          .is_writable = !variable.is_readonly && (variable.storage == ir::Storage::Buffer || types[type].is_storage),
          .is_used = descriptors.is_used(id),
          .fixed_bytes = types.byte_size(type, 0),
          .array_stride = types.tail(type).value_or(binding::DataTypes::Tail()).stride};
}

}  // namespace

Shader::Shader(std::vector<u32> words, const SourceOptions& options) {
  ir::Module module = read_module(words, options);
  state_ = std::make_shared<State>(State{std::move(words), options, std::move(module)});
}

Shader Shader::load(const std::string& path, const SourceOptions& options) {
  const FloatMode mode;
  return {glsl::load(path, glsl_options(options)), options};
}

Shader Shader::from_glsl(std::string_view source, const SourceOptions& options) {
  const FloatMode mode;
  return {glsl::compile(source, glsl_options(options)), options};
}

Shader Shader::from_spirv(std::span<const u32> words, const SourceOptions& options) {
  return {{words.begin(), words.end()}, options};
}

std::span<const u32> Shader::spirv() const { return state_->words; }

std::vector<Binding> Shader::bindings() const {
  const ir::Module& module = state_->module;
  const binding::Descriptors descriptors(module, binding::used_variables(module));
  std::vector<Binding> bindings;
  for (const ir::VariableId id : module.variables.ids())
    if (has_descriptor(module.variables[id].storage)) bindings.push_back(describe_binding(descriptors, id));
  std::stable_sort(bindings.begin(), bindings.end(), [](const Binding& a, const Binding& b) {
    return std::pair(a.set, a.binding) < std::pair(b.set, b.binding);
  });
  return bindings;
}

std::vector<PushConstant> Shader::push_constants() const {
  const binding::DataTypes types(state_->module);
  std::vector<PushConstant> constants;
  for (const ir::Variable& variable : state_->module.variables) {
    if (variable.storage != ir::Storage::Push) continue;
    for (size_t i = 0; i < types[variable.type].members.size(); ++i) {
      const ir::Member& member = types[variable.type].members[i];
      constants.push_back({types.member_name(variable.type, i), types.describe(member.type), member.offset,
                           static_cast<u32>(types.byte_size(member.type, 0))});
    }
  }
  return constants;
}

std::vector<SpecialisationConstant> Shader::specialisation_constants() const {
  std::vector<SpecialisationConstant> constants;
  for (const ir::SpecValue& spec : state_->module.spec_values)
    if (spec.op == ir::Op::Spec)
      constants.push_back({spec.name, name_of(binding::type_of(spec)), spec.constant_id,
                           format_scalar(spec.bits, binding::type_of(spec))});
  return constants;
}

Kernel Shader::compile(const CompileOptions& options) const {
  return api::Access::compile(*this, options, runtime::default_coverage());
}

Kernel api::Access::compile(const Shader& shader, const CompileOptions& options, runtime::Coverage* coverage) {
  const Shader::State& source = *shader.state_;
  ir::Module module = options.check ? read_module(source.words, source.options, true) : source.module;
  if (module.stage != ir::Stage::Compute) fail_unsupported("only a compute shader can be compiled to a kernel");
  if (!(options.timeout_seconds >= 0))
    fail_invalid("the time limit is {}: expected a number of seconds", options.timeout_seconds);
  opt::Options chosen{.robust = options.robust, .debug = runtime::default_debug_options()};
  if (options.timeout_seconds != 0) chosen.debug.timeout_seconds = options.timeout_seconds;
  chosen.subgroup_size = options.subgroup_size != 0 ? options.subgroup_size : runtime::default_subgroup_size();
  for (const CompileOptions::Constant& constant : options.constants)
    chosen.spec_overrides.push_back(override_for(module, constant));

  const runtime::Engine engine = options.check ? runtime::Engine::Checker : api::engine_for(options.engine);
  check::Suppressions suppressions =
      options.check ? check::Suppressions::read(options.suppressions) : check::Suppressions();
  if (coverage != nullptr) coverage->count(module);
  return Kernel(std::make_shared<Kernel::State>(Kernel::State{binding::used_variables(module), chosen,
                                                              runtime::Kernel(std::move(module), chosen, engine),
                                                              std::move(suppressions)}));
}

Shader Shader::optimised(const Lowerings& lowerings) const {
  const FloatMode mode;
  spirv::OptimiseOptions chosen;
  chosen.entry_point = state_->options.entry_point;
  chosen.fast_math = state_->options.fast_math;
  chosen.lowerings = {lowerings.soft_fp64, lowerings.soft_int64, lowerings.ops};
  return from_spirv(spirv::optimise(state_->words, chosen), state_->options);
}

const ir::Module& api::Access::module(const Shader& shader) { return shader.state_->module; }

Extent Kernel::workgroup_size() const {
  const std::array<u32, 3> size = state_->kernel.local_size();
  return {size[0], size[1], size[2]};
}

}  // namespace weft

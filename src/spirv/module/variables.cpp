// SPIR-V's variables as the module's.
#include <algorithm>

#include "spirv/module/capabilities.h"
#include "spirv/module/globals.h"

namespace weft::spirv {
namespace {

ir::Storage storage_of(u32 storage_class, const TypeInfo& contents) {
  switch (storage_class) {
    case spv::StorageClassUniformConstant: return ir::Storage::Resource;
    case spv::StorageClassUniform: return contents.is_buffer_block ? ir::Storage::Buffer : ir::Storage::Uniform;
    case spv::StorageClassStorageBuffer: return ir::Storage::Buffer;
    case spv::StorageClassPushConstant: return ir::Storage::Push;
    case spv::StorageClassWorkgroup: return ir::Storage::Shared;
    case spv::StorageClassPrivate: return ir::Storage::Private;
    case spv::StorageClassFunction: return ir::Storage::Temporary;
    case spv::StorageClassInput: return ir::Storage::Input;
    case spv::StorageClassOutput: return ir::Storage::Output;
    default: fail_unsupported("variables of storage class {} are not supported", storage_class);
  }
}

bool is_buffer_class(u32 storage_class) {
  return storage_class == spv::StorageClassUniform || storage_class == spv::StorageClassStorageBuffer;
}

/// What one descriptor of a variable of this type is.
const TypeInfo& without_array(const TypeInfo& type) {
  return type.is(spv::OpTypeArray) || type.is(spv::OpTypeRuntimeArray) ? *type.element : type;
}

void check_contents(ir::Storage storage, const TypeInfo& type) {
  const TypeInfo& one = without_array(type);
  if (ir::has_descriptor(storage) && one.is(spv::OpTypeArray))
    fail_unsupported("arrays of arrays of descriptors are not supported");
  if (storage == ir::Storage::Resource)
    return require(one.has_refs && !one.is_aggregate() && !one.is(spv::OpTypePointer),
                   "a UniformConstant variable is not an image or a sampler");
  if (type.has_refs)
    fail_unsupported("images, samplers and logical pointers can be kept only in small function and private variables");
  if (ir::has_descriptor(storage)) return require(one.is_block, "a buffer variable is not a block");
  require(storage != ir::Storage::Push || type.is_block, "a push constant variable is not a block");
  require(!type.is_unsized, "a runtime array stands outside a buffer");
}

bool all_members_have(const ir::DataType& type, u32 decoration) {
  return !type.members.empty() && std::ranges::all_of(type.members, [&](const ir::Member& member) {
    return ir::find_decoration(member.decorations, decoration).has_value();
  });
}

}  // namespace

void Globals::read_variable(Instruction in) {
  const TypeInfo& pointer = types[in[1]];
  const u32 storage = in[3];
  require(storage == pointer.storage && storage != spv::StorageClassFunction,
          "a variable's storage class is not its type's, or is Function outside a function");
  const TypeInfo* inner = &types.pointee(pointer);
  if (types.is_passed_by_value(pointer) && index.variables[index[in[2]].variable].is_used)
    private_refs.push_back(in[2]);
  // Each entry point has its own choice, and SPIR-V 1.4, which the capability needs, lists its variables.
  if (storage == spv::StorageClassWorkgroup && inner->is_block && !shared_has_layout_) {
    index.spend(interface().size() / 16);
    shared_has_layout_ =
        std::ranges::count(module.preamble.capabilities, spv::CapabilityWorkgroupMemoryExplicitLayoutKHR) != 0 &&
        (module.preamble.version < 0x10400 || std::ranges::count(interface(), in[2]) != 0);
  }
  if (storage != spv::StorageClassInput && storage != spv::StorageClassOutput) return;
  while (inner->is(spv::OpTypeArray)) inner = inner->element;
  inner->is_stage_block = inner->is_block;
}

bool Globals::is_restrict(const Definition& declaration) const {
  if (index.decoration(declaration, spv::DecorationRestrict) != nullptr) return true;
  const TypeInfo& block = without_array(types.pointee(types.of(declaration)));
  u32 count = 0;
  index.for_each_annotation(*block.definition, [&](const Annotation& annotation) {
    index.spend(1);
    count += annotation.decoration == spv::DecorationRestrict;
  });
  return count >= block.length;
}

// Any two bindings may name the same bytes, unless either is `restrict`. So may an address or a texel buffer.
void Globals::find_rivals() {
  std::vector<u32> buffers;
  u32 writer_count = index.writes_images || module.preamble.addressing_model != spv::AddressingModelLogical;
  for (u32 i = 0; i < index.variables.size(); ++i) {
    const Instruction in = index.variables[i].declaration;
    if (!is_buffer_class(in.optional(3)) || !index.variables[i].is_used || index.is_postponed(in[2])) continue;
    index.current = in;
    traits_[i].has_rival = !is_restrict(index[in[2]]);
    if (!traits_[i].has_rival) continue;
    buffers.push_back(i);
    // An array of descriptors is its own rival.
    if (index.variables[i].is_written()) writer_count += types.pointee(types[in[1]]).is_block ? 1 : 2;
  }
  for (const u32 i : buffers) traits_[i].has_rival = writer_count > (index.variables[i].is_written() ? 1 : 0);
  index.current = entry_point;
}

ir::DataTypeId Globals::pointee_data_type(const TypeInfo& pointer) {
  return types.data_type(types.pointee(pointer), has_layout(pointer.storage));
}

std::vector<ir::DataTypeId> Globals::pointee_layouts(const TypeInfo& pointer) {
  std::vector<ir::DataTypeId> layouts{pointee_data_type(pointer)};
  if (pointer.carries_layout && has_layout(pointer.storage))
    types.append_matrix_layouts(types.pointee(pointer), layouts);
  return layouts;
}

void Globals::add_decorations(const Definition& declaration, ir::Variable& variable) const {
  index.for_each_annotation(declaration, [&](const Annotation& annotation) {
    switch (annotation.decoration) {
      case Annotation::kName: variable.name = string_in(annotation.literals); break;
      case spv::DecorationDescriptorSet: variable.set = annotation.literal(); break;
      case spv::DecorationBinding: variable.binding = annotation.literal(); break;
      case spv::DecorationCounterBuffer: {
        // The counter is named by its set and binding, since its id is not kept.
        ir::Decoration& kept = variable.decorations.emplace_back(1, annotation.decoration);
        for (const u32 number : {spv::DecorationDescriptorSet, spv::DecorationBinding}) {
          const Annotation* const found = index.decoration(index[annotation.literal()], number);
          kept.push_back(found != nullptr ? found->literal() : 0);
        }
        break;
      }
      default:
        variable.decorations.push_back(kept_decoration(annotation));
        if (variable.storage >= ir::Storage::Input && !index.missing_capabilities.empty() &&
            !is_supported_on_interface(variable.decorations.back()))
          fail_unsupported("the input or output %{} has a decoration or is a built-in that needs it", declaration.id);
    }
  });
  const ir::DataType* contents = &module.types[variable.type];
  if (ir::has_descriptor(variable.storage) && contents->element) contents = &module.types[contents->element];
  index.spend(contents->members.size());
  const auto has = [&](u32 decoration) {
    return ir::find_decoration(variable.decorations, decoration) || all_members_have(*contents, decoration);
  };
  variable.is_readonly = variable.storage == ir::Storage::Uniform || variable.storage == ir::Storage::Push ||
                         (ir::has_descriptor(variable.storage) && has(spv::DecorationNonWritable));
  variable.is_writeonly = has(spv::DecorationNonReadable);
  variable.is_coherent = has(spv::DecorationCoherent) || has(spv::DecorationVolatile);
}

ir::Variable Globals::describe(const Definition& declaration) {
  const Instruction in = declaration.instruction;
  const TypeInfo& pointer = types.of(declaration);
  const TypeInfo& contents = types.pointee(pointer);
  ir::Variable variable{.storage = storage_of(pointer.storage, without_array(contents))};
  check_contents(variable.storage, contents);
  variable.type = pointee_data_type(pointer);
  add_decorations(declaration, variable);
  variable.is_aliased = variable.storage == ir::Storage::Shared && contents.is_block && shared_has_layout_;
  if (in.size() > 4 && (variable.storage == ir::Storage::Shared || variable.storage == ir::Storage::Private)) {
    variable.is_zeroed = index[in[4]].opcode() == spv::OpConstantNull;
    require(variable.is_zeroed || variable.storage == ir::Storage::Private, "shared memory starts as other than null");
  }
  return variable;
}

ir::VariableId Globals::variable(const Definition& declaration) {
  ir::VariableId& known = variables_[declaration.variable];
  if (known) return known;
  ir::Variable variable = describe(declaration);
  MemoryTraits& traits = traits_[declaration.variable];
  traits.has_rival |= variable.storage != ir::Storage::Buffer ||
                      ir::find_decoration(variable.decorations, spv::DecorationAliased).has_value();
  const bool is_constant = variable.storage == ir::Storage::Uniform || variable.storage == ir::Storage::Push;
  traits.is_constant = is_constant || is_constant_class(declaration.instruction[3]);
  const bool is_coherent_buffer = variable.is_coherent && ir::has_descriptor(variable.storage);
  if (is_coherent_buffer || ir::find_decoration(variable.decorations, spv::DecorationVolatile)) {
    traits.flags = ir::kVolatile;
  } else if (is_constant || (variable.is_readonly && !traits.has_rival)) {
    traits.flags = ir::kInvariant;
  }
  return known = module.variables.add(std::move(variable));
}

bool Globals::is_table(const Definition& declaration) const {
  const VariableUse& use = index.variables[declaration.variable];
  const TypeInfo& pointer = types.of(declaration);
  if (pointer.storage != spv::StorageClassFunction && pointer.storage != spv::StorageClassPrivate) return false;
  const TypeInfo& type = types.pointee(pointer);
  if (use.constant == 0 || use.is_changed || type.has_refs || !(use.needs_memory || type.is(spv::OpTypeArray)))
    return false;
  if (!options.keeps_variables || use.declaration.size() > 4 || !use.is_read_unset) return true;
  // The checker must see a read that the store may not have come before.
  const auto starts = [&](const FunctionInfo& function) { return function.first_block == use.first_set; };
  return pointer.storage == spv::StorageClassPrivate ? starts(*functions[0])
                                                     : std::ranges::any_of(index.functions, starts);
}

ir::VariableId Globals::table(const Definition& constant, std::string_view name) {
  tables_.resize(index.slot_count());
  ir::VariableId& known = tables_[index.slot(constant)];
  if (known) return known;
  const TypeInfo& type = types.of(constant);
  check_contents(ir::Storage::Private, type);
  ir::Variable variable{.name = std::string(name), .type = types.data_type(type, false), .is_readonly = true};
  for (ConstantScalar& scalar : constants.scalars(constant)) variable.table.push_back(constants.spec_id(scalar));
  variable.is_zeroed = variable.table.empty();
  return known = module.variables.add(std::move(variable));
}

// An output that is never written still takes its room in a transform feedback buffer, and gives the buffer's stride.
void Globals::add_captured_outputs() {
  if (!ir::find_decoration(module.preamble.execution_modes, spv::ExecutionModeXfb)) return;
  for (const u32 id : interface()) {
    const Instruction in = index[id].instruction;
    if (in.opcode() == spv::OpVariable && in[3] == spv::StorageClassOutput) variable(index[id]);
  }
}

void Globals::add_unused_variables() {
  for (const u32 id : interface()) {
    const Definition& declaration = index[id];
    require(declaration.opcode() == spv::OpVariable, "an entry point's interface names something that is no variable");
    const u32 storage = declaration.instruction[3];
    const bool is_stage_variable = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
    const Annotation* const built_in = index.decoration(declaration, spv::DecorationBuiltIn);
    if (is_stage_variable && (built_in == nullptr || storage == spv::StorageClassOutput)) variable(declaration);
  }
  for (const VariableUse& use : index.variables) {
    const u32 storage = use.declaration[3];
    const bool is_resource = is_buffer_class(storage) || storage == spv::StorageClassUniformConstant ||
                             storage == spv::StorageClassPushConstant;
    // Another entry point keeps those that it uses.
    if (is_resource && (entry_point_count_ == 1 || (!use.is_used && storage != spv::StorageClassPushConstant)))
      variable(index[use.declaration[2]]);
  }
}

}  // namespace weft::spirv

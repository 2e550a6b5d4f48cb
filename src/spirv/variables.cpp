// SPIR-V's variables as the module's.
#include <algorithm>

#include "spirv/globals.h"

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
  if (type.has_refs) fail_unsupported("images, samplers and logical pointers in memory are not supported");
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

void Globals::find_rivals() {
  struct View {
    u64 binding;
    u32 variable;
  };
  std::vector<View> views;
  views.reserve(std::min<size_t>(index.variables.size(), 16));
  for (u32 i = 0; i < index.variables.size(); ++i) {
    const Instruction declaration = index.variables[i].declaration;
    if (!is_buffer_class(declaration.optional(3))) continue;
    const auto literal = [&](u32 decoration) -> u64 {
      const Annotation* const found = index.decoration(index[declaration[2]], decoration);
      return found != nullptr ? found->literal() : 0;
    };
    views.push_back({literal(spv::DecorationDescriptorSet) << 32 | literal(spv::DecorationBinding), i});
  }
  std::ranges::sort(views, {}, &View::binding);
  const auto is_written = [&](const View& view) { return index.variables[view.variable].is_written(); };
  for (auto first = views.begin(); first != views.end();) {
    const auto end = std::find_if(first, views.end(), [&](const View& view) { return view.binding != first->binding; });
    const auto writer_count = std::count_if(first, end, is_written);
    for (; first != end; ++first) traits_[first->variable].has_rival = writer_count > (is_written(*first) ? 1 : 0);
  }
}

ir::DataTypeId Globals::pointee_data_type(const TypeInfo& pointer) {
  const bool has_layout = is_buffer_class(pointer.storage) || pointer.is_address() ||
                          pointer.storage == spv::StorageClassPushConstant ||
                          (pointer.storage == spv::StorageClassWorkgroup && shared_has_layout_);
  return types.data_type(types.pointee(pointer), has_layout);
}

void Globals::add_decorations(const Definition& declaration, ir::Variable& variable) const {
  index.for_each_annotation(declaration, [&](const Annotation& annotation) {
    switch (annotation.decoration) {
      case Annotation::kName: variable.name = string_in(annotation.literals); break;
      case spv::DecorationDescriptorSet: variable.set = annotation.literal(); break;
      case spv::DecorationBinding: variable.binding = annotation.literal(); break;
      default: variable.decorations.push_back(kept_decoration(annotation));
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
  variable.is_aliased = variable.storage == ir::Storage::Shared && contents.is_block;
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
  return use.constant != 0 && !use.is_changed && (use.needs_memory || types.pointee(pointer).is(spv::OpTypeArray));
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

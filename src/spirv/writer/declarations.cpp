#include "spirv/writer/declarations.h"

#include <map>

#include "spirv/opcodes.h"

namespace weft::spirv {
namespace {

using TypeKind = ir::DataType::Kind;

bool is_array(const ir::DataType& type) { return type.kind == TypeKind::Array || type.kind == TypeKind::RuntimeArray; }
bool is_stage_variable(ir::Storage storage) { return storage == ir::Storage::Input || storage == ir::Storage::Output; }

}  // namespace

u32 alu_opcode(ir::Op op, ir::Type source) {
  if (op == ir::Op::Bcsel) return spv::OpSelect;
  return source == ir::Type::Bool ? opcode_for(kLogicRows, op) : opcode_for(kAluRows, op);
}

Declarations::Declarations(Assembler& assembler, const ir::Module& source)
    : out(assembler),
      module(source),
      types_(source.types.size()),
      is_buffer_block_(source.types.size()),
      spec_values_(source.spec_values.size()),
      variables_(source.variables.size()),
      is_in_interface_(source.variables.size()) {
  for (u32 i = 0; i < module.functions.size(); ++i) functions_.add(out.new_id());
  for (const ir::SpecValue& value : module.spec_values)
    if (value.op == ir::Op::Spec) out.spec_constant(value);
  for (const ir::Variable& variable : module.variables) {
    if (variable.storage != ir::Storage::Buffer || storage_class(variable.storage) != spv::StorageClassUniform)
      continue;
    const ir::DataType& type = module.types[variable.type];
    is_buffer_block_[is_array(type) ? type.element : variable.type] = 1;
  }
  for (const ir::VariableId id : module.variables.ids()) {
    const ir::Storage storage = module.variables[id].storage;
    if (is_stage_variable(storage)) use_variable(id);
    if (ir::has_descriptor(storage) || storage == ir::Storage::Push) variable(id);
  }
  name_counters();
}

// HLSL gives some buffers a counter in another, which the IR names by its set and binding.
void Declarations::name_counters() {
  std::map<ir::Decoration, u32> buffers;
  for (const ir::VariableId id : module.variables.ids())
    if (const ir::Variable& it = module.variables[id]; it.storage == ir::Storage::Buffer)
      buffers[{spv::DecorationCounterBuffer, it.set, it.binding}] = variables_[id];
  for (const ir::VariableId id : module.variables.ids())
    for (const ir::Decoration& decoration : module.variables[id].decorations)
      if (const auto counter = buffers.find(decoration); counter != buffers.end() && variables_[id] != 0)
        out.decorate(variables_[id], {spv::DecorationCounterBuffer, counter->second});
}

u32 Declarations::storage_class(ir::Storage storage) const {
  switch (storage) {
    case ir::Storage::Buffer:
      return out.preamble.version >= 0x10300 || out.has_extension("SPV_KHR_storage_buffer_storage_class") ||
                     out.has_extension("SPV_KHR_variable_pointers")
                 ? spv::StorageClassStorageBuffer
                 : spv::StorageClassUniform;
    case ir::Storage::Uniform: return spv::StorageClassUniform;
    case ir::Storage::Resource: return spv::StorageClassUniformConstant;
    case ir::Storage::Push: return spv::StorageClassPushConstant;
    case ir::Storage::Shared: return spv::StorageClassWorkgroup;
    case ir::Storage::Private: return spv::StorageClassPrivate;
    case ir::Storage::Temporary: return spv::StorageClassFunction;
    case ir::Storage::Input: return spv::StorageClassInput;
    default: return spv::StorageClassOutput;
  }
}

u32 Declarations::type(ir::DataTypeId id) {
  constexpr u32 kMaxWrittenTypeDepth = 1024;
  if (types_[id] != 0) return types_[id];
  if (++type_depth_ > kMaxWrittenTypeDepth) fail_limit("types nest deeper than the limit of {}", kMaxWrittenTypeDepth);
  types_[id] = write_type(id);
  while (type_depth_ == 1 && !forward_pointers_.empty()) {
    const ir::DataTypeId pointer = forward_pointers_.back();
    forward_pointers_.pop_back();
    const u32 pointee = type(module.types[pointer].element);
    out.globals.add(spv::OpTypePointer, {types_[pointer], spv::StorageClassPhysicalStorageBuffer, pointee});
  }
  --type_depth_;
  return types_[id];
}

u32 Declarations::write_type(ir::DataTypeId id) {
  const ir::DataType& data = module.types[id];
  const u32 stride = data.has_layout ? data.stride : 0;
  const auto count = [&] { return static_cast<u32>(module.value_of(data.length)); };
  switch (data.kind) {
    case TypeKind::Scalar: return out.scalar_type(data.scalar, data.is_signed);
    case TypeKind::Vector: return out.vector_type(type(data.element), count());
    case TypeKind::Matrix: return out.type(spv::OpTypeMatrix, {type(data.element), count()});
    case TypeKind::Array: return out.type(spv::OpTypeArray, {type(data.element), spec_value(data.length)}, stride);
    case TypeKind::RuntimeArray: return out.type(spv::OpTypeRuntimeArray, {type(data.element)}, stride);
    case TypeKind::Struct: return write_struct(id);
    case TypeKind::Address: {
      if (types_[data.element] != 0 || module.types[data.element].kind != TypeKind::Struct)
        return out.type(spv::OpTypePointer, {spv::StorageClassPhysicalStorageBuffer, type(data.element)}, data.stride);
      // The struct may hold this very pointer.
      const u32 pointer = out.new_id();
      out.globals.add(spv::OpTypeForwardPointer, {pointer, spv::StorageClassPhysicalStorageBuffer});
      if (data.stride != 0) out.decorate(pointer, {spv::DecorationArrayStride, data.stride});
      forward_pointers_.push_back(id);
      return pointer;
    }
    case TypeKind::Image: {
      const u32 dim = kDimNumbers[static_cast<u32>(data.image.dim)];
      return out.type(spv::OpTypeImage,
                      {out.scalar_type(data.image.texel, data.image.is_signed != 0), dim, data.is_depth,
                       data.image.is_arrayed, data.is_multisampled, data.is_storage ? 2U : 1U, data.image.format});
    }
    case TypeKind::Sampler: return out.type(spv::OpTypeSampler);
    default: return out.type(spv::OpTypeSampledImage, {type(data.element)});
  }
}

u32 Declarations::write_struct(ir::DataTypeId id) {
  const ir::DataType& data = module.types[id];
  std::vector<u32> members;
  members.reserve(data.members.size());
  for (const ir::Member& member : data.members) members.push_back(type(member.type));
  const u32 result = out.new_id();
  out.globals.add(spv::OpTypeStruct, {result}, members);
  out.name(result, data.name);
  if (data.is_block)
    out.decorate(result, {is_buffer_block_[id] != 0 ? spv::DecorationBufferBlock : spv::DecorationBlock});
  for (u32 i = 0; i < members.size(); ++i) {
    const ir::Member& member = data.members[i];
    out.name_member(result, i, member.name);
    for (const ir::Decoration& decoration : member.decorations) out.decorate_member(result, i, decoration);
    if (!data.has_layout) continue;
    out.decorate_member(result, i, {spv::DecorationOffset, member.offset});
    decorate_matrix(result, i, member.type);
  }
  return result;
}

const ir::DataType& Declarations::without_arrays(ir::DataTypeId id) const {
  while (is_array(module.types[id])) id = module.types[id].element;
  return module.types[id];
}

bool Declarations::needs_holder(ir::DataTypeId id) const {
  const ir::DataType& inner = without_arrays(id);
  if (inner.kind == TypeKind::Matrix) return inner.has_layout;
  return inner.kind == TypeKind::Vector && inner.has_layout &&
         inner.stride != ir::byte_size(module.types[inner.element].scalar);
}

u32 Declarations::holder(ir::DataTypeId id) {
  if (holders_.grow_to(id) != 0) return holders_[id];
  const ir::DataType& data = module.types[id];
  const bool is_column = data.kind == TypeKind::Vector;
  const u32 member = is_column ? out.type(spv::OpTypeMatrix, {type(id), 2}) : type(id);
  const u32 block = holders_[id] = out.new_id();
  out.globals.add(spv::OpTypeStruct, {block, member});
  out.decorate(block, {spv::DecorationBlock});
  out.decorate_member(block, 0, {spv::DecorationOffset, 0});
  if (is_column) {
    out.decorate_member(block, 0, {spv::DecorationRowMajor});
    out.decorate_member(block, 0, {spv::DecorationMatrixStride, data.stride});
  } else {
    decorate_matrix(block, 0, id);
  }
  return block;
}

void Declarations::decorate_matrix(u32 id, u32 member, ir::DataTypeId member_type) {
  const ir::DataType& matrix = without_arrays(member_type);
  if (matrix.kind != TypeKind::Matrix) return;
  const ir::DataType& column = module.types[matrix.element];
  const bool is_row_major = column.has_layout && column.stride > matrix.stride;
  out.decorate_member(id, member, {is_row_major ? spv::DecorationRowMajor : spv::DecorationColMajor});
  out.decorate_member(id, member, {spv::DecorationMatrixStride, is_row_major ? column.stride : matrix.stride});
}

// By a stack of our own, because a chain of expressions may be as long as the module.
u32 Declarations::spec_value(ir::SpecId id) {
  std::vector<ir::SpecId> wanted;
  if (spec_values_[id] == 0) wanted.push_back(id);
  while (!wanted.empty()) {
    const ir::SpecId next = wanted.back();
    for (const ir::SpecId arg : module.spec_values[next].args)
      if (arg && spec_values_[arg] == 0) wanted.push_back(arg);
    if (wanted.back() != next) continue;
    spec_values_[next] = write_spec_value(module.spec_values[next]);
    wanted.pop_back();
  }
  return spec_values_[id];
}

// A specialisation constant cannot be a bitcast, but a sum may have either sign.
u32 Declarations::signed_spec_value(ir::SpecId id) {
  const ir::Type type = module.spec_values[id].type;
  return out.constant(spv::OpSpecConstantOp, out.scalar_type(type, true),
                      {spv::OpIAdd, spec_value(id), out.literal(type, 0)});
}

u32 Declarations::write_spec_value(const ir::SpecValue& value) {
  if (value.op == ir::Op::Const) return out.literal(value.type, value.bits);
  const u32 type = out.scalar_type(value.type);
  if (value.op == ir::Op::Spec) {
    const u32 given = out.spec_constant(value);
    if (!value.is_signed || !ir::is_int(value.type)) return given;
    return out.constant(spv::OpSpecConstantOp, type, {spv::OpIAdd, given, out.literal(value.type, 0)});
  }
  std::vector<u32> operands{alu_opcode(value.op, module.spec_values[value.args[0]].type)};
  if (operands[0] == 0) fail_unsupported("{} cannot be written in a specialisation constant", ir::name_of(value.op));
  for (const ir::SpecId arg : value.args)
    if (arg) operands.push_back(spec_values_[arg]);
  return out.constant(spv::OpSpecConstantOp, type, operands);
}

/// Takes the type's scalars from the front of `entries`. Clears `is_literal` if one of them is not.
u32 Declarations::table_constant(ir::DataTypeId id, std::span<const ir::SpecId>& entries, bool& is_literal) {
  const ir::DataType& data = module.types[id];
  if (data.kind == TypeKind::Address) fail_unsupported("a constant table of addresses cannot be written");
  if (data.kind == TypeKind::Scalar) {
    const ir::SpecId entry = std::exchange(entries, entries.subspan(1))[0];
    if (module.spec_values[entry].op == ir::Op::Const)
      return out.literal(data.scalar, module.spec_values[entry].bits, data.is_signed);
    is_literal = false;
    return data.is_signed ? signed_spec_value(entry) : spec_value(entry);
  }
  bool are_literal = true;
  std::vector<u32> parts(data.element ? module.value_of(data.length) : data.members.size());
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = table_constant(data.element ? data.element : data.members[i].type, entries, are_literal);
  is_literal &= are_literal;
  return out.constant(are_literal ? spv::OpConstantComposite : spv::OpSpecConstantComposite, type(id), parts);
}

u32 Declarations::variable(ir::VariableId id) {
  if (variables_[id] != 0) return variables_[id];
  const ir::Variable& source = module.variables[id];
  const u32 storage = storage_class(source.storage);
  const u32 pointer = out.pointer_type(storage, type(source.type));
  std::vector<u32> initialiser;
  if (source.is_zeroed) initialiser = {out.constant(spv::OpConstantNull, type(source.type))};
  if (std::span<const ir::SpecId> entries = source.table; !entries.empty()) {
    bool is_literal = true;
    initialiser = {table_constant(source.type, entries, is_literal)};
  }
  const u32 result = variables_[id] = out.new_id();
  out.globals.add(spv::OpVariable, {pointer, result, storage}, initialiser);
  out.name(result, source.name);
  for (const ir::Decoration& decoration : source.decorations)
    if (decoration[0] != spv::DecorationCounterBuffer) out.decorate(result, decoration);
  if (ir::has_descriptor(source.storage)) {
    out.decorate(result, {spv::DecorationDescriptorSet, source.set});
    out.decorate(result, {spv::DecorationBinding, source.binding});
  }
  return result;
}

u32 Declarations::use_variable(ir::VariableId id) {
  const bool is_listed = out.preamble.version >= 0x10400 || is_stage_variable(module.variables[id].storage);
  if (is_listed && std::exchange(is_in_interface_[id], 1) == 0) interface_.push_back(variable(id));
  return variable(id);
}

void Declarations::annotate_temporary(u32 id, const ir::Variable& source) {
  out.name(id, source.name);
  if (ir::find_decoration(source.decorations, spv::DecorationRelaxedPrecision)) out.relax(id);
  // SPIR-V asks each variable that holds addresses whether they may alias.
  if (without_arrays(source.type).kind == TypeKind::Address) out.decorate(id, {spv::DecorationAliasedPointer});
}

u32 Declarations::built_in(u32 number, u32 value_type) {
  for (const auto& [known, id] : built_ins_)
    if (known == number) return id;
  const u32 pointer = out.pointer_type(spv::StorageClassInput, value_type);
  const u32 id = built_ins_.emplace_back(number, out.new_id()).second;
  out.globals.add(spv::OpVariable, {pointer, id, spv::StorageClassInput});
  out.decorate(id, {spv::DecorationBuiltIn, number});
  if (module.stage == ir::Stage::Fragment) out.decorate(id, {spv::DecorationFlat});
  interface_.push_back(id);
  return id;
}

}  // namespace weft::spirv

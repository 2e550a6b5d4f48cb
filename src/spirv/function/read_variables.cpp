// Where paths start: variables, constant tables, and the boxes that hold large values.
#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

// A larger variable stays in memory until a pass finds that splitting it pays.
constexpr u32 kMaxLocalsInAVariable = 128;

}  // namespace

Lvalue FunctionReader::table_place(const Definition& constant, std::string_view name) {
  const ir::VariableId table = globals_.table(constant, name);
  return {.kind = Lvalue::Kind::Table,
          .traits = {.flags = ir::kInvariant},
          .type = &types_.of(constant),
          .ref = b_.emit(ir::Op::Variable, ir::Type::Ref, {}, table.index),
          .data = globals_.module.variables[table].type};
}

Lvalue FunctionReader::variable_place(const Definition& declaration) {
  const TypeInfo& pointer = types_.of(declaration);
  const TypeInfo& type = types_.pointee(pointer);
  if (globals_.is_table(declaration)) {
    const Definition& constant = index_[index_.variables[declaration.variable].constant];
    types_.require_same(type, types_.of(constant));
    return table_place(constant, index_.name(declaration));
  }
  const Annotation* const built_in =
      pointer.storage == spv::StorageClassInput ? index_.decoration(declaration, spv::DecorationBuiltIn) : nullptr;
  // A GPU may be any device of its group.
  const bool stays_an_input =
      built_in != nullptr && built_in->literal() == spv::BuiltInDeviceIndex && globals_.options.is_for_gpu;
  if (built_in != nullptr && !stays_an_input && is_computed_built_in(built_in->literal())) {
    require(type.is_scalar_or_vector() && type.scalar == ir::Type::I32, "a built-in is not of 32-bit integers");
    return {.kind = Lvalue::Kind::BuiltIn, .type = &type, .built_in = built_in->literal()};
  }
  const ir::VariableId id = globals_.variable(declaration);
  const ir::Variable& variable = globals_.module.variables[id];
  if (globals_.module.stage == ir::Stage::Compute && variable.storage >= ir::Storage::Input && !stays_an_input)
    fail_unsupported("the input or output '{}' (%{}) is not supported in a compute shader", variable.name,
                     declaration.id);
  const ir::Op op = variable.storage == ir::Storage::Temporary ? ir::Op::Temporary : ir::Op::Variable;
  return {.traits = globals_.traits(declaration),
          .is_descriptor_array = ir::has_descriptor(variable.storage) && type.is_aggregate() && !type.is_block,
          .storage = pointer.storage,
          .type = &type,
          .ref = b_.emit(op, ir::Type::Ref, {}, id.index),
          .data = variable.type};
}

Lvalue FunctionReader::new_locals(const TypeInfo& type, std::span<ir::Value> values) {
  for (ir::Value& value : values) value = b_.local(value);
  return {.kind = Lvalue::Kind::Locals, .type = &type, .locals = values.data()};
}

void FunctionReader::declare_variable(const Definition& declaration) {
  const Instruction in = declaration.instruction;
  const TypeInfo& pointer = types_.of(declaration);
  const TypeInfo& type = types_.pointee(pointer);
  require(pointer.storage == spv::StorageClassFunction, "a variable in a function is not of the Function class");
  const VariableUse& use = index_.variables[declaration.variable];
  if (!use.is_used) return;

  const bool is_plain = !use.needs_memory && !is_copied_by_loop(type) && type.count <= kMaxLocalsInAVariable &&
                        !globals_.options.keeps_variables && !globals_.is_table(declaration);
  const bool is_locals = is_plain || types_.is_passed_by_value(pointer);
  define(declaration.id, is_locals ? new_locals(type, zeros(type)) : variable_place(declaration));
  if (in.size() > 4) store_id(place(declaration.id), in[4]);
}

Lvalue FunctionReader::box_place(const TypeInfo& type, ir::Value ref) {
  return {.type = &type, .ref = ref, .data = types_.data_type(type, false)};
}

ir::Value FunctionReader::new_box(const TypeInfo& type) {
  require(!type.is_unsized, "a value holds a runtime array");
  if (type.has_refs) fail_unsupported("an array of images, samplers or pointers this large cannot be a value");
  index_.spend(sizeof(ir::Variable) / 4);
  const ir::VariableId box =
      globals_.module.variables.add({.storage = ir::Storage::Temporary, .type = types_.data_type(type, false)});
  return b_.emit(ir::Op::Temporary, ir::Type::Ref, {}, box.index);
}

}  // namespace weft::spirv

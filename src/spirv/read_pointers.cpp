// Pointers, as the places that they point to.
#include "spirv/function_reader.h"

namespace weft::spirv {
namespace {

// A larger variable stays in memory until a pass finds that splitting it pays.
constexpr u32 kMaxLocalsInAVariable = 128;

}  // namespace

Place FunctionReader::place(u32 pointer) {
  const Definition& definition = index_[pointer];
  const Binding& bound = visible_binding(definition);
  if (bound.place != nullptr) return *bound.place;

  // The path is not known, so neither are the decorations along it.
  const TypeInfo& type = types_.of(definition);
  Place place{.type = &types_.pointee(type), .ref = bound.values[0], .data = globals_.pointee_data_type(type)};
  require(!place.type->has_refs || type.storage == spv::StorageClassUniformConstant,
          "a pointer that is passed on points to an image, a sampler or a logical pointer");
  if (type.is_address()) place.ref = b_.emit(ir::Op::Deref, ir::Type::Ref, {place.ref}, place.data.index);
  if (type.storage == spv::StorageClassStorageBuffer && index_.has_coherent_memory) place.traits.flags = ir::kVolatile;
  place.is_descriptor_array = place.type->has_refs && place.type->is_aggregate();
  return place;
}

ir::Value FunctionReader::pointer_value(const Place& place, const TypeInfo& pointer) {
  if (place.kind != Place::Kind::Memory) fail_invalid("a pointer to a built-in or a texel is passed on");
  if (pointer.is_address()) return b_.emit(ir::Op::Address, ir::Type::I64, {place.ref});
  if (place.data != globals_.pointee_data_type(pointer))
    fail_unsupported("passing on a pointer to a matrix in a buffer, or into one, is not supported");
  return place.ref;
}

Place FunctionReader::table_place(const Definition& constant, std::string_view name) {
  const ir::VariableId table = globals_.table(constant, name);
  return {.kind = Place::Kind::Table,
          .traits = {ir::kInvariant, true},
          .type = &types_.of(constant),
          .ref = b_.emit(ir::Op::Variable, ir::Type::Ref, {}, table.index),
          .data = globals_.module.variables[table].type};
}

Place FunctionReader::variable_place(const Definition& declaration) {
  const TypeInfo& pointer = types_.of(declaration);
  const TypeInfo& type = types_.pointee(pointer);
  if (globals_.is_table(declaration)) {
    const Definition& constant = index_[index_.variables[declaration.variable].constant];
    types_.require_same(type, types_.of(constant));
    return table_place(constant, index_.name(declaration));
  }
  if (pointer.storage == spv::StorageClassInput) {
    const Annotation* const built_in = index_.decoration(declaration, spv::DecorationBuiltIn);
    if (built_in != nullptr && is_computed_built_in(built_in->literal())) {
      require(type.is_scalar_or_vector() && type.scalar == ir::Type::I32, "a built-in is not of 32-bit integers");
      return {.kind = Place::Kind::BuiltIn, .type = &type, .built_in = built_in->literal()};
    }
  }
  const ir::VariableId id = globals_.variable(declaration);
  const ir::Variable& variable = globals_.module.variables[id];
  if (globals_.module.stage == ir::Stage::Compute && variable.storage >= ir::Storage::Input)
    fail_unsupported("the input or output '{}' (%{}) is not supported in a compute shader", variable.name,
                     declaration.id);
  const ir::Op op = variable.storage == ir::Storage::Temporary ? ir::Op::Temporary : ir::Op::Variable;
  return {.traits = globals_.traits(declaration),
          .is_descriptor_array = ir::has_descriptor(variable.storage) && type.is_aggregate() && !type.is_block,
          .type = &type,
          .ref = b_.emit(op, ir::Type::Ref, {}, id.index),
          .data = variable.type};
}

void FunctionReader::declare_variable(const Definition& declaration) {
  const Instruction in = declaration.instruction;
  const TypeInfo& pointer = types_.of(declaration);
  const TypeInfo& type = types_.pointee(pointer);
  require(pointer.storage == spv::StorageClassFunction, "a variable in a function is not of the Function class");
  const VariableUse& use = index_.variables[declaration.variable];
  if (!use.is_used) return;

  const bool can_be_locals = !use.needs_memory && !type.is_boxed && type.count <= kMaxLocalsInAVariable;
  if (can_be_locals && (type.has_refs || (!globals_.options.keeps_variables && !globals_.is_table(declaration)))) {
    const std::span<ir::Value> locals = zeros(type);
    for (ir::Value& local : locals) local = b_.local(local);
    define(declaration.id, {.kind = Place::Kind::Locals, .type = &type, .locals = locals.data()});
  } else {
    define(declaration.id, variable_place(declaration));
  }
  if (in.size() > 4) store_id(place(declaration.id), in[4]);
}

Place FunctionReader::box_place(const TypeInfo& type, ir::Value ref) {
  return {.type = &type, .ref = ref, .data = types_.data_type(type, false)};
}

ir::Value FunctionReader::new_box(const TypeInfo& type) {
  require(!type.is_unsized, "a value holds a runtime array");
  if (type.has_refs) fail_unsupported("an array of images or samplers this large cannot be a value");
  index_.spend(sizeof(ir::Variable) / 4);
  const ir::VariableId box =
      globals_.module.variables.add({.storage = ir::Storage::Temporary, .type = types_.data_type(type, false)});
  return b_.emit(ir::Op::Temporary, ir::Type::Ref, {}, box.index);
}

Place FunctionReader::step(Place place, ir::Value at) {
  const TypeInfo& whole = *place.type;
  const std::optional<u64> literal = b_.function().constant(at);
  const bool is_struct = whole.is(spv::OpTypeStruct);
  require(literal || !is_struct, "a struct's member is chosen by something other than a constant");
  place.type = whole.part(is_struct ? *literal : 0).type;

  if (place.kind == Place::Kind::BuiltIn) {
    place.ref = at;
  } else if (place.kind == Place::Kind::Locals) {
    require(literal || place.locals == nullptr, "an access chain comes before the one that it continues");
    const bool is_inside = place.locals != nullptr && *literal < whole.length;
    place.locals = is_inside ? place.locals + whole.part(*literal).first_scalar : nullptr;
  } else if (is_struct) {
    const ir::Step member{place.data, static_cast<u32>(*literal)};
    const ir::Member& found = globals_.module.types[place.data].members[member.index];
    index_.spend(found.decorations.size() / 16);
    for (const ir::Decoration& decoration : found.decorations) {
      if (decoration[0] == spv::DecorationCoherent || decoration[0] == spv::DecorationVolatile)
        place.traits = {ir::kVolatile, true};
      if (decoration[0] == spv::DecorationNonWritable && !place.traits.has_rival && place.traits.flags == 0)
        place.traits.flags = ir::kInvariant;
    }
    place.data = found.type;
    place.ref = b_.emit(ir::Op::Member, ir::Type::Ref, {place.ref}, ir::to_imm(member));
  } else {
    // Front ends disagree on which id carries NonUniform, so any index that could be is taken to be.
    const bool may_differ = place.is_descriptor_array && !literal && globals_.has_non_uniform_indices;
    place.ref = b_.emit(ir::Op::Element, ir::Type::Ref, {place.ref, at}, ir::to_imm(ir::Step{place.data}),
                        may_differ ? ir::kNonUniform : 0);
    place.data = globals_.module.types[place.data].element;
    place.is_descriptor_array = false;
  }
  return place;
}

Place FunctionReader::step(const Place& place, std::span<const u32> literals) {
  Place inner = place;
  for (const u32 literal : literals) inner = step(inner, b_.word(literal));
  return inner;
}

void FunctionReader::read_access_chain(Instruction in) {
  const TypeInfo& base_type = types_.of(index_[in[3]]);
  Place at = place(in[3]);
  // An index is signed, but a narrow unsigned one with its top bit set is meant as it reads.
  const auto index = [&](u32 id) { return word(scalar(id, 'i'), types_.of(index_[id]).is_signed); };
  u32 first_step = 4;
  if (in.opcode() == spv::OpPtrAccessChain || in.opcode() == spv::OpInBoundsPtrAccessChain) {
    require(at.kind == Place::Kind::Memory && !at.type->has_refs && !at.is_descriptor_array,
            "OpPtrAccessChain moves a pointer that is not to an array's element");
    const ir::Value count = scalar(in[first_step++], 'i');
    if (base_type.is_address() && b_.type(count) == ir::Type::I64) {
      const ir::Value bytes = b_.alu(ir::Op::Imul, {count, b_.constant(ir::Type::I64, base_type.stride)});
      const ir::Value moved = b_.alu(ir::Op::Iadd, {pointer_value(at, base_type), bytes});
      at.ref = b_.emit(ir::Op::Deref, ir::Type::Ref, {moved}, at.data.index);
    } else if (!b_.function().is_constant(count, 0)) {
      at.ref = b_.emit(ir::Op::Neighbour, ir::Type::Ref, {at.ref, word(count, true)},
                       ir::to_imm(ir::Step{at.data, base_type.stride}));
    }
  }
  for (const u32 id : in.from(first_step)) at = step(at, index(id));
  const TypeInfo& type = result_type(in);
  require(type.storage == base_type.storage, "an access chain changes the storage class");
  types_.require_same(types_.pointee(type), *at.type);
  define(in[2], at);
}

void FunctionReader::read_pointer_comparison(Instruction in) {
  const TypeInfo& pointer = types_.of(index_[in[3]]);
  types_.require_same(pointer, types_.of(index_[in[4]]));
  if (pointer.storage != spv::StorageClassStorageBuffer && !pointer.is_address())
    fail_unsupported("comparing pointers to anything but buffers is not supported");
  const ir::Value a = b_.emit(ir::Op::Address, ir::Type::I64, {place(in[3]).ref});
  const ir::Value b = b_.emit(ir::Op::Address, ir::Type::I64, {place(in[4]).ref});
  if (in.opcode() != spv::OpPtrDiff)
    return define_checked(in, {b_.alu(in.opcode() == spv::OpPtrEqual ? ir::Op::Ieq : ir::Op::Ine, {a, b})});
  const ir::Type type = result_type(in).scalar;
  require(ir::is_int(type) && pointer.stride != 0, "OpPtrDiff needs an integer result and an ArrayStride");
  const ir::Value count =
      b_.alu(ir::Op::Idiv, {b_.alu(ir::Op::Isub, {a, b}), b_.constant(ir::Type::I64, pointer.stride)});
  define_checked(in, {type == ir::Type::I64 ? count : b_.alu(ir::Op::I2i, type, {count})});
}

}  // namespace weft::spirv

// Pointers, as the places that they point to.
//
// A matrix takes its layout from the member that holds it, so its pointer's type does not say where its scalars lie.
// Where such a pointer is passed on, a number that names the layout goes with it, and it points to a choice of places,
// one for each layout that the module has. The optimiser folds the choice away unless the layouts really differ.
#include <algorithm>

#include "spirv/function/function_reader.h"

namespace weft::spirv {

Lvalue FunctionReader::place(u32 pointer) {
  const Definition& definition = index_[pointer];
  const TypeInfo& type = types_.of(definition);
  const TypeInfo& pointee = types_.pointee(type);
  const Binding& bound = visible_binding(definition);
  if (bound.place != nullptr) return *bound.place;

  // The path is not known, so neither are the decorations along it.
  require(!pointee.has_refs || type.storage == spv::StorageClassUniformConstant,
          "a variable pointer points to an image, a sampler or a logical pointer");
  Lvalue place{.storage = type.storage, .type = &pointee};
  place.is_descriptor_array = pointee.has_refs && pointee.is_aggregate();
  place.traits.is_constant = is_constant_class(type.storage);
  if (type.storage == spv::StorageClassStorageBuffer && index_.has_coherent_memory) place.traits.flags = ir::kVolatile;
  const auto laid_out_as = [&](ir::DataTypeId data) {
    place.data = data;
    place.ref =
        type.is_address() ? b_.emit(ir::Op::Deref, ir::Type::Ref, {bound.values[0]}, data.index) : bound.values[0];
    return place;
  };
  if (!type.carries_layout) return laid_out_as(globals_.pointee_data_type(type));
  const std::vector<ir::DataTypeId> layouts = globals_.pointee_layouts(type);
  return choice(layouts.size(), bound.values[1], [&](u32 i) { return laid_out_as(layouts[i]); });
}

Values FunctionReader::pointer_values(const Lvalue& place, const TypeInfo& pointer) {
  if (place.kind == Lvalue::Kind::Choice)
    return choose_among(place, [&](const Lvalue& option) { return pointer_values(option, pointer); });
  if (place.kind == Lvalue::Kind::Locals)
    fail_unsupported("passing on a pointer into a variable that holds an image or a logical pointer is not supported");
  if (place.kind != Lvalue::Kind::Memory) fail_invalid("a pointer to a built-in or a texel is passed on");
  const std::vector<ir::DataTypeId> layouts = globals_.pointee_layouts(pointer);
  const auto layout = std::ranges::find(layouts, place.data);
  require(layout != layouts.end(), "a pointer's type is not that of what it points to");
  const std::span<ir::Value> values = allocate(pointer.count);
  values[0] = pointer.is_address() ? b_.emit(ir::Op::Address, ir::Type::I64, {place.ref}) : place.ref;
  if (pointer.carries_layout) values[1] = b_.word(layout - layouts.begin());
  return values;
}

Lvalue FunctionReader::choice(size_t count, ir::Value number, const std::function<Lvalue(u32)>& option) {
  if (const std::optional<u64> known = b_.function().constant(number)) return option(*known < count ? *known : 0);
  index_.spend(count * sizeof(Lvalue) / 4);
  auto* const options = static_cast<Lvalue*>(arena_.allocate(count * sizeof(Lvalue), alignof(Lvalue)));
  for (u32 i = 0; i < count; ++i) new (options + i) Lvalue(option(i));

  Lvalue chosen = options[0];
  const auto is_alike = [&](const Lvalue& it) { return it.kind == Lvalue::Kind::Memory && it.data == chosen.data; };
  if (std::all_of(options, options + count, is_alike)) {
    const std::span<ir::Value> refs = allocate(count);
    for (u32 i = 0; i < count; ++i) refs[i] = options[i].ref;
    chosen.ref = choose(refs, number);
    return chosen;
  }
  chosen.kind = Lvalue::Kind::Choice;
  chosen.ref = number;
  chosen.options = options;
  chosen.option_count = static_cast<u32>(count);
  return chosen;
}

Values FunctionReader::choose_among(const Lvalue& choice, const std::function<Values(const Lvalue&)>& values_of) {
  const Values first = values_of(choice.options[0]);
  const std::span<ir::Value> chosen = allocate(first.size());
  std::ranges::copy(first, chosen.begin());
  for (u32 i = 1; i < choice.option_count; ++i) {
    const Values values = values_of(choice.options[i]);
    const ir::Value is_it = b_.alu(ir::Op::Ieq, {choice.ref, b_.word(i)});
    for (size_t k = 0; k < chosen.size(); ++k) chosen[k] = select(is_it, values[k], chosen[k]);
  }
  return chosen;
}

Lvalue FunctionReader::step(Lvalue place, ir::Value at) {
  if (place.kind == Lvalue::Kind::Choice)
    return choice(place.option_count, place.ref, [&](u32 i) {
      Lvalue option = place.options[i];
      option.traits = place.traits;
      return step(option, at);
    });
  const TypeInfo& whole = *place.type;
  const std::optional<u64> literal = b_.function().constant(at);
  const bool is_struct = whole.is(spv::OpTypeStruct);
  require(literal || !is_struct, "a struct's member is chosen by something other than a constant");
  const TypeInfo* const part = whole.part(is_struct ? *literal : 0).type;
  if (place.kind == Lvalue::Kind::Locals && place.locals != nullptr && !literal)
    return choice(whole.length, at, [&](u32 i) { return step(place, b_.word(i)); });

  place.type = part;
  place.stride = whole.stride;
  if (place.kind == Lvalue::Kind::BuiltIn) {
    place.ref = at;
  } else if (place.kind == Lvalue::Kind::Locals) {
    const bool is_inside = place.locals != nullptr && *literal < whole.length;
    place.locals = is_inside ? place.locals + whole.part(*literal).first_scalar : nullptr;
  } else if (is_struct) {
    const ir::Step member{place.data, static_cast<u32>(*literal)};
    const ir::Member& found = globals_.module.types[place.data].members[member.index];
    index_.spend(found.decorations.size() / 16);
    for (const ir::Decoration& decoration : found.decorations) {
      if (decoration[0] == spv::DecorationCoherent || decoration[0] == spv::DecorationVolatile)
        place.traits.make_volatile();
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

Lvalue FunctionReader::step(const Lvalue& place, std::span<const u32> literals) {
  Lvalue inner = place;
  for (const u32 literal : literals) inner = step(inner, b_.word(literal));
  return inner;
}

// In memory that Weft lays out, a decoration means nothing. Elsewhere a front end may leave it to the array.
u32 FunctionReader::stride_of(const TypeInfo& pointer, const Lvalue& place) const {
  if (!globals_.has_layout(pointer.storage)) return 0;
  if (pointer.stride != 0) return pointer.stride;
  return place.stride != 0 ? place.stride : place.type->usual_stride();
}

Lvalue FunctionReader::neighbour(Lvalue place, ir::Value count, u32 stride) {
  if (place.kind == Lvalue::Kind::Choice)
    return choice(place.option_count, place.ref, [&](u32 i) { return neighbour(place.options[i], count, stride); });
  require(place.kind == Lvalue::Kind::Memory && !place.type->has_refs && !place.is_descriptor_array,
          "OpPtrAccessChain moves a pointer that is not to an array's element");
  if (place.storage == spv::StorageClassPhysicalStorageBuffer && b_.type(count) == ir::Type::I64 && stride != 0) {
    const ir::Value bytes = b_.alu(ir::Op::Imul, {count, b_.constant(ir::Type::I64, stride)});
    const ir::Value moved = b_.alu(ir::Op::Iadd, {b_.emit(ir::Op::Address, ir::Type::I64, {place.ref}), bytes});
    place.ref = b_.emit(ir::Op::Deref, ir::Type::Ref, {moved}, place.data.index);
  } else {
    place.ref = b_.emit(ir::Op::Neighbour, ir::Type::Ref, {place.ref, word(count, true)},
                        ir::to_imm(ir::Step{place.data, stride}));
  }
  return place;
}

void FunctionReader::read_access_chain(Instruction in) {
  const TypeInfo& base_type = types_.of(index_[in[3]]);
  Lvalue at = place(in[3]);
  // An index is signed, but a narrow unsigned one with its top bit set is meant as it reads.
  const auto index = [&](u32 id) { return word(scalar(id, 'i'), types_.of(index_[id]).is_signed); };
  u32 first_step = 4;
  if (in.opcode() == spv::OpPtrAccessChain || in.opcode() == spv::OpInBoundsPtrAccessChain) {
    const ir::Value count = scalar(in[first_step++], 'i');
    if (!b_.function().is_constant(count, 0)) at = neighbour(at, count, stride_of(base_type, at));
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
  require(pointer.is_address() || pointer.storage == spv::StorageClassStorageBuffer ||
              pointer.storage == spv::StorageClassWorkgroup,
          "pointers that are compared point to neither a buffer nor shared memory");
  const std::array both{operand(in[3])[0], operand(in[4])[0]};
  if (in.opcode() != spv::OpPtrDiff) {
    const ir::Value is_same =
        b_.emit(pointer.is_address() ? ir::Op::Ieq : ir::Op::SameRef, ir::Type::Bool, Values(both));
    return define_checked(in, {in.opcode() == spv::OpPtrEqual ? is_same : b_.alu(ir::Op::Inot, {is_same})});
  }
  const ir::Type type = result_type(in).scalar;
  require(ir::is_int(type), "OpPtrDiff needs an integer result");
  const Lvalue first = place(in[3]);
  const ir::Step step{first.data, std::max(stride_of(pointer, first), stride_of(pointer, place(in[4])))};
  if (!pointer.is_address())
    return define_checked(in, {b_.emit(ir::Op::Distance, type, Values(both), ir::to_imm(step))});
  require(step.index != 0, "OpPtrDiff needs an ArrayStride");
  ir::Value count = b_.alu(ir::Op::Idiv, {b_.alu(ir::Op::Isub, Values(both)), b_.constant(ir::Type::I64, step.index)});
  define_checked(in, {alu(ir::Op::I2i, type, {&count, 1})});
}

}  // namespace weft::spirv

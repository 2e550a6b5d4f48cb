// Loads, stores, atomics and barriers.
#include <algorithm>
#include <bit>

#include "spirv/function_reader.h"

namespace weft::spirv {

bool FunctionReader::read_memory(Instruction in) {
  const auto semantics = [&](u32 at) { return static_cast<u16>(globals_.constants.literal(in[at])); };
  switch (in.opcode()) {
    case spv::OpLoad: read_load(in); break;
    case spv::OpStore: read_store(in); break;
    case spv::OpCopyMemory: read_copy_memory(in); break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: read_access_chain(in); break;
    case spv::OpArrayLength: read_array_length(in); break;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: read_pointer_comparison(in); break;
    case spv::OpControlBarrier:
      b_.emit(ir::Op::Barrier, ir::Type::Void, {},
              ir::to_imm(ir::Fence{scope_operand(in[1]), scope_operand(in[2]), semantics(3)}));
      break;
    case spv::OpMemoryBarrier:
      b_.emit(ir::Op::Fence, ir::Type::Void, {},
              ir::to_imm(ir::Fence{ir::Scope::Invocation, scope_operand(in[1]), semantics(2)}));
      break;
    default:
      if (in.opcode() != spv::OpAtomicStore && !is_atomic_with_result(in.opcode())) return false;
      const AtomicRow* const row = find_row(kAtomicRows, in.opcode());
      if (row == nullptr) return false;
      read_atomic(in, *row);
  }
  return true;
}

ir::Scope FunctionReader::scope_operand(u32 id) {
  const u32* const found = std::ranges::find(kScopeNumbers, globals_.constants.literal(id));
  if (found == std::end(kScopeNumbers)) fail_unsupported("scope {} is not supported", globals_.constants.literal(id));
  return static_cast<ir::Scope>(found - kScopeNumbers);
}

Place FunctionReader::accessed(u32 pointer, u32 memory_operands) {
  Place at = place(pointer);
  if (memory_operands == 0) return at;
  // Shared memory is always coherent: only a barrier can make a write to it known.
  u32 coherent = spv::MemoryAccessVolatileMask;
  if (types_.of(index_[pointer]).storage != spv::StorageClassWorkgroup)
    coherent |= spv::MemoryAccessMakePointerAvailableMask | spv::MemoryAccessMakePointerVisibleMask;
  if ((memory_operands & coherent) != 0) at.traits = {ir::kVolatile, true};
  return at;
}

void FunctionReader::define_from(Instruction in, const Place& place) {
  types_.require_same(result_type(in), *place.type);
  if (place.type->is_boxed) return copy(box_of(in), place);
  define(in, load(place));
}

Values FunctionReader::load(const Place& place) {
  require(place.kind != Place::Kind::Texel, "a texel pointer is loaded from");
  if (place.kind == Place::Kind::BuiltIn) return load_built_in(place);
  if (place.kind == Place::Kind::Locals && place.locals == nullptr) return zeros(*place.type);
  const std::span<ir::Value> values = allocate(place.type->count);
  if (place.kind == Place::Kind::Locals) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = b_.get(place.locals[i]);
  } else {
    load_into(place, values.data());
  }
  return values;
}

ir::Value* FunctionReader::load_into(const Place& place, ir::Value* values) {
  const TypeInfo& type = *place.type;
  index_.spend(1);
  if (type.is_composite()) {
    for (u32 i = 0; i < type.length; ++i) values = load_into(step(place, b_.word(i)), values);
    return values;
  }
  // An image or a sampler is the path to it.
  if (type.has_refs) return std::fill_n(values, type.count, place.ref);
  *values = b_.emit(ir::Op::Load, type.scalar, {place.ref}, 0, place.traits.flags);
  return values + 1;
}

void FunctionReader::store(const Place& place, Operand value) {
  types_.require_same(*place.type, value.type);
  switch (place.kind) {
    case Place::Kind::Memory:
      require(!value.type.has_refs, "an image or a sampler is stored");
      if (value.type.is_boxed) return copy(place, box_place(value.type, value[0]));
      store_from(place, value.values.data());
      return;
    case Place::Kind::Locals:
      for (size_t i = 0; place.locals != nullptr && i < value.size(); ++i) b_.set(place.locals[i], value[i]);
      return;
    case Place::Kind::Table: return;  // it holds this constant from the start
    case Place::Kind::BuiltIn:
    case Place::Kind::Texel: fail_invalid("a built-in input or a texel pointer is stored to");
  }
}

// WGSL's compilers clear each array by storing a null, which needs no zeroed copy to be read from.
void FunctionReader::store_id(const Place& place, u32 id) {
  const TypeInfo& type = types_.of(index_[id]);
  if (!type.is_boxed || index_[id].opcode() != spv::OpConstantNull) return store(place, operand(id));
  types_.require_same(*place.type, type);
  copy(place, {.kind = Place::Kind::Locals, .type = &type});
}

const ir::Value* FunctionReader::store_from(const Place& place, const ir::Value* values) {
  index_.spend(1);
  if (place.type->is_composite()) {
    for (u32 i = 0; i < place.type->length; ++i) values = store_from(step(place, b_.word(i)), values);
    return values;
  }
  b_.emit(ir::Op::Store, ir::Type::Void, {place.ref, *values}, 0, place.traits.flags & ir::kVolatile);
  return values + 1;
}

void FunctionReader::copy(const Place& to, const Place& from) {
  const TypeInfo& type = *from.type;
  index_.spend(1);
  require(!type.is_unsized, "a runtime array is copied");
  if (!type.is_boxed) return store(to, {type, load(from)});
  if (type.is(spv::OpTypeStruct)) {
    for (u32 i = 0; i < type.length; ++i) copy(step(to, b_.word(i)), step(from, b_.word(i)));
    return;
  }
  const ir::SpecValue& length = globals_.module.spec_values[type.array_length];
  const ir::Value end =
      type.length != 0 ? b_.word(type.length) : word(b_.emit(ir::Op::Spec, length.type, {}, type.array_length.index));
  const ir::Value loop = b_.begin_loop({b_.word(0)});
  const ir::Value at = b_.function().params(loop)[0];
  b_.exit_if(b_.alu(ir::Op::Uge, {at, end}), loop);
  copy(step(to, at), step(from, at));
  b_.repeat(loop, {b_.alu(ir::Op::Iadd, {at, b_.word(1)})});
  b_.end();
}

/// Whether a boxed value is only loaded to be stored by the next instruction, and so needs no box. Two buffers might
/// overlap in part.
bool FunctionReader::is_copied_straight(Instruction load) {
  if (load.opcode() != spv::OpLoad || !result_type(load).is_boxed) return false;
  const Instruction store = load.next();
  if (store.opcode() != spv::OpStore || store[2] != load[2] || binding(index_[load[2]]).use_count != 1) return false;
  return std::ranges::any_of(std::array{load[3], store[1]}, [&](u32 pointer) {
    const u32 storage = types_.of(index_[pointer]).storage;
    return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
  });
}

void FunctionReader::read_load(Instruction in) {
  const Place from = accessed(in[3], in.optional(4));
  if (!is_copied_straight(in)) return define_from(in, from);
  const Place to = accessed(in.next()[1], in.next().optional(3));
  types_.require_same(*to.type, *from.type);
  copy(to, from);
}

void FunctionReader::read_store(Instruction in) {
  const Instruction source = index_[in[2]].instruction;
  if (source.next() != in || !is_copied_straight(source)) store_id(accessed(in[1], in.optional(3)), in[2]);
}

void FunctionReader::read_copy_memory(Instruction in) {
  constexpr u32 kTakeAnOperand = u32{spv::MemoryAccessAlignedMask} | spv::MemoryAccessMakePointerAvailableMask |
                                 spv::MemoryAccessMakePointerVisibleMask;
  const u32 first = in.optional(3);
  const u32 second = in.optional(4 + std::popcount(first & kTakeAnOperand));
  const Place to = accessed(in[1], first);
  const Place from = accessed(in[2], first | second);
  types_.require_same(*to.type, *from.type);
  copy(to, from);
}

void FunctionReader::read_array_length(Instruction in) {
  const Place block = place(in[3]);
  require(block.kind == Place::Kind::Memory && block.type->is(spv::OpTypeStruct), "OpArrayLength needs a buffer");
  const Place array = step(block, b_.word(in[4]));
  require(array.type->is(spv::OpTypeRuntimeArray), "OpArrayLength needs a runtime array");
  define_checked(in, {b_.emit(ir::Op::ArrayLength, ir::Type::I32, {array.ref}, array.data.index)});
}

void FunctionReader::read_atomic(Instruction in, const AtomicRow& row) {
  const bool is_store = row.kind == ir::AtomicKind::Store;
  const u32 first = is_store ? 1 : 3;
  const Place at = place(in[first]);
  const ir::Type type = at.type->scalar;
  const bool is_float_allowed = row.is_float || row.kind <= ir::AtomicKind::Exchange;
  require((at.kind == Place::Kind::Memory || at.kind == Place::Kind::Texel) && at.type->is_scalar() &&
              ir::byte_size(type) >= 4 && (ir::is_float(type) ? is_float_allowed : ir::is_int(type) && !row.is_float),
          "an atomic does not fit what its pointer points to");
  const auto number = [&](u32 position) {
    const Operand value = operand(in[position]);
    types_.require_same(*at.type, value.type);
    return value[0];
  };
  ir::Value value = b_.undef(type);
  ir::Value comparand = value;
  if (row.kind == ir::AtomicKind::CompareExchange) {
    value = number(7);
    comparand = number(8);
  } else if (in.opcode() == spv::OpAtomicIIncrement || in.opcode() == spv::OpAtomicIDecrement) {
    value = b_.constant(type, 1);
  } else if (row.kind != ir::AtomicKind::Load) {
    value = number(first + 3);
  }
  const ir::Atomic atomic{row.kind, scope_operand(in[first + 1]),
                          static_cast<u16>(globals_.constants.literal(in[first + 2]))};
  const ir::Value old = b_.emit(ir::Op::Atomic, type, {at.ref, value, comparand}, ir::to_imm(atomic));
  if (!is_store) define_checked(in, {old});
}

}  // namespace weft::spirv

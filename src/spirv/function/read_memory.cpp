// Loads, stores, atomics and barriers.
#include <algorithm>
#include <bit>

#include "spirv/function/function_reader.h"

namespace weft::spirv {

bool FunctionReader::read_memory(Instruction in) {
  const auto semantics = [&](u32 at) { return static_cast<u16>(globals_.constants.literal(in[at])); };
  switch (in.opcode()) {
    case spv::OpLoad: define_from(in, accessed(in[3], in.optional(4))); break;
    case spv::OpStore: store_id(accessed(in[1], in.optional(3)), in[2]); break;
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

Lvalue FunctionReader::accessed(u32 pointer, u32 memory_operands) {
  Lvalue at = place(pointer);
  if (memory_operands == 0) return at;
  // Shared memory is always coherent: only a barrier can make a write to it known.
  u32 coherent = spv::MemoryAccessVolatileMask;
  if (types_.of(index_[pointer]).storage != spv::StorageClassWorkgroup)
    coherent |= spv::MemoryAccessMakePointerAvailableMask | spv::MemoryAccessMakePointerVisibleMask;
  if ((memory_operands & coherent) != 0) at.traits.make_volatile();
  return at;
}

Values FunctionReader::load(const Lvalue& place) {
  require(place.kind != Lvalue::Kind::Texel, "a texel pointer is loaded from");
  if (place.kind == Lvalue::Kind::BuiltIn) return load_built_in(place);
  if (place.is_choice_of_locals()) return choose_among(place, [&](const Lvalue& option) { return load(option); });
  if (place.kind == Lvalue::Kind::Locals && place.locals == nullptr) return zeros(*place.type);
  const std::span<ir::Value> values = allocate(place.type->count);
  if (place.kind == Lvalue::Kind::Locals) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = b_.get(place.locals[i]);
  } else {
    load_into(place, values.data());
  }
  return values;
}

ir::Value FunctionReader::pointer_field(const Lvalue& place, u32 field) {
  if (globals_.module.types[place.data].kind != DataKind::Struct) return field == 0 ? place.ref : ir::Value();
  return b_.emit(ir::Op::Member, ir::Type::Ref, {place.ref}, ir::to_imm(ir::Step{place.data, field}));
}

ir::Value* FunctionReader::load_into(const Lvalue& place, ir::Value* values) {
  const TypeInfo& type = *place.type;
  index_.spend(1);
  if (type.is_composite()) {
    for (u32 i = 0; i < type.length; ++i) values = load_into(step(place, b_.word(i)), values);
    return values;
  }
  // An image or a sampler is the path to it.
  if (type.has_refs) return std::fill_n(values, type.count, place.ref);
  for (u32 i = 0; i < type.count; ++i) {
    const ir::Value ref = pointer_field(place, i);
    *values++ =
        ref ? b_.emit(ir::Op::Load, i == 0 ? type.scalar : ir::Type::I32, {ref}, 0, place.traits.flags) : b_.word(0);
  }
  return values;
}

void FunctionReader::store(const Lvalue& place, Operand value) {
  types_.require_same(*place.type, value.type);
  if (place.is_choice_of_locals()) {
    for (u32 i = 0; i < place.option_count; ++i) {
      b_.begin_if(b_.alu(ir::Op::Ieq, {place.ref, b_.word(i)}));
      store(place.options[i], value);
      b_.end();
    }
    return;
  }
  switch (place.kind) {
    case Lvalue::Kind::Choice:
    case Lvalue::Kind::Memory:
      require(!value.type.has_refs, "an image or a sampler is stored");
      require(!place.traits.is_constant, "a uniform, a push constant or an input is stored to");
      if (value.type.is_boxed) return copy(place, box_place(value.type, value[0]));
      store_from(place, value.values.data());
      return;
    case Lvalue::Kind::Locals:
      index_.spend(value.size());
      for (size_t i = 0; place.locals != nullptr && i < value.size(); ++i) b_.set(place.locals[i], value[i]);
      return;
    case Lvalue::Kind::Table: return;  // it holds this constant from the start
    case Lvalue::Kind::BuiltIn:
    case Lvalue::Kind::Texel: fail_invalid("a built-in input or a texel pointer is stored to");
  }
}

const ir::Value* FunctionReader::store_from(const Lvalue& place, const ir::Value* values) {
  index_.spend(1);
  if (place.type->is_composite()) {
    for (u32 i = 0; i < place.type->length; ++i) values = store_from(step(place, b_.word(i)), values);
    return values;
  }
  for (u32 i = 0; i < place.type->count; ++i, ++values)
    if (const ir::Value ref = pointer_field(place, i))
      b_.emit(ir::Op::Store, ir::Type::Void, {ref, *values}, 0, place.traits.flags & ir::kVolatile);
  return values;
}

void FunctionReader::read_copy_memory(Instruction in) {
  constexpr u32 kTakeAnOperand = u32{spv::MemoryAccessAlignedMask} | spv::MemoryAccessMakePointerAvailableMask |
                                 spv::MemoryAccessMakePointerVisibleMask;
  const u32 first = in.optional(3);
  const u32 second = in.optional(4 + std::popcount(first & kTakeAnOperand));
  const Lvalue to = accessed(in[1], first);
  const Lvalue from = accessed(in[2], first | second);
  types_.require_same(*to.type, *from.type);
  copy(to, from);
}

void FunctionReader::read_array_length(Instruction in) {
  const Lvalue block = place(in[3]);
  require(block.kind == Lvalue::Kind::Memory && block.type->is(spv::OpTypeStruct), "OpArrayLength needs a buffer");
  const Lvalue array = step(block, b_.word(in[4]));
  require(array.type->is(spv::OpTypeRuntimeArray), "OpArrayLength needs a runtime array");
  define_checked(in, {b_.emit(ir::Op::ArrayLength, ir::Type::I32, {array.ref}, array.data.index)});
}

void FunctionReader::read_atomic(Instruction in, const AtomicRow& row) {
  const bool is_store = row.kind == ir::AtomicKind::Store;
  const u32 first = is_store ? 1 : 3;
  const Lvalue at = place(in[first]);
  const ir::Type type = at.type->scalar;
  const bool is_float_allowed = row.is_float || row.kind <= ir::AtomicKind::Exchange;
  require((at.kind == Lvalue::Kind::Memory || at.kind == Lvalue::Kind::Texel) && at.type->is_scalar() &&
              ir::byte_size(type) >= 4 && (ir::is_float(type) ? is_float_allowed : ir::is_int(type) && !row.is_float),
          "an atomic does not fit what its pointer points to");
  require(!at.traits.is_constant || row.kind == ir::AtomicKind::Load, "an atomic changes a uniform or an input");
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
